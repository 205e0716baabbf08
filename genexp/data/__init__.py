"""Files to decoded arrays and a `DataSpec`. Configs refer to these public names, so they never change."""

from genexp.lazy import public_names

__getattr__, __all__ = public_names(
    __name__,
    {
        "spec": ["DataSpec", "Field"],
        "dataset": ["Dataset", "Table"],
        "cache": ["cache_folder"],
        "sources.standard": ["cifar10", "digits", "fashion_mnist", "mnist", "mnist_usps", "usps"],
        "sources.digit_tasks": ["colour_digits", "digit_domains", "digit_pairs"],
        "sources.toy2d": ["grid", "ring", "swiss_roll"],
        "sources.torch_dataset": ["from_torch"],
        "sources.folder": ["folder"],
        "sources.domains": ["paired", "unpaired"],
        "sources.palette": ["palette"],
        "sources.audio": ["audio", "tones"],
    },
)
