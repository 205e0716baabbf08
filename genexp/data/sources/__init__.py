"""What `data=` chooses from."""
