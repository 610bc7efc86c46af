"""Options that several commands share."""

import os
import re
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fillerdet.cli.output import several
from fillerdet.errors import FillerdetError
from fillerdet.media_files import media_under

if TYPE_CHECKING:
    from fillerdet.corpus import Corpus

model_option = click.option(
    "--model", metavar="PATH", help="A folder that `train` wrote. By default the bundled model."
)
labels_option = click.option(
    "--labels", metavar="uh,um|all", help="Which of uh, um and nonverbal. By default uh and um."
)
threshold_option = click.option(
    "--threshold",
    type=click.FloatRange(0, 1),
    metavar="T",
    help="The least confidence to list. By default the model's own.",
)


corpus_options = several(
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


def recordings_in(names: Sequence[str], on_error: Callable[[FillerdetError], None]) -> list[str]:
    """Folders give their media files, and a file named twice is done once."""
    paths: dict[str, str] = {}
    for name in names:
        found = [str(path) for path in media_under(Path(name))] if os.path.isdir(name) else [name]
        if not found:
            on_error(FillerdetError(f"{name}: the folder holds no audio or video files"))
        for path in found:
            paths.setdefault(os.path.abspath(path), path)
    return list(paths.values())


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
