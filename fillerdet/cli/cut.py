"""`fillerdet cut` and `fillerdet edit`"""

import os
import shlex
import subprocess
from collections.abc import Callable, Mapping, Sequence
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
    max_pause_option,
    method_options,
    overwrite_option,
    plan_options,
    several,
    speaker_options,
    timeline_options,
)
from fillerdet.formats.escaping import one_line

# The options of `edit` that change its plan, and which `review` takes too.
REVIEWED = (
    "events",
    "labels",
    "max_pause",
    "model",
    "transcript",
    "recogniser",
    "listener",
    "speakers",
    "threshold",
    "protect",
    "remove",
)

cutting_options = several(
    audio_argument,
    click.option(
        "-o",
        "--output",
        metavar="PATH",
        help="A media file, a folder for several, or a project: .rpp, .edl, .fcpxml, .xml or .otio.",
    ),
    events_option,
    click.option(
        "--mode",
        type=click.Choice(["remove", "mute"]),
        default="remove",
        show_default=True,
        help="mute puts room tone in, so nothing moves.",
    ),
    click.option(
        "--threshold",
        type=Confidence,
        metavar="T",
        help="The least confidence to cut unreviewed. By default the model's strict one: "
        f"{bundled_rule('cut_threshold')} for the bundled one.",
    ),
    plan_options,
    click.option(
        "--captions", multiple=True, metavar="PATH", help="Subtitles, word times or labels to move with the cuts."
    ),
    click.option("--dry-run", is_flag=True, help="List the edits, and write nothing."),
    click.option(
        "--format",
        type=click.Choice(["table", "csv", "json"], case_sensitive=False),
        help="How to list the edits. By default a summary, or a table in a dry run.",
    ),
    method_options,
    speaker_options,
    timeline_options,
    overwrite_option,
)


@click.command(
    epilog=examples(
        "cut talk.wav -o clean.wav",
        "cut talk.mp4 -o clean.mp4 --captions talk.srt --protect 0:00-0:20",
        "cut host.wav guest.wav -o edit.rpp --max-pause 1",
        "cut talk.wav --dry-run",
    )
)
@cutting_options
@labels_option
@max_pause_option("Shorten every longer pause to this.")
def cut(audio: tuple[str, ...], **options: Any) -> None:
    """Take the fillers out of recordings. The tracks of a conversation stay aligned."""
    run(fillerdet.cut, lambda result: result.summary(), audio, **options)


@click.command(
    epilog=examples(
        "edit talk.mp4 -o episode.mp4",
        "edit host.wav guest.wav -o episode/",
        "edit script.wav -o episode.mp3 --labels retake,repair",
    )
)
@cutting_options
@click.option(
    "--labels",
    metavar="L,...",
    help="What to cut besides fillers, repeats and cut-off words: marker, repair, retake or nonverbal. "
    "A list with uh or um replaces the default one.",
)
@max_pause_option("Shorten every longer pause to this. By default 2; inf leaves them.")
def edit(audio: tuple[str, ...], **options: Any) -> None:
    """Make a finished episode and its captions: no fillers, stammers or long pauses. Needs the asr extra."""
    hint = f"To listen, and to edit by text: {review_command(audio, options)}"
    run(fillerdet.edit, lambda result: [*result.overview(), one_line(hint)], audio, **options)


def run(
    command: Callable[..., "fillerdet.CutResult"],
    summary: Callable[["fillerdet.CutResult"], list[str]],
    audio: Sequence[str],
    output: str | None,
    format: str | None,
    **options: Any,
) -> None:
    if not (output or options["dry_run"]):
        raise click.UsageError("Name the output with -o, or add --dry-run.")
    with Console() as console:
        result = command(audio, output, **options, **console.callbacks)
        if format or options["dry_run"]:
            for line in result.notes:
                note(line)
            console.finish(result.listing(format or "table") if result.time_maps else "")
        elif result.time_maps:
            console.finish("".join(f"{line}\n" for line in summary(result)))


def review_command(audio: Sequence[str], options: Mapping[str, Any]) -> str:
    """Return the command that opens the review of this same edit, quoted for the user's shell."""
    words = [
        "fillerdet",
        "review",
        *(os.path.join(".", name) if name.startswith("-") else name for name in audio),
        "--edit",
    ]
    for name in REVIEWED:
        values = options[name] if isinstance(options[name], tuple) else [options[name]]
        words += [f"--{name.replace('_', '-')}={value}" for value in values if value is not None]
    words += {True: ["--conversation"], False: ["--separate"], None: []}[options["conversation"]]
    words += ["--force"] if options["force"] else []
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
