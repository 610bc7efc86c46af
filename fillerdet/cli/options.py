"""Options that several commands share."""

import re
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fillerdet.cli.output import Command
from fillerdet.errors import FillerdetError

if TYPE_CHECKING:
    from fillerdet.corpus import Corpus

model_option = click.option(
    "--model", metavar="PATH", help="A folder that `train` wrote. By default the bundled model."
)
threshold_option = click.option(
    "--threshold",
    type=click.FloatRange(0, 1),
    metavar="T",
    help="The least confidence to list. By default the model's own.",
)


def corpus_options(command: Command) -> Command:
    options = (
        click.argument("corpus_path", metavar="CORPUS", type=Path),
        click.option(
            "--map", "mapping", multiple=True, metavar="A=B,...", help="What a spelling means, as este=uh,er=speech."
        ),
        click.option("--classes", multiple=True, metavar="A,...", help="Classes of your own, as like,eto."),
        click.option(
            "--tier",
            "tiers",
            multiple=True,
            metavar="NAME",
            help="Read this tier. By default those with events or words.",
        ),
    )
    for option in reversed(options):
        command = option(command)
    return command


def listed(values: Sequence[str]) -> list[str]:
    return [item.strip() for value in values for item in re.split("[,;]", value) if item.strip()]


def open_corpus(corpus_path: Path, mapping: Sequence[str], classes: Sequence[str], tiers: Sequence[str]) -> "Corpus":
    from fillerdet.corpus import Vocabulary, read_corpus

    pairs = [item.rpartition("=") for item in listed(mapping)]
    if not all(spelling and meaning for spelling, _, meaning in pairs):
        raise FillerdetError("--map takes a spelling and its class, as --map este=uh")
    vocabulary = Vocabulary({spelling: meaning for spelling, _, meaning in pairs}, listed(classes))
    return read_corpus(corpus_path, vocabulary, tiers)


def require_extra(extra: str, *modules: str) -> None:
    if missing := [module for module in modules if not find_spec(module)]:
        raise FillerdetError(f"this needs {', '.join(missing)}; in fillerdet's folder, run: pip install '.[{extra}]'")
