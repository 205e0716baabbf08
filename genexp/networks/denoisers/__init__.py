"""Networks that read a noisy item and its time, for flow matching and diffusion."""
