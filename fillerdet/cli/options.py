"""Options that several commands share."""

import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fillerdet.audio.finding import media_under
from fillerdet.cli.output import several
from fillerdet.core.errors import FillerdetError

if TYPE_CHECKING:
    from fillerdet.candidates.method import Candidates
    from fillerdet.corpus.types import Corpus
    from fillerdet.crnn.model import Model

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
word_options = several(
    click.option(
        "--transcript",
        metavar="PATH",
        help="Word times that you have: Whisper or WhisperX JSON, CTM or TextGrid, or a folder of them.",
    ),
    click.option(
        "--recogniser", metavar="NAME", help="A CTC or Whisper model's name or folder. By default Parakeet CTC 0.6B."
    ),
    click.option("--listener", metavar="NAME|none", help="Whisper small's name or folder, for a second opinion."),
)
method_options = several(
    click.option(
        "--method",
        type=click.Choice(["crnn", "candidates"], case_sensitive=False),
        help="candidates also weighs the words. By default crnn, unless --transcript is given.",
    ),
    word_options,
)


def open_method(options: dict[str, Any], model: "Model", recordings: Sequence[str]) -> "Candidates | None":
    """Takes the values of `method_options` out of `options`. None stands for the CRNN alone."""
    from fillerdet.detection.detector import chosen_method

    method = chosen_method(*(options.pop(name) for name in ("method", "transcript", "recogniser", "listener")))
    if method:
        method.check_fits(model, recordings)
    return method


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
    from fillerdet.corpus.reader import read_corpus
    from fillerdet.text.vocabulary import Vocabulary

    pairs = [item.rpartition("=") for item in listed(mapping)]
    if not all(spelling and meaning for spelling, _, meaning in pairs):
        raise FillerdetError("--map takes a spelling and its class, as --map este=uh")
    vocabulary = Vocabulary({spelling: meaning for spelling, _, meaning in pairs}, listed(classes))
    return read_corpus(corpus_path, vocabulary, tiers)
