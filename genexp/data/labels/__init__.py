"""Labels and splits from folders, names and tables."""
