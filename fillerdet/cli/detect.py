"""`fillerdet detect`"""

import signal
from typing import Any

import click

from fillerdet import SAMPLE
from fillerdet.audio.finding import is_pipe
from fillerdet.cli.messages import Console, note
from fillerdet.cli.options import (
    examples,
    labels_option,
    method_options,
    output_options,
    speaker_options,
    threshold_option,
)
from fillerdet.formats.output import Output


@click.command(
    epilog=examples(
        "detect talk.mp3",
        "detect talk.mov -o markers.edl",
        "detect host.wav guest.wav --format csv",
        "detect archive/ -o results/",
    )
)
@click.argument("audio", nargs=-1)
@output_options
@labels_option
@threshold_option
@method_options
@speaker_options
@click.option(
    "--stream",
    type=click.IntRange(1),
    metavar="N",
    help="Read only this audio stream, counting from 1. By default all.",
)
@click.option("--device", type=click.Choice(["cpu", "cuda"]), default="cpu", help="cuda needs onnxruntime-gpu.")
@click.option("--jobs", type=click.IntRange(1), metavar="N", help="The most files at once. By default one a core.")
@click.option("--sample", is_flag=True, help="Try it on a short bundled sample of synthesized speech.")
def detect(
    audio: tuple[str, ...],
    output: str | None,
    model: str | None,
    device: str,
    conversation: bool | None,
    jobs: int | None,
    sample: bool,
    **options: Any,
) -> None:
    """List the fillers in audio or video files, or in folders of them. A - reads standard input."""
    from fillerdet.detection.detector import Detector
    from fillerdet.detection.folders import detect_into_folder
    from fillerdet.detection.reading import Keep
    from fillerdet.detection.recordings import Recordings
    from fillerdet.methods.crnn.model import Model

    if not audio and not sample:
        raise click.UsageError("Name a recording, or try --sample.")
    if any(map(is_pipe, audio)):
        # FFmpeg takes an interrupted read for a hiccup, and would go on waiting for the pipe.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.SIG_DFL)
    writing = {name: options.pop(name) for name in ("format", "overwrite", "fps", "timecode")}
    detector = Detector(model=Model(model, device), **options)
    with Console() as console:
        names = [*audio, *[str(SAMPLE)] * sample]
        recordings = Recordings(
            names,
            detector,
            conversation=conversation,
            follow_reviews=False,
            keep=Keep.EVENTS,
            on_note=note,
            on_error=console.fail,
        )
        destination = Output(output, len(recordings.paths), recordings.inputs, on_note=note, **writing)
        if destination.folder:
            written, skipped = detect_into_folder(recordings, destination, jobs, console)
            note(f"{destination.folder}: {written} written" + (f", {skipped} already done" if skipped else ""))
        elif detections := recordings.detections(console, jobs):
            console.finish(destination.write(detections))
