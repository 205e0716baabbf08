"""Picture-to-picture networks and their discriminators."""
