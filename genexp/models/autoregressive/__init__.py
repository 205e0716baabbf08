"""Models that draw one piece at a time."""
