"""`fillerdet review`"""

from contextlib import ExitStack, closing, suppress
from functools import partial
from pathlib import Path
from typing import Any

import click

from fillerdet.cli.messages import say
from fillerdet.cli.options import (
    labels_option,
    method_options,
    model_option,
    open_method,
    recordings_in,
    threshold_option,
)
from fillerdet.cli.output import print_bytes
from fillerdet.core.errors import FillerdetError
from fillerdet.core.labels import chosen_labels


@click.command()
@click.argument("audio", nargs=-1, required=True)
@labels_option
@threshold_option
@model_option
@method_options
@click.option("--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="By default any that is free.")
@click.option("--no-browser", is_flag=True, help="Only print the page's address.")
def review(
    audio: tuple[str, ...],
    labels: str | None,
    threshold: float | None,
    model: str | None,
    port: int,
    no_browser: bool,
    **method_settings: Any,
) -> None:
    """Hear each filler in a local page, and decide. Decisions are kept in AUDIO.review.json."""
    import webbrowser
    from tempfile import TemporaryDirectory
    from threading import Thread

    from fillerdet.crnn.model import load_model
    from fillerdet.detection.detector import detect, settings_of
    from fillerdet.review.server import ReviewServer
    from fillerdet.review.session import ReviewSession

    def refuse(error: FillerdetError) -> None:
        raise error

    if "-" in audio:
        raise FillerdetError("-: review takes files, as it reads each more than once")
    loaded = load_model(model)
    chosen, paths = chosen_labels(labels, loaded.settings.labels), recordings_in(audio, refuse)
    method = open_method(method_settings, loaded, paths)
    detector = partial(detect, labels=chosen, threshold=threshold, model=loaded, method=method)
    with ExitStack() as resources:
        scratch = Path(resources.enter_context(TemporaryDirectory(prefix="fillerdet-", ignore_cleanup_errors=True)))
        sessions = [
            resources.enter_context(
                closing(ReviewSession(path, detector, settings_of(loaded, method), scratch / str(number)))
            )
            for number, path in enumerate(paths)
        ]
        try:
            server = resources.enter_context(ReviewServer(sessions, port))
        except OSError as error:
            raise FillerdetError(f"port {port}: {error.strerror}") from error
        print_bytes(f"{server.url}\n".encode())
        say("Decisions are saved as you make them. Ctrl-C ends the review.")
        if not no_browser:
            Thread(target=webbrowser.open, args=[server.url], daemon=True).start()  # Some browsers never return.
        with suppress(KeyboardInterrupt):
            server.serve_forever()
