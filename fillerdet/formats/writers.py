"""Every output format, behind one look-up."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from fillerdet.core.errors import FillerdetError
from fillerdet.core.events import Detection
from fillerdet.formats import annotation, edl, fcpxml, lists, markers, otio, premiere, result, subtitles
from fillerdet.formats.timecode import TimelineOptions


@dataclass(frozen=True)
class Format:
    """`combines` is whether one file can hold several recordings."""

    name: str
    extension: str
    write: Callable[[Sequence[Detection], TimelineOptions], str]
    combines: bool = False

    def encode(self, detections: Sequence[Detection], options: TimelineOptions) -> bytes:
        # A file name that is not valid text goes out as the bytes that it came in.
        return self.write(detections, options).encode("utf-8", "surrogateescape")


def combined(name: str, extension: str, write: Callable[[Sequence[Detection]], str]) -> Format:
    return Format(name, extension, lambda detections, _: write(detections), combines=True)


def single(name: str, extension: str, write: Callable[[Detection], str]) -> Format:
    return Format(name, extension, lambda detections, _: write(detections[0]))


def framed(name: str, extension: str, write: Callable[[Detection, TimelineOptions], str]) -> Format:
    return Format(name, extension, lambda detections, options: write(detections[0], options))


# Where formats share an extension, it means the first of them.
FORMATS = {
    each.name: each
    for each in (
        combined("csv", ".csv", lists.write_csv),
        combined("json", ".json", result.write_result),
        single("audacity", ".txt", markers.write_audacity),
        single("textgrid", ".TextGrid", annotation.write_textgrid),
        single("eaf", ".eaf", annotation.write_eaf),
        combined("rttm", ".rttm", annotation.write_rttm),
        single("srt", ".srt", subtitles.write_srt),
        single("vtt", ".vtt", subtitles.write_vtt),
        single("reaper", ".csv", markers.write_reaper),
        single("audition", ".csv", markers.write_audition),
        framed("edl", ".edl", edl.write_markers),
        framed("premiere", ".xml", premiere.write_markers),
        framed("fcpxml", ".fcpxml", fcpxml.write_markers),
        framed("otio", ".otio", otio.write_markers),
        combined("table", ".txt", lists.write_table),
    )
}

EDIT_WRITERS = {
    ".edl": edl.write_edit,
    ".xml": premiere.write_edit,
    ".fcpxml": fcpxml.write_edit,
    ".otio": otio.write_edit,
}


def format_for(path: Path) -> Format:
    for candidate in FORMATS.values():
        if candidate.extension.lower() == path.suffix.lower():
            return candidate
    raise FillerdetError(f"{path}: its extension names no format; add --format, or end a folder's name with /")
