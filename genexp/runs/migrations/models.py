"""Format 1 to 2: models."""

from typing import Any


def upgrade_config(config: dict[str, Any]) -> None:
    """In place."""
    if config["model"]["_target_"] in ("genexp.models.Autoencoder", "genexp.models.Vae"):
        config["model"] |= {"prior": "standard", "perceptual": 0.0, "perceptual_network": None}


def upgrade_weights(content: dict[str, Any]) -> None:
    """A whole checkpoint, in place. Its config is upgraded already."""
    training = content["training"]
    x = content["spec"]["fields"].get("x")
    columns = x["shape"][0] if x and x["kind"] == "points" else 0
    is_energy = {"centre", "half_width", "finds"} <= training["buffers"][0].keys()
    for tensors in (content["weights"], training["weights"], *training["buffers"]):
        _one_standardisation(tensors, columns, is_energy)
        if is_energy and "finds" in tensors:
            tensors["replay_buffer"] = tensors.pop("finds")


def _one_standardisation(tensors: dict[str, Any], columns: int, is_energy: bool) -> None:
    """The GANs and the energy model each scaled points in their own way, and the other models not at all."""
    import torch

    old_names = ("centre", "half_width") if is_energy else ("units.centre", "units.scale")
    for name, old_name, neutral in zip(("centre", "scale"), old_names, (0.0, 1.0), strict=True):
        value = tensors.pop(old_name, torch.tensor(neutral))
        if columns:
            tensors[f"standardise.{name}"] = value.expand(columns).clone()
