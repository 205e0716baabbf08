"""Flow matching, diffusion and MeanFlow: a path from noise to data, a prediction on it, and a solver."""
