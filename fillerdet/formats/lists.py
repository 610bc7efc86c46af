"""Writing events as a table for the terminal, or as CSV."""

from collections.abc import Sequence

from fillerdet.core.clock import format_time
from fillerdet.core.events import Event
from fillerdet.core.labels import FILLERS
from fillerdet.formats.escaping import cell, delimited, one_line, path_cell
from fillerdet.results.detection import Detection

CSV_HEADER = ("file", "start", "end", "label", "confidence")


def write_csv(detections: Sequence[Detection]) -> str:
    has_speakers = any(detection.speakers for detection in detections)
    rows = [
        (
            path_cell(detection.path or ""),
            f"{event.start:.3f}",
            f"{event.end:.3f}",
            cell(event.label),
            f"{event.confidence:.3f}",
            *[cell(event.speaker or "")] * has_speakers,
        )
        for detection in detections
        for event in detection.events
    ]
    return delimited([(*CSV_HEADER, *["speaker"] * has_speakers), *rows])


def write_table(detections: Sequence[Detection]) -> str:
    sections = [table_of(detection) for detection in detections]
    if len(detections) > 1:
        events = tuple(event for detection in detections for event in detection.events)
        labels = tuple(dict.fromkeys(label for detection in detections for label in detection.labels))
        total = Detection(None, sum(detection.duration for detection in detections), events, labels)
        sections.append(f"All {len(detections)} recordings\n  {summary(total)}\n")
    return "\n".join(sections)


def table_of(detection: Detection) -> str:
    lines = [one_line(detection.path or "array")]
    if detection.events:
        clock, name = len(format_time(detection.duration)), max(5, *map(len, detection.labels))
        who = max((len(speaker) for speaker in (*detection.speakers, "speaker")), default=0) * bool(detection.speakers)
        lines.append(f"  {'start':>{clock}}  {'end':>{clock}}  {'label':{name}}  confidence" + "  speaker" * bool(who))
        for event in detection.events:
            times = f"{format_time(event.start):>{clock}}  {format_time(event.end):>{clock}}"
            speaker = f"  {one_line(event.speaker or ''):{who}}" if who else ""
            line = f"  {times}  {one_line(event.label):{name}}  {event.confidence:10.2f}{speaker}{in_context(event)}"
            lines.append(line.rstrip())
    return "\n".join([*lines, f"  {summary(detection)}", ""])


def in_context(event: Event) -> str:
    if not (event.before or event.after or event.text):
        return ""
    return "  " + one_line(" ... ".join(filter(None, (event.before, event.text or event.label, event.after))))


def summary(detection: Detection) -> str:
    counts = ", ".join(f"{count} {one_line(label)}" for label, count in detection.counts.items())
    line = f"{counts} in {format_time(detection.duration)}"
    if set(detection.labels) & set(FILLERS):
        line += f": {detection.fillers_per_minute:.1f} fillers a minute of recording"
    return line
