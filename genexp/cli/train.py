"""Train a model, or sweep with -m."""


def run_with_hydra(arguments: list[str]) -> None:
    from genexp.api import train

    train(arguments)
