"""The files that the page exports."""

import os
from dataclasses import replace
from pathlib import Path
from zipfile import ZipFile

from fillerdet.audio.finding import distinct_names
from fillerdet.core.errors import FillerdetError
from fillerdet.cutting.captions import Captions
from fillerdet.cutting.cut_words import captions_text
from fillerdet.cutting.render.writer import TIMELINE_SUFFIXES, CutWriter
from fillerdet.cutting.result import CutResult
from fillerdet.formats.escaping import counted
from fillerdet.formats.timelines.timecode import TimelineOptions
from fillerdet.formats.transcripts.writers import TRANSCRIPT_FORMATS
from fillerdet.formats.writers import FORMATS, Destination
from fillerdet.review.session import ReviewSession
from fillerdet.runtime.files import write_whole

CUTS = {
    "remove": "Recording, fillers removed",
    "mute": "Recording, fillers muted",
    ".rpp": "Reaper project",
    ".fcpxml": "Final Cut timeline",
    ".xml": "Premiere timeline",
    ".edl": "EDL",
    ".otio": "OpenTimelineIO",
}
CAPTIONS = {
    "cut-srt": "Captions of the cut, SRT",
    "cut-vtt": "Captions of the cut, WebVTT",
    "cut-text": "Transcript of the cut",
}


def mode_of(kind: str) -> str:
    """Return the kind of cut that an export runs. Labels and captions go with the usual one."""
    return "timeline" if kind in TIMELINE_SUFFIXES else "mute" if kind == "mute" else "remove"


def export_captions(session: ReviewSession, revision: str, kind: str, folder: Path) -> tuple[Path, list[str]]:
    """Write the captions or the transcript of the cut recording. Returns its path, and a summary."""
    with session.lock:
        session.shown(revision)
        if not session.spoken:
            raise FillerdetError("captions need words; open the review with --edit or --transcript")
        format, plan = kind.removeprefix("cut-"), session.plan()
        text = captions_text(session.spoken, plan, session.time_map(plan), format)
    path = folder / f"{Path(session.paths[0]).stem}-cut{TRANSCRIPT_FORMATS[format]}"
    write_whole(path, text.encode("utf-8", "surrogateescape"))
    return path, [f"Exported {path.name}."]


def export_labels(session: ReviewSession, revision: str, name: str, folder: Path) -> tuple[Path, list[str]]:
    """Write the events in a label format. A conversation's tracks share one file. Returns its path, and a summary."""
    with session.lock:
        detections = session.shown(revision).detections()
    chosen = FORMATS[name]
    if not chosen.combines:
        events = tuple(sorted(event for detection in detections for event in detection.events))
        speakers = tuple(speaker for detection in detections for speaker in detection.speakers)
        detections = [
            replace(max(detections, key=lambda detection: detection.duration), events=events, speakers=speakers)
        ]
    path = folder / (Path(session.paths[0]).stem + chosen.extension)
    write_whole(path, chosen.encode(detections, Destination()))
    return path, [f"Exported {counted(sum(len(detection.events) for detection in detections), 'event')}."]


def export_cut(session: ReviewSession, revision: str, kind: str, folder: Path) -> tuple[Path, list[str]]:
    """Write the cut. Several tracks are packed into one zip file. Returns its path, and a summary."""
    is_timeline, stem = kind in TIMELINE_SUFFIXES, Path(session.paths[0]).stem
    targets = {
        path: folder / (f"{stem}-cut{kind}" if is_timeline else f"{name}-cut{Path(path).suffix or '.wav'}")
        for path, name in zip(session.paths, distinct_names(session.paths), strict=True)
    }
    result = CutResult("mute" if kind == "mute" else "remove")
    writer = CutWriter(
        targets, Captions((), {}), TimelineOptions(), True, lambda _, share: session.on_progress(share, 1)
    )
    with session.lock:
        session.shown(revision).check_undamaged()
        # A zip file can hold the captions too. Beside a single file they are an export of their own.
        spoken = (
            {folder / f"{stem}-cut.srt": session.spoken} if session.spoken and len(set(targets.values())) > 1 else {}
        )
        writer.write(session.plan(mode_of(kind)), result, spoken=spoken)
    lines = [line.replace(f"{folder}{os.sep}", "") for line in result.summary()]
    if len(result.outputs) == 1:
        return result.outputs[0], lines
    with ZipFile(archive := folder / f"{stem}-cut.zip", "w", strict_timestamps=False) as packed:
        for output in result.outputs:
            packed.write(output, output.relative_to(folder))
            output.unlink()
    return archive, lines
