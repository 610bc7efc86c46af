"""Our own JSON result, which later releases must still read."""

import json
import math
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from fillerdet.core.errors import FillerdetError
from fillerdet.core.events import Detection, Event, Video
from fillerdet.core.files import read_text

FORMAT_NAME, FORMAT_VERSION = "fillerdet-result", 1


def stored_event(event: Event) -> dict[str, Any]:
    return {name: value for name, value in asdict(event).items() if value is not None}


def write_result(detections: Sequence[Detection]) -> str:
    recordings = [
        asdict(each)
        | {"events": [*map(stored_event, each.events)]}
        | {"counts": each.counts, "fillers_per_minute": round(each.fillers_per_minute, 2)}
        for each in detections
    ]
    return json.dumps({"format": FORMAT_NAME, "version": FORMAT_VERSION, "recordings": recordings}, indent=2) + "\n"


def read_result(path: Path) -> list[Detection]:
    try:
        stored = json.loads(read_text(path))
    except ValueError as error:
        raise FillerdetError(f"{path}: not JSON ({error}); `detect --format json` writes a result") from error
    if not isinstance(stored, dict) or stored.get("format") != FORMAT_NAME:
        raise FillerdetError(f"{path}: not a fillerdet result; `detect --format json` writes one")
    try:
        if stored["version"] > FORMAT_VERSION:
            raise FillerdetError(f"{path}: this result needs a newer fillerdet")
        return [stored_detection(recording) for recording in stored["recordings"]]
    except KeyError as error:
        raise FillerdetError(f"{path}: the field {error} is missing") from error
    except (TypeError, ValueError, AttributeError) as error:
        raise FillerdetError(f"{path}: {error}") from error


def read_event(stored: dict[str, Any]) -> Event:
    """People edit results, so an added event may lack a confidence."""
    before, after = (None if stored.get(side) is None else str(stored[side]) for side in ("before", "after"))
    confidence = float(stored.get("confidence", 1))
    return Event(float(stored["start"]), float(stored["end"]), str(stored["label"]), confidence, before, after)


def stored_detection(stored: dict[str, Any]) -> Detection:
    duration = float(stored["duration"])
    if not 0 <= duration < math.inf:
        raise ValueError(f"the duration {duration} is no time")
    events = [read_event(each) for each in stored["events"]]
    for number, event in enumerate(events, start=1):
        if not 0 <= event.start < event.end <= duration:
            raise ValueError(f"event {number}, {event.start} to {event.end}, is not a span within 0 to {duration} s")
    return Detection(
        path=stored["path"] and str(stored["path"]),
        duration=duration,
        events=tuple(sorted(events)),
        labels=tuple(dict.fromkeys([*map(str, stored["labels"]), *(event.label for event in events)])),
        damage=stored.get("damage"),
        video=Video(**stored["video"]) if stored.get("video") else None,
    )
