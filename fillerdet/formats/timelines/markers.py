"""Marker lists that an editor imports into an open project: Reaper and Audition."""

from fillerdet.formats.escaping import cell, clock_time, delimited
from fillerdet.formats.labels.marks import label_with_doubt, label_with_speaker
from fillerdet.results.detection import Detection


def short_time(seconds: float) -> str:
    """Format seconds as 1:04.608, or 1:01:04.608 from the first hour on."""
    return clock_time(seconds).removeprefix("00:").removeprefix("0")


def write_reaper(detection: Detection) -> str:
    rows = [
        (
            f"R{number}",
            cell(label_with_speaker(label_with_doubt(event, detection), event)),
            *map(short_time, (event.start, event.end, event.duration)),
        )
        for number, event in enumerate(detection.events, start=1)
    ]
    return delimited([("#", "Name", "Start", "End", "Length"), *rows])


def write_audition(detection: Detection) -> str:
    rows = [
        (
            cell(label_with_speaker(label_with_doubt(event, detection), event)),
            short_time(event.start),
            short_time(event.duration),
            "decimal",
            "Cue",
            f"confidence {event.confidence:.2f}",
        )
        for event in detection.events
    ]
    return delimited([("Name", "Start", "Duration", "Time Format", "Type", "Description"), *rows], "\t")
