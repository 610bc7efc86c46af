"""`fillerdet evaluate`"""

import json
from pathlib import Path
from typing import Any

import click

from fillerdet.cli.messages import Meter, say
from fillerdet.cli.options import (
    corpus_options,
    method_options,
    model_option,
    open_corpus,
    open_method,
    threshold_option,
)
from fillerdet.cli.output import print_bytes
from fillerdet.core.errors import FillerdetError
from fillerdet.core.extras import require_extra
from fillerdet.core.files import write_whole
from fillerdet.core.labels import chosen_labels, group_of

PLOT_FORMATS = ("png", "svg", "pdf")


@click.command()
@corpus_options
@click.option(
    "--split",
    metavar="NAME",
    help="train, dev, test or all. By default dev if the corpus names one, else test, else all.",
)
@model_option
@method_options
@threshold_option
@click.option(
    "--errors", type=click.IntRange(0), default=5, metavar="N", help="List the N worst of each kind of error."
)
@click.option(
    "--plot", type=Path, metavar="FILE", help="Draw precision, recall and reliability, as .png, .svg or .pdf."
)
@click.option("--json", "as_json", is_flag=True, help="Print every figure as JSON.")
def evaluate(
    split: str | None,
    model: str | None,
    threshold: float | None,
    errors: int,
    plot: Path | None,
    as_json: bool,
    classes: tuple[str, ...],
    corpus_path: Path,
    mapping: tuple[str, ...],
    tiers: tuple[str, ...],
    **method_settings: Any,
) -> None:
    """Score a model against a labelled corpus."""
    from fillerdet.corpus.split import chosen_split
    from fillerdet.corpus.summary import summarise
    from fillerdet.crnn.model import load_model
    from fillerdet.detection.detector import settings_of
    from fillerdet.evaluation.plot import as_plot
    from fillerdet.evaluation.report import as_text, build_report
    from fillerdet.evaluation.results import evaluate_recordings, thresholds_of

    plot_format = plot.suffix[1:].lower() if plot else ""
    if plot:
        require_extra("plot", "matplotlib")
        if plot_format not in PLOT_FORMATS:
            raise FillerdetError(f"{plot}: a plot's name ends in .png, .svg or .pdf")
    loaded = load_model(model)
    known = loaded.settings.labels
    corpus = open_corpus(corpus_path, mapping, (*classes, *known), tiers)
    say(summarise(corpus) + "\n")
    name, recordings = chosen_split(corpus, split)
    if unknown := [label for label in corpus.labels if label not in known]:
        say(f"Not scored, as the model does not know them: {', '.join(unknown)}")
    groups = set(map(group_of, corpus.labels))
    labels = [label for label in known if group_of(label) in groups] or chosen_labels(None, known)
    say(f"Scoring {name}: {len(recordings)} recordings\n")

    method = open_method(method_settings, loaded, [str(each.path) for each in recordings])
    thresholds = thresholds_of(settings_of(loaded, method), threshold)
    with Meter() as meter:
        report = build_report(
            evaluate_recordings(recordings, loaded, thresholds, meter, method), labels, thresholds, errors
        )
    print_bytes((json.dumps(report, indent=2) + "\n" if as_json else as_text(report)).encode())
    if plot:
        write_whole(plot, as_plot(report, plot_format))
