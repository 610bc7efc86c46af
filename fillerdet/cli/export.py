"""`fillerdet export`"""

from typing import Any

import click

import fillerdet
from fillerdet.cli.messages import note, print_text
from fillerdet.cli.options import examples, output_options


@click.command(
    epilog=examples(
        "export talk.json -o markers.edl",
        "export talk.TextGrid --format reaper -o regions.csv",
        "export talk.wav.review.json",
    )
)
@click.argument("result")
@output_options
@click.option(
    "--audio", metavar="PATH", help="The recording that a label file is about. By default the one named like it."
)
def export(result: str, output: str | None, **options: Any) -> None:
    """Write a result, a review or any label file in another format, such as markers for an editor."""
    print_text(fillerdet.export(result, output, on_note=note, **options))
