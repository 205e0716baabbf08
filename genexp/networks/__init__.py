"""Layers and architectures. Checkpoints refer to these public names, so they never change."""

from genexp.lazy import public_names

__getattr__, __all__ = public_names(
    __name__,
    {
        "backbones.base": ["Network"],
        "backbones.mlp": ["Mlp"],
        "backbones.dcgan": ["Dcgan"],
        "backbones.bottleneck": ["Bottleneck"],
        "backbones.resnet": ["Resnet"],
        "backbones.resize_conv": ["ResizeConv"],
        "denoisers.base": ["Denoiser"],
        "denoisers.mlp": ["DenoisingMlp"],
        "denoisers.unet": ["DenoisingUNet"],
        "projected": ["ProjectedDiscriminator"],
        "autoregressive.plain_lstm": ["PlainLstm"],
        "autoregressive.row_lstm": ["RowLstm"],
        "autoregressive.diagonal_bilstm": ["DiagonalBiLstm"],
        "autoregressive.gated_pixel_cnn": ["GatedPixelCnn"],
        "autoregressive.transformer": ["CausalTransformer"],
        "translation.residual": ["ResidualTranslator"],
        "translation.gated_unet": ["GatedUNet"],
        "translation.unet": ["UNet"],
        "translation.patch": ["PatchDiscriminator"],
    },
)
