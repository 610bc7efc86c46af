"""`fillerdet review`"""

from contextlib import ExitStack, suppress
from threading import Thread
from typing import Any

import click

import fillerdet
from fillerdet.cli.messages import Meter, note, print_text
from fillerdet.cli.options import (
    audio_argument,
    events_option,
    examples,
    labels_option,
    max_pause_option,
    method_options,
    plan_options,
    speaker_options,
    threshold_option,
)


@click.command(
    epilog=examples(
        "review talk.wav",
        "review talk.wav --edit",
        "review host.wav guest.wav",
        "review talk.wav --events talk.TextGrid --transcript talk.json",
    )
)
@audio_argument
@click.option(
    "--task",
    type=click.Choice(["fillers", "hesitation"]),
    default="fillers",
    help="hesitation asks you to rate chunks, and learns from you. Ratings are kept in AUDIO.ratings.json.",
)
@click.option(
    "--edit",
    is_flag=True,
    help="Review what `edit` cuts, in a transcript that you can edit. It is the default once the words are stored.",
)
@events_option
@labels_option
@threshold_option
@max_pause_option("Shorten every longer pause to this. By default 2 with --edit, and else none.")
@plan_options
@method_options
@speaker_options
@click.option("--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="By default any that is free.")
@click.option("--no-browser", is_flag=True, help="Only print the page's address.")
def review(audio: tuple[str, ...], no_browser: bool, **options: Any) -> None:
    """Listen to each filler in a local page, and decide on it. Decisions are kept in AUDIO.review.json."""
    import webbrowser

    with ExitStack() as resources:
        with Meter() as meter:
            server = resources.enter_context(fillerdet.open_review(audio, on_note=note, on_progress=meter, **options))
        print_text(f"{server.url}\n")
        note("Decisions are saved as you make them. Ctrl-C ends the review.")
        if not no_browser:
            Thread(target=webbrowser.open, args=[server.url], daemon=True).start()  # Some browsers never return.
        with suppress(KeyboardInterrupt):
            server.serve_forever()
