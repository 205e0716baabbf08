"""Lightning as the engine's host."""
