"""Models that turn a picture of one domain into one of another."""
