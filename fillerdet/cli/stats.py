"""`fillerdet stats`"""

from typing import Any

import click

import fillerdet
from fillerdet.cli.messages import Console
from fillerdet.cli.options import (
    audio_argument,
    check_output,
    delivered,
    events_option,
    examples,
    format_of,
    hesitation_model_option,
    input_files,
    labels_option,
    method_options,
    overwrite_option,
    speaker_options,
    threshold_option,
)

LISTINGS = ("table", "csv", "tsv", "json")


@click.command(
    epilog=examples("stats talk.wav", "stats host.wav guest.wav", "stats corpus/ --speakers corpus/ -o rates.csv")
)
@audio_argument
@click.option(
    "--format",
    type=click.Choice(LISTINGS, case_sensitive=False),
    help="By default from the extension of -o, or else table.",
)
@click.option("-o", "--output", metavar="PATH")
@speaker_options
@events_option
@labels_option
@threshold_option
@method_options
@hesitation_model_option
@overwrite_option
def stats(audio: tuple[str, ...], format: str | None, output: str | None, overwrite: bool, **options: Any) -> None:
    """Give counts, rates and pauses for each recording and speaker."""
    from fillerdet.fluency.stats import stats_text

    others = (options[name] for name in ("speakers", "transcript", "model", "hesitation_model"))
    check_output(output, overwrite, input_files(audio, *options["events"], *others))
    format = format_of(output, format, LISTINGS)
    with Console() as console:
        if records := fillerdet.stats(audio, **options, **console.callbacks):
            console.finish(delivered(stats_text(records, format), output, overwrite))
