"""`fillerdet report`"""

from typing import Any

import click

import fillerdet
from fillerdet.cli.messages import Console, note
from fillerdet.cli.options import (
    audio_argument,
    events_option,
    examples,
    hesitation_model_option,
    method_options,
    overwrite_option,
    speaker_options,
    threshold_option,
)


@click.command(
    epilog=examples(
        "report talk.m4a -o talk.html", "report host.wav guest.wav -o episode.html", "report weeks/ -o progress.html"
    )
)
@audio_argument
@click.option("-o", "--output", required=True, metavar="PAGE.html")
@speaker_options
@events_option
@threshold_option
@method_options
@hesitation_model_option
@overwrite_option
def report(audio: tuple[str, ...], output: str, **options: Any) -> None:
    """Write a page on how fluent each speaker is. Several recordings, in the order given, also show the trend."""
    with Console() as console:
        if fillerdet.write_report(audio, output, **options, **console.callbacks):
            note(f"Wrote {output}")
