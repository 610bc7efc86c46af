"""A recording's review, as a file beside it. Later releases must still read it."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from pathlib import Path
from typing import Any

from fillerdet.core.events import ACCEPTED, PENDING, REJECTED, REVIEW_FIELDS, STATUSES, Event, are_duplicates
from fillerdet.core.intervals import overlapping
from fillerdet.core.labels import group_of
from fillerdet.core.media import MediaInfo
from fillerdet.core.words import Word
from fillerdet.formats.stored.result import stored_event, stored_facts, stored_media, without_none
from fillerdet.formats.stored.words import stored_word, word_fields
from fillerdet.results.detection import Detection
from fillerdet.runtime.files import StrPath, relative_path
from fillerdet.runtime.stored import StoredFormat

REVIEW_FORMAT = StoredFormat("review", 2)
SUFFIX = ".review.json"


@dataclass(frozen=True)
class Review(MediaInfo):
    """A recording's events with their review decisions.

    fingerprint: tells the recording from a later edit of it.
    words: the words beside the events. They place the cuts, which must not move when no transcript is given.
    """

    events: tuple[Event, ...]
    labels: tuple[str, ...]
    _: KW_ONLY
    cut_thresholds: Mapping[str, float] = field(default_factory=dict, hash=False)
    fingerprint: str = ""
    words: tuple[Word, ...] = ()

    @property
    def decisions(self) -> list[Event]:
        return [event for event in self.events if event.status != PENDING]

    def adopted(self, detected: Sequence[Event]) -> list[Event]:
        """Return newly detected events. One that this review lists as undecided gets that item's id."""
        undecided = sorted(event for event in self.events if event.status == PENDING)

        def with_id(event: Event, near: Iterable[Event]) -> Event:
            same = (item for item in near if group_of(item.label) == group_of(event.label))
            return replace(event, id=next((item.id for item in same if are_duplicates(item, event)), ""))

        return [
            with_id(event, (undecided[index] for index in near))
            for event, near in zip(detected, overlapping(detected, undecided), strict=True)
        ]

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
    start, end = stored.get("moved_from") or (None, None)
    return Event(
        *stored_event(stored, duration),
        id=str(stored["id"]),
        status=status,
        is_forced=bool(stored.get("is_forced")) and status == ACCEPTED,
        moved_from=None if start is None or end is None else (float(start), float(end)),
        **finals,
    )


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
            words=tuple(map(stored_word, stored.get("nearby_words", ()))),
        )


def write_review(review: Review, path: Path) -> None:
    media = {name: value for name, value in stored_facts(review).items() if name != "path"}
    stored = {"audio": relative_path(review.path or "", path.parent), **media}
    stored["items"] = [without_none(event, REVIEW_FIELDS) for event in sorted(review.events)]
    stored |= {"labels": review.labels, "cut_thresholds": review.cut_thresholds, "outline": review.fingerprint}
    stored |= {"nearby_words": [*map(word_fields, review.words)]} if review.words else {}
    REVIEW_FORMAT.save(stored, path)
