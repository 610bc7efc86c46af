"""A recording's review, as a file beside it. Later releases must still read it."""

import json
import os
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import Any

from fillerdet.core.events import ACCEPTED, PENDING, REJECTED, REVIEW_FIELDS, STATUSES, Event
from fillerdet.core.media import MediaInfo
from fillerdet.formats.stored.result import stored_event, stored_facts, stored_media, without_none
from fillerdet.results.detection import Detection
from fillerdet.runtime.files import StrPath, relative_path, replacing
from fillerdet.runtime.stored import StoredFormat

REVIEW_FORMAT = StoredFormat("review", 2)
SUFFIX = ".review.json"


@dataclass(frozen=True)
class Review(MediaInfo):
    """A recording's events with their review decisions. `fingerprint` tells the recording from a later edit of it."""

    events: tuple[Event, ...]
    labels: tuple[str, ...]
    _: KW_ONLY
    cut_thresholds: Mapping[str, float] = field(default_factory=dict, hash=False)
    fingerprint: str = ""

    @property
    def decisions(self) -> list[Event]:
        return [event for event in self.events if event.status != PENDING]

    @property
    def detection(self) -> Detection:
        """The review as a `Detection`, without the rejected events."""
        events = sorted(event.as_result() for event in self.events if event.status != REJECTED)
        labels = tuple(dict.fromkeys([*self.labels, *(event.label for event in events)]))
        speakers = tuple(dict.fromkeys(event.speaker for event in events if event.speaker))
        return Detection(
            **self.facts, events=tuple(events), labels=labels, speakers=speakers, cut_thresholds=self.cut_thresholds
        )


def is_review(path: Path) -> bool:
    return path.name.lower().endswith(SUFFIX)


def review_path(audio: StrPath) -> Path:
    return Path(f"{audio}{SUFFIX}")


def stored_item(stored: dict[str, Any], duration: float) -> Event:
    if (status := stored["status"]) not in STATUSES:
        raise ValueError(f"event {stored['id']} has the status {status}")
    # Version 1 did not note which edges a person had moved, so all that they accepted are final.
    finals: dict[str, Any] = {
        name: bool(stored.get(name, status == ACCEPTED)) for name in ("start_is_final", "end_is_final")
    }
    return Event(*stored_event(stored, duration), id=str(stored["id"]), status=status, **finals)


def read_review(path: Path) -> Review:
    with REVIEW_FORMAT.reading(path) as stored:
        # A review that was renamed with its recording still has the old name inside.
        beside = str(path)[: -len(SUFFIX)]
        audio = (
            beside if is_review(path) and os.path.isfile(beside) else os.path.normpath(path.parent / stored["audio"])
        )
        media = stored_media(stored, audio)
        return Review(
            **media.facts,
            events=tuple(stored_item(item, media.duration) for item in stored["items"]),
            labels=tuple(map(str, stored["labels"])),
            cut_thresholds={str(group): float(least) for group, least in stored.get("cut_thresholds", {}).items()},
            fingerprint=str(stored.get("outline", "")),
        )


def write_review(review: Review, path: Path) -> None:
    media = {name: value for name, value in stored_facts(review).items() if name != "path"}
    stored = REVIEW_FORMAT.header | {"audio": relative_path(review.path or "", path.parent), **media}
    stored["items"] = [without_none(event, REVIEW_FIELDS) for event in sorted(review.events)]
    stored |= {"labels": review.labels, "cut_thresholds": review.cut_thresholds, "outline": review.fingerprint}
    with replacing(path) as file:
        file.write(json.dumps(stored, indent=1).encode())
        file.flush()
        os.fsync(file.fileno())
