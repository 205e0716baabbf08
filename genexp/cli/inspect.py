"""Show a data set as a model will see it."""

from genexp.config.compose import argument_parser, composing
from genexp.errors import UserError
from genexp.inference.inspection import inspect_data

USAGE = """usage: genexp inspect data=SOURCE [data.KEY=VALUE ...] [out=FOLDER]

Reads the data as `genexp train` would, and writes report.json, a preview and the first 64 items.

  genexp inspect data=folder data.path=photos data.size=64 out=look
  genexp inspect data=folder --cfg job --package data      every key of a source"""


def run_with_hydra(arguments: list[str]) -> None:
    parser = argument_parser("inspect")
    args = parser.parse_intermixed_args(arguments)
    if args.help:
        print(USAGE)
        return
    if args.multirun:
        raise UserError("`genexp inspect` shows one data set at a time. Leave out -m.")
    with composing(args) as composer:
        if not composer.show_information(parser):
            composer.run(lambda config, _origin: inspect_data(config))
