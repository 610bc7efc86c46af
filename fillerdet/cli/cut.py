"""`fillerdet cut`"""

from typing import Any

import click

import fillerdet
from fillerdet.cli.messages import Console, note
from fillerdet.cli.options import (
    Confidence,
    audio_argument,
    bundled_rule,
    events_option,
    examples,
    labels_option,
    method_options,
    overwrite_option,
    speaker_options,
    timeline_options,
)


@click.command(
    epilog=examples(
        "cut talk.wav -o clean.wav",
        "cut talk.mp4 -o clean.mp4 --captions talk.srt --protect 0:00-0:20",
        "cut host.wav guest.wav -o edit.rpp --max-pause 1",
        "cut talk.wav --dry-run",
    )
)
@audio_argument
@click.option(
    "-o",
    "--output",
    metavar="PATH",
    help="A media file, a folder for several, or a project: .rpp, .edl, .fcpxml, .xml or .otio.",
)
@events_option
@click.option(
    "--mode",
    type=click.Choice(["remove", "mute"]),
    default="remove",
    show_default=True,
    help="mute puts room tone in, so nothing moves.",
)
@labels_option
@click.option(
    "--threshold",
    type=Confidence,
    metavar="T",
    help="The least confidence to cut unreviewed. By default the model's strict one: "
    f"{bundled_rule('cut_threshold')} for the bundled one.",
)
@click.option(
    "--force",
    is_flag=True,
    help="Cut over music and a file's other channels too, and take the files for one conversation.",
)
@click.option(
    "--max-pause",
    type=click.FloatRange(0, min_open=True),
    metavar="SECONDS",
    help="Shorten every longer pause to this.",
)
@click.option(
    "--protect", multiple=True, metavar="FROM-TO|PATH", help="Leave this stretch alone, or those in a label file."
)
@click.option("--remove", multiple=True, metavar="FROM-TO|PATH", help="Cut this stretch too, or those in a label file.")
@click.option(
    "--captions", multiple=True, metavar="PATH", help="Subtitles, word times or labels to move with the cuts."
)
@click.option("--dry-run", is_flag=True, help="List the edits, and write nothing.")
@click.option(
    "--format",
    type=click.Choice(["table", "csv", "json"], case_sensitive=False),
    help="How to list the edits. By default a summary, or a table in a dry run.",
)
@method_options
@speaker_options
@timeline_options
@overwrite_option
def cut(audio: tuple[str, ...], output: str | None, format: str | None, **options: Any) -> None:
    """Take the fillers out of recordings. The tracks of a conversation stay aligned."""
    if not (output or options["dry_run"]):
        raise click.UsageError("Name the output with -o, or add --dry-run.")
    with Console() as console:
        result = fillerdet.cut(audio, output, **options, **console.callbacks)
        if format or options["dry_run"]:
            for line in result.notes:
                note(line)
            console.finish(result.listing(format or "table") if result.time_maps else "")
        elif result.time_maps:
            console.finish("".join(f"{line}\n" for line in result.summary()))
