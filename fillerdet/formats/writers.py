"""The table of all output formats."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from fillerdet.core.errors import FillerdetError
from fillerdet.formats import lists
from fillerdet.formats.labels import audacity, eaf, nist, textgrid
from fillerdet.formats.stored import result
from fillerdet.formats.timelines import edl, fcpxml, markers, otio, premiere
from fillerdet.formats.timelines.timecode import TimelineOptions
from fillerdet.formats.transcripts import subtitles
from fillerdet.results.detection import Detection
from fillerdet.runtime.files import holds_data


@dataclass(frozen=True)
class Destination:
    """Where a writer's output goes, with the timeline options. `path` is None for standard output."""

    path: Path | None = None
    timeline: TimelineOptions = field(default_factory=TimelineOptions)

    @property
    def existing(self) -> Path | None:
        return self.path if self.path and holds_data(self.path) else None


@dataclass(frozen=True)
class Format:
    """An output format.

    combines: one file can hold several recordings.
    has_tiers: our tiers are added to an existing file, which is not replaced.
    """

    name: str
    title: str
    extension: str
    write: Callable[[Sequence[Detection], Destination], str]
    combines: bool = False
    has_tiers: bool = False

    def encode(self, detections: Sequence[Detection], destination: Destination) -> bytes:
        # A file name that is not valid text goes out as the bytes that it came in.
        return self.write(detections, destination).encode("utf-8", "surrogateescape")


def combined(name: str, title: str, extension: str, write: Callable[[Sequence[Detection]], str]) -> Format:
    return Format(name, title, extension, lambda detections, _: write(detections), combines=True)


def single(name: str, title: str, extension: str, write: Callable[[Detection], str]) -> Format:
    return Format(name, title, extension, lambda detections, _: write(detections[0]))


def tiered(name: str, title: str, extension: str, write: Callable[[Detection, Path | None], str]) -> Format:
    return Format(name, title, extension, lambda detections, to: write(detections[0], to.existing), has_tiers=True)


def framed(name: str, title: str, extension: str, write: Callable[[Detection, TimelineOptions], str]) -> Format:
    return Format(name, title, extension, lambda detections, to: write(detections[0], to.timeline))


def write_json(detections: Sequence[Detection], to: Destination) -> str:
    return result.write_result(detections, to.path and to.path.parent)


# Where formats share an extension, it means the first of them.
FORMATS = {
    writer.name: writer
    for writer in (
        combined("csv", "Spreadsheet", ".csv", lists.write_csv),
        Format("json", "fillerdet result", ".json", write_json, combines=True),
        single("audacity", "Audacity labels", ".txt", audacity.write_audacity),
        tiered("textgrid", "Praat TextGrid", ".TextGrid", textgrid.write_textgrid),
        tiered("eaf", "ELAN", ".eaf", eaf.write_eaf),
        combined("rttm", "RTTM", ".rttm", nist.write_rttm),
        single("srt", "SubRip subtitles", ".srt", subtitles.write_srt),
        single("vtt", "WebVTT subtitles", ".vtt", subtitles.write_vtt),
        single("reaper", "Reaper regions", ".csv", markers.write_reaper),
        single("audition", "Audition markers", ".csv", markers.write_audition),
        framed("edl", "Resolve markers", ".edl", edl.write_markers),
        framed("premiere", "Premiere markers", ".xml", premiere.write_markers),
        framed("fcpxml", "Final Cut markers", ".fcpxml", fcpxml.write_markers),
        framed("otio", "OpenTimelineIO markers", ".otio", otio.write_markers),
        combined("table", "Table to read", ".txt", lists.write_table),
    )
}

EDIT_WRITERS = {
    ".edl": edl.write_edit,
    ".xml": premiere.write_edit,
    ".fcpxml": fcpxml.write_edit,
    ".otio": otio.write_edit,
}


def format_named(name: str) -> Format:
    if str(name).lower() not in FORMATS:
        raise FillerdetError(f"there is no format {name}; choose from {', '.join(FORMATS)}")
    return FORMATS[name.lower()]


def format_for(path: Path) -> Format:
    for candidate in FORMATS.values():
        if candidate.extension.lower() == path.suffix.lower():
            return candidate
    raise FillerdetError(f"{path}: its extension names no format; add --format, or end a folder's name with /")
