"""Sending results to the caller, to one file, or to a folder with a file for each recording."""

import os
import re
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from fillerdet.audio.finding import distinct_names
from fillerdet.core.errors import FillerdetError
from fillerdet.formats.labels.files import READERS
from fillerdet.formats.labels.own_tiers import OUR_TIER
from fillerdet.formats.loading import load
from fillerdet.formats.timelines.timecode import DEFAULT_RATE, timeline_options
from fillerdet.formats.writers import Destination, format_for, format_named
from fillerdet.results.detection import Detection
from fillerdet.runtime.files import StrPath, check_free, check_not_input, holds_data, write_whole
from fillerdet.runtime.progress import OnNote, ignore


def is_folder(output: StrPath, recordings: int) -> bool:
    if os.path.exists(output):
        return os.path.isdir(output)
    return os.fspath(output).endswith(("/", os.sep)) or (not Path(output).suffix and recordings > 1)


def check_tiers_free(path: Path, format: str, renewed: re.Pattern[str], overwrite: bool) -> None:
    (label_set,) = READERS[f".{format}"](path)
    if not overwrite and (name := min(filter(renewed.fullmatch, label_set.tiers), default=None)):
        raise FillerdetError(f"{path}: its tier {name} may hold edits; add --overwrite to renew that tier alone")


class Output:
    """The destination of results. It is checked on creation, before any work is done. No input is ever replaced."""

    def __init__(
        self,
        path: StrPath | None,
        recordings: int,
        inputs: Collection[StrPath],
        format: str | None = None,
        overwrite: bool = False,
        fps: str | float | None = None,
        timecode: str | None = None,
        on_note: OnNote = ignore,
    ) -> None:
        self.inputs, self.overwrite, self.on_note = inputs, overwrite, on_note
        self.timeline = timeline_options(fps, timecode)
        self.file = self.folder = None
        if path and is_folder(path, recordings):
            self.folder, self.format = Path(path), format_named(format or "json")
            self.folder.mkdir(parents=True, exist_ok=True)
            return
        self.file = Path(path) if path and path != "-" else None
        self.format = format_for(self.file) if self.file and not format else format_named(format or "table")
        if recordings > 1 and not self.format.combines:
            raise FillerdetError(
                f"a {self.format.name} file holds one recording; give -o a folder for all {recordings}"
            )
        if self.file:
            self.check(self.file)
            self.file.parent.mkdir(parents=True, exist_ok=True)

    def check(self, path: Path) -> None:
        if not (self.format.has_tiers and holds_data(path)):
            check_not_input(path, self.inputs)
            return check_free(path, self.overwrite)
        check_tiers_free(path, self.format.name, OUR_TIER, self.overwrite)

    def files_for(self, recordings: Sequence[str]) -> list[Path]:
        """Return the output path of each recording in the folder."""
        assert self.folder
        return [self.folder / (name + self.format.extension) for name in distinct_names(recordings)]

    def encode(self, detections: Sequence[Detection], path: Path | None) -> bytes:
        if self.format.name == "edl" and not (self.timeline.fps or detections[0].video):
            self.on_note(f"{detections[0].path}: no video, so markers are at {DEFAULT_RATE} frames a second; see --fps")
        return self.format.encode(detections, Destination(path, self.timeline))

    def write(self, detections: Sequence[Detection]) -> str:
        """Write the detections. If there is no output path, return them as text instead."""
        if self.folder:
            paths = self.files_for([detection.path or "audio" for detection in detections])
            files = {path: [detection] for path, detection in zip(paths, detections, strict=True)}
        elif self.file:
            files = {self.file: list(detections)}
        else:
            return self.encode(detections, None).decode("utf-8", "surrogateescape")
        for path in files:
            self.check(path)
        for path, listed in files.items():
            write_whole(path, self.encode(listed, path), self.overwrite or (self.format.has_tiers and holds_data(path)))
        return ""


def export(
    detection: Detection | Iterable[Detection] | StrPath,
    path: StrPath | None = None,
    *,
    format: str | None = None,
    audio: StrPath | None = None,
    fps: str | float | None = None,
    timecode: str | None = None,
    overwrite: bool = False,
    on_note: OnNote = ignore,
) -> str:
    """Write detections as labels, markers or a result. Without `path`, it returns the text.

    detection: one, several, or a file that `load` reads, with its `audio` if need be.
    path: a file, whose extension picks the format, or a folder for one file a recording.
    format: such as "csv", "audacity", "textgrid" or "premiere".
    fps, timecode: an editor's timeline's rate and start. By default the video's.
    overwrite: replace a file that exists. In a TextGrid or an EAF, only our own tier is ever replaced.
    """
    if isinstance(detection, str | os.PathLike):
        detections = load(detection, audio)
        if path and not os.path.isdir(path):
            check_not_input(Path(path), [detection])
    else:
        detections = list(detection) if isinstance(detection, Iterable) else [detection]
    if not detections or not all(isinstance(found, Detection) for found in detections):
        raise FillerdetError("there is nothing to export; give a Detection, a list of them, or a file with recordings")
    inputs = [found.path for found in detections if found.path]
    sources = [detection] if isinstance(detection, str | os.PathLike) else []
    output = Output(path, len(detections), inputs, format, overwrite, fps, timecode, on_note)
    for file in output.files_for([found.path or "audio" for found in detections]) if output.folder else ():
        check_not_input(file, sources)
    return output.write(detections)
