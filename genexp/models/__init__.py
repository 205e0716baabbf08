"""One file per method. Checkpoints refer to these public names, so they never change."""

from genexp.lazy import public_names

__getattr__, __all__ = public_names(
    __name__,
    {
        "base": ["Model", "Step", "Terms", "Update"],
        "protocols": ["Decodes", "Samples"],
        "adversary": ["Adversary"],
        "gan.anchor": ["Anchoring"],
        "gan.unconditional": ["Gan"],
        "gan.conditional": ["ConditionalGan"],
        "gan.supervised": ["Supervised"],
        "energy": ["Energy"],
        "latent.autoencoder": ["Autoencoder"],
        "latent.vae": ["Vae"],
        "latent.gmm": ["GaussianMixture"],
        "autoregressive.pixels": ["PixelModel"],
        "autoregressive.wavenet": ["WaveNet"],
        "diffusion.flow_matching": ["Diffusion", "FlowMatching"],
        "diffusion.mean_flow": ["MeanFlow"],
        "translation.cyclegan": ["CycleGan"],
        "translation.shared_latent": ["SharedLatent"],
        "translation.pix2pix": ["Pix2Pix"],
    },
)
