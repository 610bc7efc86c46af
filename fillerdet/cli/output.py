"""Where results go: standard output, one file, or a folder with a file for each recording."""

import os
import sys
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from typing import Any, TypeVar

import click

from fillerdet.cli.messages import say
from fillerdet.core.errors import FillerdetError
from fillerdet.core.events import Detection
from fillerdet.core.files import write_whole
from fillerdet.formats.timecode import DEFAULT_RATE, TimelineOptions, timeline_for
from fillerdet.formats.writers import FORMATS, Format, format_for

Command = TypeVar("Command", bound=Callable[..., Any])


def several(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    """Options that are always given to a command together."""
    return lambda command: reduce(lambda decorated, option: option(decorated), reversed(options), command)


timeline_options = several(
    click.option(
        "--fps", metavar="RATE", help="The timeline's rate, as 25, 23.976 or 29.97df. By default the video's."
    ),
    click.option("--timecode", metavar="HH:MM:SS:FF", help="The timeline's start. By default the video's."),
)
output_options = several(
    click.option(
        "--format",
        "format_name",
        type=click.Choice(list(FORMATS), case_sensitive=False),
        metavar="F",
        help=f"One of {', '.join(FORMATS)}. By default from the extension of -o, or else table.",
    ),
    click.option("-o", "--output", metavar="PATH", help="A file, or a folder for one file a recording."),
    click.option("--overwrite", is_flag=True, help="Replace files that exist."),
    timeline_options,
)


def print_bytes(content: bytes) -> None:
    # Not through sys.stdout, which would try a failed write again at exit, with a traceback.
    with open(sys.stdout.fileno(), "wb", closefd=False) as stream:
        stream.write(content)


@dataclass(frozen=True)
class Output:
    format: Format
    timeline: TimelineOptions
    overwrite: bool
    file: Path | None = None
    folder: Path | None = None

    def check_free(self, path: Path) -> None:
        if not self.overwrite and path.is_file() and path.stat().st_size:
            raise FillerdetError(f"{path}: exists and may hold edits; add --overwrite to replace it")

    def encode(self, detections: Sequence[Detection]) -> bytes:
        if self.format.name == "edl" and not (self.timeline.fps or detections[0].video):
            say(f"{detections[0].path}: no video, so markers are at {DEFAULT_RATE} frames a second; see --fps")
        return self.format.encode(detections, self.timeline)

    def write(self, detections: Sequence[Detection], path: Path | None) -> None:
        content = self.encode(detections)
        if path:
            self.check_free(path)
            write_whole(path, content)
        else:
            print_bytes(content)

    def files_for(self, recordings: Sequence[str]) -> list[Path]:
        """Each recording's file in the folder."""
        assert self.folder
        return [self.folder / (name + self.format.extension) for name in distinct_names(recordings)]


def plan_output(
    inputs: Sequence[str],
    recordings: int,
    format_name: str | None,
    output: str | None,
    overwrite: bool,
    fps: str | None,
    timecode: str | None,
) -> Output:
    """Raises now what would otherwise be raised after all the work."""
    timeline = TimelineOptions(fps, timecode)
    if fps:
        timeline_for(Detection(None, 0, ()), timeline)
    path = Path(output) if output and output != "-" else None
    if output and path and is_folder(output, recordings):
        path.mkdir(parents=True, exist_ok=True)
        return Output(FORMATS[format_name or "json"], timeline, overwrite, folder=path)

    chosen = format_for(path) if path and not format_name else FORMATS[format_name or "table"]
    if recordings > 1 and not chosen.combines:
        raise FillerdetError(f"a {chosen.name} file holds one recording; give -o a folder for all {recordings}")
    planned = Output(chosen, timeline, overwrite, file=path)
    if path:
        if path.is_file() and any(os.path.exists(each) and path.samefile(each) for each in inputs):
            raise FillerdetError(f"{path}: is also an input, so it is not replaced")
        planned.check_free(path)
        path.parent.mkdir(parents=True, exist_ok=True)
    return planned


def is_folder(output: str, recordings: int) -> bool:
    path = Path(output)
    if path.exists():
        return path.is_dir()
    return output.endswith(("/", os.sep)) or (not path.suffix and recordings > 1)


def distinct_names(recordings: Sequence[str]) -> list[str]:
    """Each one's stem, with as much of its folder and extension as tells it from its namesakes."""
    paths = [Path(os.path.abspath(each)) for each in recordings]
    namesakes = defaultdict(list)
    for index, path in enumerate(paths):
        namesakes[path.stem.casefold()].append(index)
    names = [""] * len(paths)
    for indices in namesakes.values():
        shared = os.path.commonpath([paths[index].parent for index in indices])
        relative = [paths[index].relative_to(shared) for index in indices]
        stems = [str(path.with_suffix("")) for path in relative]
        unique = len({stem.casefold() for stem in stems}) == len(stems)
        for index, path, stem in zip(indices, relative, stems, strict=True):
            names[index] = stem if unique else str(path)
    taken: set[str] = set()
    for index, name in enumerate(names):
        while name.casefold() in taken:  # Many disks do not tell letter case apart.
            name += "_"
        taken.add(name.casefold())
        names[index] = name
    return names
