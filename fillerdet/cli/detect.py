"""`fillerdet detect`"""

import sys
from collections.abc import Sequence
from contextlib import closing
from typing import Any

import click

from fillerdet import SAMPLE, __version__
from fillerdet.cli.batch import Batch, is_pipe
from fillerdet.cli.ledger import Ledger
from fillerdet.cli.messages import say
from fillerdet.cli.options import (
    labels_option,
    method_options,
    model_option,
    open_method,
    recordings_in,
    threshold_option,
)
from fillerdet.cli.output import Output, output_options, plan_output
from fillerdet.core.errors import FillerdetError
from fillerdet.core.files import write_whole
from fillerdet.core.labels import chosen_labels


@click.command()
@click.argument("audio", nargs=-1)
@output_options
@labels_option
@threshold_option
@model_option
@method_options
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
    labels: str | None,
    threshold: float | None,
    model: str | None,
    stream: int | None,
    device: str,
    jobs: int | None,
    sample: bool,
    **settings: Any,
) -> None:
    """List the fillers in audio or video files, or in folders of them. A - reads standard input."""
    from fillerdet.crnn.model import Model
    from fillerdet.detection import detector

    if not audio and not sample:
        raise click.UsageError("Name a recording, or try --sample.")
    loaded = Model(model, device)
    options: dict[str, Any] = {
        "labels": chosen_labels(labels, loaded.settings.labels),
        "threshold": threshold,
        "stream": stream,
    }
    batch = Batch(lambda path, **more: detector.detect(path, model=loaded, method=method, **options, **more), jobs)
    paths = recordings_in([*audio, *[str(SAMPLE)] * sample], batch.fail)
    method = open_method(settings, loaded, paths)
    output = plan_output(paths, len(paths), **settings)
    # The large models and a GPU are shared better by threads.
    if min(len(paths), batch.jobs) > 1 and not method and device == "cpu" and not any(map(is_pipe, paths)):
        from fillerdet.detection.workers import Workers

        batch.detector = click.get_current_context().with_resource(closing(Workers(model, options)))
    if output.folder:
        found_by = loaded.fingerprint + (method.fingerprint if method else "")
        job = repr((__version__, found_by, options, output.format.name, output.timeline))
        detect_into_folder(paths, batch, output, Ledger(output.folder, job))
    elif detections := [detection for _, detection in batch.run(paths)]:
        output.write(detections, output.file)
    sys.exit(int(batch.failed))


def detect_into_folder(paths: Sequence[str], batch: Batch, output: Output, ledger: Ledger) -> None:
    planned, skipped = {}, 0
    for path, file in zip(paths, output.files_for(paths), strict=True):
        job = ledger.job(path)
        if not output.overwrite and ledger.is_done(file, job):
            skipped += 1
            continue
        try:
            if not ledger.is_unedited(file, job):
                output.check_free(file)
            planned[path] = file, job
        except FillerdetError as error:
            batch.fail(error)

    written = 0
    for path, detection in batch.run(list(planned)):
        file, job = planned[path]
        try:
            if not ledger.is_unedited(file, job):
                output.check_free(file)
            content = output.encode([detection])
            # Noted before it is written, so that a kill between the two leaves no file that looks like a stranger's.
            ledger.add(file, job | {"job": ""}, content)
            write_whole(file, content)
            if not detection.damage:  # A damaged file stays undone, so that every run reports it.
                ledger.add(file, job, content)
            written += 1
        except FillerdetError as error:
            batch.fail(error)
    say(f"{output.folder}: {written} written" + (f", {skipped} already done" if skipped else ""))
