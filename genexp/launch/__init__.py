"""One run: the way in for start and resume, DDP workers, and failures."""
