"""GANs, and the regression that they are set against."""
