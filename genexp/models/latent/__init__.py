"""Models of a latent variable."""
