"""`fillerdet report`"""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from fillerdet.cli.batch import Batch
from fillerdet.cli.messages import Meter, say
from fillerdet.cli.options import method_options, model_option, open_method, recordings_in, threshold_option
from fillerdet.core.errors import FillerdetError
from fillerdet.core.events import Detection
from fillerdet.core.files import write_whole
from fillerdet.core.labels import FILLERS
from fillerdet.core.parallel import core_count, threaded_map
from fillerdet.formats.escaping import one_line
from fillerdet.formats.review import review_path


@click.command()
@click.argument("audio", nargs=-1, required=True)
@click.option("-o", "--output", type=Path, required=True, metavar="PAGE.html")
@threshold_option
@model_option
@method_options
@click.option("--overwrite", is_flag=True, help="Replace the page if it exists.")
def report(
    audio: tuple[str, ...],
    output: Path,
    threshold: float | None,
    model: str | None,
    overwrite: bool,
    **method_settings: Any,
) -> None:
    """Write a page on how fluent a recording is. Several, in the order given, also show the trend."""
    from fillerdet.analysis.fluency import Fluency, fluency_of
    from fillerdet.crnn.model import load_model
    from fillerdet.detection.detector import detect
    from fillerdet.report.page import page, section
    from fillerdet.review.matching import review_of

    if output.suffix.lower() not in (".html", ".htm"):
        raise FillerdetError(f"{output}: the page's name must end in .html")
    if output.exists() and not overwrite:
        raise FillerdetError(f"{output}: exists; add --overwrite to replace it")
    if "-" in audio:
        raise FillerdetError("-: report takes files, as it reads each more than once")
    loaded = load_model(model)

    def reviewed_or_detected(path: str, **options: Any) -> Detection:
        if (review := review_path(path)).exists():
            say(f"Following the decisions in {one_line(str(review))}")
            return replace(review_of(path).detection(review), path=path)
        return detect(path, labels=FILLERS, threshold=threshold, model=loaded, method=method, **options)

    def describe(detection: Detection) -> tuple[Fluency, str]:
        fluency = fluency_of(detection)
        return fluency, section(fluency)

    batch = Batch(reviewed_or_detected)
    paths = recordings_in(audio, batch.fail)
    method = open_method(method_settings, loaded, paths)
    detections = [detection for _, detection in batch.run(paths)]
    described = []
    with Meter() as meter:
        for each in threaded_map(describe, detections, core_count()):
            described.append(each)
            meter("measuring pauses", len(described) / len(detections))
    if described:
        write_whole(output, page(*zip(*described, strict=True)).encode())
        say(f"Wrote {one_line(str(output))}")
    sys.exit(int(batch.failed))
