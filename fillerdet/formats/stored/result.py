"""Our own JSON result, which later releases must still read."""

import json
import math
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from fillerdet.core.events import RESULT_FIELDS, Event
from fillerdet.core.media import MediaInfo, Video
from fillerdet.core.words import WORD_FIELDS, Word
from fillerdet.results.detection import Detection
from fillerdet.runtime.files import read_text, relative_path
from fillerdet.runtime.stored import StoredFormat

RESULT_FORMAT = StoredFormat("result", 1)


def without_none(value: object, names: Iterable[str]) -> dict[str, Any]:
    """Return the named attributes of `value`, except those that are None."""
    return {name: part for name in names if (part := getattr(value, name)) is not None}


def stored_facts(media: MediaInfo) -> dict[str, Any]:
    return media.facts | {"video": media.video and asdict(media.video)}


def stored_recording(detection: Detection, folder: Path | None) -> dict[str, Any]:
    stored: dict[str, Any] = {
        "path": detection.path,
        "duration": detection.duration,
        "events": [without_none(event, RESULT_FIELDS) for event in detection.events],
    }
    stored |= {"labels": detection.labels, **stored_facts(detection)}
    stored |= {"counts": detection.counts, "fillers_per_minute": round(detection.fillers_per_minute, 2)}
    stored |= {"speakers": detection.speakers, "cut_thresholds": detection.cut_thresholds}
    if folder and detection.path and not os.path.isabs(detection.path):
        stored["path_from_here"] = relative_path(detection.path, folder)
    if detection.words is not None:
        stored["words"] = [without_none(word, WORD_FIELDS) for word in detection.words]
    return stored


def write_result(detections: Sequence[Detection], folder: Path | None = None) -> str:
    """Return the JSON text of a result. `folder` is where it will be saved, so that relative paths can be stored."""
    recordings = [stored_recording(detection, folder) for detection in detections]
    return json.dumps(RESULT_FORMAT.header | {"recordings": recordings}, indent=2) + "\n"


def is_result(path: Path) -> bool:
    return path.is_file() and bool(re.search(r'"format"\s*:\s*"fillerdet-result"', read_text(path)))


def read_result(path: Path) -> list[Detection]:
    with RESULT_FORMAT.reading(path) as stored:
        return [stored_detection(recording, path.parent) for recording in stored["recordings"]]


def optional_text(stored: dict[str, Any], name: str) -> str | None:
    return None if stored.get(name) is None else str(stored[name])


def stored_event(stored: dict[str, Any], duration: float) -> Event:
    """Parse and validate one event. A missing confidence is 1, as people add events by hand."""
    start = float(stored["start"])
    end = float(stored["end"])
    confidence = float(stored.get("confidence", 1))
    if not 0 <= start < end <= duration:
        raise ValueError(f"the event from {start} to {end} is not a span within 0 to {duration} s")
    if not 0 <= confidence <= 1:
        raise ValueError(f"the event at {start} has the confidence {confidence}, which is not from 0 to 1")
    texts = (optional_text(stored, name) for name in ("before", "after", "speaker", "text"))
    return Event(start, end, str(stored["label"]), confidence, *texts)


def stored_media(stored: dict[str, Any], path: str | None) -> MediaInfo:
    if not 0 <= (duration := float(stored["duration"])) < math.inf:
        raise ValueError(f"the duration {duration} is no time")
    return MediaInfo(
        path,
        duration,
        damage=optional_text(stored, "damage"),
        video=Video(**stored["video"]) if stored.get("video") else None,
        sample_rate=stored.get("sample_rate") and int(stored["sample_rate"]),
        channels=tuple(map(int, stored.get("channels", ()))),
        time_reference=float(stored.get("time_reference", 0)),
    )


def located(stored: dict[str, Any], folder: Path) -> str | None:
    """Find the recording of a stored result. Its path was stored as it was typed, perhaps in another folder."""
    if not (typed := optional_text(stored, "path")):
        return None
    places = [
        os.path.normpath(folder / str(stored.get("path_from_here", typed))),
        os.path.normpath(folder / typed),
        typed,
    ]
    found = next(filter(os.path.exists, places), typed)
    return typed if os.path.exists(typed) and os.path.samefile(typed, found) else found


def stored_detection(stored: dict[str, Any], folder: Path) -> Detection:
    media = stored_media(stored, located(stored, folder))
    events = sorted(stored_event(event, media.duration) for event in stored["events"])
    speakers = [*map(str, stored.get("speakers", ())), *(event.speaker for event in events if event.speaker)]
    words = [
        Word(float(word["start"]), float(word["end"]), str(word["text"]), optional_text(word, "speaker"))
        for word in stored.get("words", ())
    ]
    return Detection(
        **media.facts,
        events=tuple(events),
        labels=tuple(dict.fromkeys([*map(str, stored["labels"]), *(event.label for event in events)])),
        speakers=tuple(dict.fromkeys(speakers)),
        words=tuple(words) if "words" in stored else None,
        cut_thresholds={str(group): float(least) for group, least in stored.get("cut_thresholds", {}).items()},
    )
