"""Marker lists that an editor imports into an open project: Audacity, Reaper, Audition, Resolve."""

from fillerdet.detection import Detection
from fillerdet.formats.text import cell, clock_time, delimited, media_path, one_line
from fillerdet.formats.timecode import TimelineOptions, timeline_for
from fillerdet.labels import FILLERS

# Where Resolve starts a new timeline. It drops markers that lie before the start.
RESOLVE_START_HOUR = 1


def write_audacity(detection: Detection) -> str:
    return "".join(f"{event.start:.6f}\t{event.end:.6f}\t{one_line(event.label)}\n" for event in detection.events)


def short_time(seconds: float) -> str:
    """1:04.608, or 1:01:04.608 from the first hour on."""
    return clock_time(seconds).removeprefix("00:").removeprefix("0")


def write_reaper(detection: Detection) -> str:
    rows = [
        (f"R{number}", cell(one_line(event.label)), *map(short_time, (event.start, event.end, event.duration)))
        for number, event in enumerate(detection.events, start=1)
    ]
    return delimited([("#", "Name", "Start", "End", "Length"), *rows])


def write_audition(detection: Detection) -> str:
    rows = [
        (
            cell(one_line(event.label)),
            short_time(event.start),
            short_time(event.duration),
            "decimal",
            "Cue",
            f"confidence {event.confidence:.2f}",
        )
        for event in detection.events
    ]
    return delimited([("Name", "Start", "Duration", "Time Format", "Type", "Description"), *rows], "\t")


def write_edl(detection: Detection, options: TimelineOptions) -> str:
    timeline = timeline_for(detection, options, RESOLVE_START_HOUR)
    counting = "DROP FRAME" if timeline.drop_frame else "NON-DROP FRAME"
    lines = [f"TITLE: {one_line(media_path(detection).stem)}", f"FCM: {counting}", ""]
    for number, event in enumerate(detection.events, start=1):
        first, frames = timeline.span(event, detection)
        times = f"{timeline.timecode(first)} {timeline.timecode(first + 1)}"
        colour = "Red" if event.label in FILLERS else "Blue"
        name = one_line(event.label).replace("|", "\N{BROKEN BAR}")  # A bar would start a new field.
        lines += [f"{number:03}  001      V     C        {times} {times}  "]
        lines += [f" |C:ResolveColor{colour} |M:{name} |D:{frames}", ""]
    return "\n".join(lines) + "\n"
