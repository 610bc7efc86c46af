"""A recording's review, as a file beside it. Later releases must still read it."""

import json
import os
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from fillerdet.core.errors import FillerdetError
from fillerdet.core.events import Detection, Event, Video
from fillerdet.core.files import read_text, replacing

FORMAT_NAME, FORMAT_VERSION = "fillerdet-review", 1
SUFFIX = ".review.json"
PENDING, ACCEPTED, REJECTED = STATUSES = "pending", "accepted", "rejected"


@dataclass(frozen=True)
class ReviewItem:
    id: str
    start: float
    end: float
    label: str
    confidence: float
    status: str = PENDING

    @property
    def event(self) -> Event:
        return Event(self.start, self.end, self.label, self.confidence)


@dataclass(frozen=True)
class Review:
    """`audio` is the recording's path from the review's folder."""

    audio: str
    duration: float
    labels: tuple[str, ...]
    items: tuple[ReviewItem, ...]
    video: Video | None = None

    def changed(self, items: Iterable[ReviewItem], removed: Iterable[str]) -> "Review":
        by_id = {item.id: item for item in (*self.items, *items)}
        for each in removed:
            by_id.pop(each, None)
        return replace(self, items=tuple(sorted(by_id.values(), key=lambda item: item.event)))

    def detection(self, path: Path) -> Detection:
        """All that is not rejected, given where the review lies. What a person accepted is certain."""
        standing = (item for item in self.items if item.status != REJECTED)
        events = sorted(
            replace(item.event, confidence=1.0) if item.status == ACCEPTED else item.event for item in standing
        )
        labels = tuple(dict.fromkeys([*self.labels, *(event.label for event in events)]))
        return Detection(
            os.path.normpath(path.parent / self.audio), self.duration, tuple(events), labels, video=self.video
        )


def is_review(path: Path) -> bool:
    return path.name.lower().endswith(SUFFIX)


def review_path(audio: str | Path) -> Path:
    return Path(f"{audio}{SUFFIX}")


def new_review(detection: Detection, path: Path) -> Review:
    numbered = enumerate(detection.events, start=1)
    items = tuple(
        ReviewItem(str(number), each.start, each.end, each.label, each.confidence) for number, each in numbered
    )
    audio = Path(os.path.relpath(detection.path or "", path.parent)).as_posix()
    return Review(audio, detection.duration, detection.labels, items, detection.video)


def checked_item(stored: dict[str, Any], duration: float) -> ReviewItem:
    start, end, confidence = (float(stored[name]) for name in ("start", "end", "confidence"))
    item = ReviewItem(str(stored["id"]), start, end, str(stored["label"]), confidence, stored["status"])
    if not 0 <= start < end <= duration or not 0 <= confidence <= 1 or item.status not in STATUSES:
        raise ValueError(f"event {item.id} has no span within the recording, no confidence or no status")
    return item


def read_review(path: Path) -> Review:
    try:
        stored = json.loads(read_text(path))
        if stored["format"] != FORMAT_NAME:
            raise ValueError(f"its format is {stored['format']}")
        if stored["version"] > FORMAT_VERSION:
            raise FillerdetError(f"{path}: this review needs a newer fillerdet")
        duration = float(stored["duration"])
        items = tuple(checked_item(each, duration) for each in stored["items"])
        video = Video(**stored["video"]) if stored["video"] else None
        return Review(str(stored["audio"]), duration, tuple(stored["labels"]), items, video)
    except (KeyError, TypeError, ValueError) as error:
        raise FillerdetError(f"{path}: not a whole review ({error})") from error


def write_review(review: Review, path: Path) -> None:
    with replacing(path) as file:
        file.write(json.dumps({"format": FORMAT_NAME, "version": FORMAT_VERSION, **asdict(review)}, indent=1).encode())
        file.flush()
        os.fsync(file.fileno())
