"""`fillerdet evaluate`"""

import json
from typing import Any

import click

import fillerdet
from fillerdet.cli.messages import Console, note
from fillerdet.cli.options import corpus_options, examples, method_options, threshold_option


@click.command(
    epilog=examples("evaluate my-corpus", "evaluate my-corpus --model my-model --split test --plot curve.png")
)
@corpus_options
@click.option(
    "--split",
    metavar="NAME",
    help="train, dev, test or all. By default dev, else test, else all that the model did not train on.",
)
@click.option("--language", metavar="CODE", help="Of text. By default English.")
@method_options
@threshold_option
@click.option(
    "--errors",
    type=click.IntRange(0),
    default=5,
    show_default=True,
    metavar="N",
    help="List the N worst of each kind of error.",
)
@click.option("--plot", metavar="FILE", help="Draw precision, recall and reliability, as .png, .svg or .pdf.")
@click.option("--json", "as_json", is_flag=True, help="Print every figure as JSON.")
def evaluate(corpus: str, as_json: bool, **options: Any) -> None:
    """Score a model against a labelled corpus."""
    from fillerdet.evaluation.hesitation import figures_text
    from fillerdet.evaluation.report import as_text

    as_table = figures_text if options["task"] == "hesitation" else as_text

    with Console() as console:
        report = fillerdet.evaluate(corpus, on_progress=console, on_note=note, **options)
        console.finish(json.dumps(report, indent=2) + "\n" if as_json else as_table(report))
