"""`fillerdet export`"""

from pathlib import Path
from typing import Any

import click

from fillerdet.cli.output import output_options, plan_output
from fillerdet.core.errors import FillerdetError
from fillerdet.formats.result import read_result
from fillerdet.formats.review import is_review, read_review


@click.command()
@click.argument("result")
@output_options
def export(result: str, **output_settings: Any) -> None:
    """Write a JSON result or a review in another format, such as markers for an editor."""
    path = Path(result)
    detections = [read_review(path).detection(path)] if is_review(path) else read_result(path)
    if not detections:
        raise FillerdetError(f"{result}: the result holds no recordings")
    output = plan_output([result], len(detections), **output_settings)
    if not output.folder:
        output.write(detections, output.file)
        return
    files = output.files_for([detection.path or "audio" for detection in detections])
    for file in files:
        output.check_free(file)
    for detection, file in zip(detections, files, strict=True):
        output.write([detection], file)
