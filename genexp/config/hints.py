"""Answers a key that does not exist with the one that was meant."""

from genexp.errors import nearest
from genexp.training.settings import TrainerSettings

# What people call a key elsewhere, and the endings of its names here.
KNOWN_AS = {
    ("latent_dim", "latent_size", "z_dim", "nz", "code_dim"): ("model.code_size",),
    ("n_critic", "critic_iters", "d_steps"): ("module.updates.discriminator.repeats",),
    ("learning_rate", "lr"): ("module.lr",),
    ("beta1", "beta2", "b1", "b2", "momentum"): ("module.betas",),
    ("optimiser", "optim"): ("module.optimizer",),
    ("scheduler", "lr_scheduler"): ("module.schedule",),
    ("gradient_clip_val", "max_grad_norm"): ("module.clip_norm",),
    ("ema", "ema_beta"): ("module.ema_decay",),
    ("monitor", "metric"): ("evaluation.score",),
    ("mode",): ("evaluation.goal",),
    ("lambda_cycle", "lambda_cyc"): ("model.cycle",),
    ("lambda_identity", "lambda_id"): ("model.identity",),
    ("lambda_l1", "lambda_pixel"): ("model.pixel",),
    ("lambda_gp",): ("model.regulariser.weight",),
    ("kl_weight",): ("model.beta", "model.kl"),
    ("ngf", "ndf", "hidden_dim"): ("model.network.width", "model.generator.width"),
    ("image_size", "img_size", "resolution"): ("data.size",),
    ("data_dir", "dataroot", "data_path"): ("data.path", "data.root"),
    ("epochs", "n_epochs", "num_epochs"): ("trainer.max_epochs",),
    ("steps", "iterations", "max_iters"): ("trainer.max_steps",),
    ("gpus",): ("trainer.devices",),
    ("default_root_dir", "output_dir", "save_dir", "outdir"): ("out",),
    ("ckpt_path",): ("init_from",),
    ("tags", "task_name", "name"): ("note",),
    ("dataset", "datamodule"): ("data",),
    ("callback",): ("callbacks",),
}
AMERICAN = {"color": "colour", "regularizer": "regulariser"}


def meant(key: str, keys: list[str]) -> str | None:
    """Which of `keys` a user who typed `key` most likely wanted."""
    for american, british in AMERICAN.items():
        key = key.replace(american, british)
    last = key.rpartition(".")[2]
    aliases = [name for names, ours in KNOWN_AS.items() if last in names for name in ours if name in keys]
    same_ending = sorted((name for name in keys if f".{name}".endswith(f".{key}")), key=len)
    return next(iter(aliases + same_ending), None) or nearest(key, keys)


def is_open(key: str) -> bool:
    """Whether it is one that no config lists, and that `+` adds."""
    section, _, name = key.partition(".")
    is_argument = section in ("callbacks", "logger") and name.count(".") == 1
    return is_argument or "_args." in name or (section == "trainer" and name in TrainerSettings.model_fields)


def no_such_key(key: str, keys: list[str]) -> str:
    guess = meant(key, keys)
    return f"There is no key '{key}'." + (f" Did you mean '{guess}'?" if guess else "")
