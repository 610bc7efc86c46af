"""The one event type, which detectors create, reviews decide on, and writers and the cutter read."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any

from fillerdet.core.intervals import Interval, bounds
from fillerdet.core.labels import FILLER_GROUP, FILLERS, group_of
from fillerdet.core.words import Word

PENDING, ACCEPTED, REJECTED = STATUSES = "pending", "accepted", "rejected"
# The fields of an event that results and tables show, and those that a review file adds.
RESULT_FIELDS = ("start", "end", "label", "confidence", "before", "after", "speaker", "text")
REVIEW_FIELDS = (*RESULT_FIELDS, "id", "status", "start_is_final", "end_is_final", "is_forced", "moved_from")
# Without a verifier, an event with a lower confidence is too often a word to cut it unreviewed.
LEAST_CUT_THRESHOLD = 0.8
# Between two aligned words a wrong cut loses only a breath, so a filler there needs less.
GAP_CUT_THRESHOLD = 0.2
# A longer gap may hold a short answer that the recogniser missed.
LONGEST_GAP_SECONDS = 2


@dataclass(frozen=True)
class Origin:
    """Where in a conversation's audio an event was found. The detector sets `channel`, and `Conversation` the rest.

    channel: counted from 0 through all streams of the recording, or None if the channels were mixed.
    found_on: the index of the track in whose audio it was found.
    track, microphone: the indices of its speaker's track and microphone. For bleed, `track` is not `found_on`.
    own_share: the share of the event, from 0 to 1, in which that microphone has more than bleed and noise.
    is_contested: whether it may come from another microphone after all, as when two people speak at once.
    """

    channel: int | None = None
    found_on: int = 0
    track: int = 0
    microphone: int | None = None
    own_share: float = 1
    is_contested: bool = False

    def __lt__(self, other: "Origin") -> bool:
        return (self.found_on, self.channel or 0) < (other.found_on, other.channel or 0)


@dataclass(frozen=True, order=True)
class Event(Interval):
    """A filler, another sound, or some disfluent words. Times are seconds from the start, as a player shows them.

    confidence: the estimated probability that the event is right, from 0 to 1.
    before, after: up to two neighbouring words each, or None if the words are not known.
    speaker: a name, or None if the speakers are not known.
    text: the words of a repeat, a repair, a marker or a fragment.

    The other fields are for review and cutting. In a `Detection` they have their defaults.
    id, status: the event's key in a review file, and what the reviewer decided.
    start_is_final, end_is_final: whether the reviewer set that edge, so that no cut may move it.
    is_forced: whether the reviewer wants it cut even though another voice goes with it.
    moved_from: its start and end as it was found, if the reviewer has moved an edge.
    """

    label: str
    confidence: float
    before: str | None = field(default=None, compare=False)
    after: str | None = field(default=None, compare=False)
    speaker: str | None = field(default=None, compare=False)
    text: str | None = field(default=None, compare=False)
    _: KW_ONLY
    id: str = field(default="", repr=False)
    status: str = field(default=PENDING, repr=False)
    start_is_final: bool = field(default=False, repr=False)
    end_is_final: bool = field(default=False, repr=False)
    is_forced: bool = field(default=False, repr=False)
    moved_from: tuple[float, float] | None = field(default=None, repr=False, compare=False)
    origin: Origin = field(default=Origin(), repr=False)

    def __iter__(self) -> Iterator[Any]:
        return (getattr(self, name) for name in RESULT_FIELDS)

    @property
    def as_found(self) -> Interval:
        """Where the event lay before a reviewer moved it. Other detections of the same sound still lie there."""
        return Interval(*(self.moved_from or bounds(self)))

    def as_result(self) -> "Event":
        """Return a copy without review state and origin. An accepted event gets confidence 1."""
        event = Event(*self)
        return replace(event, confidence=1.0) if self.status == ACCEPTED else event

    def is_doubtful(self, cut_thresholds: Mapping[str, float]) -> bool:
        """Return whether the confidence is too low to cut unreviewed, given a threshold for each label group."""
        return self.confidence < cut_thresholds.get(group_of(self.label), LEAST_CUT_THRESHOLD)

    def is_harmless_to_cut(self, words: Sequence[Word]) -> bool:
        """Return whether this may be a filler, and lies in a short gap between two of the sorted, aligned `words`."""
        at = bisect_left(words, self.middle, key=lambda word: word.middle)
        if self.label not in FILLERS or self.confidence < GAP_CUT_THRESHOLD or not 0 < at < len(words):
            return False
        before, after = words[at - 1], words[at]
        is_inside = before.end <= self.start and self.end <= after.start <= before.end + LONGEST_GAP_SECONDS
        return is_inside and before.is_aligned and after.is_aligned


def with_stored_thresholds(thresholds: Mapping[str, float], stored: Mapping[str, float]) -> dict[str, float]:
    """Update cutting thresholds with those of a result or a review file.

    A file that stores none was made by the CRNN alone, so its fillers get the strict threshold.
    """
    return {**thresholds, FILLER_GROUP: LEAST_CUT_THRESHOLD, **stored}


def are_duplicates(first: Interval, second: Interval) -> bool:
    """Return whether two intervals overlap by more than half of the shorter one."""
    return first.overlap(second) > min(first.duration, second.duration) / 2


def more_confident(first: Event, second: Event) -> Event:
    return second if second.confidence > first.confidence else first


def deduplicated(
    events: Iterable[Event],
    merge: Callable[[Event, Event], Event] = more_confident,
    can_merge: Callable[[Event, Event], bool] = lambda *_: True,
) -> list[Event]:
    """Merge the events of one label group that are duplicates, as when several channels have the same filler."""
    kept: dict[str, list[Event]] = {}
    for event in sorted(events):
        group = kept.setdefault(group_of(event.label), [])
        if group and are_duplicates(group[-1], event) and can_merge(group[-1], event):
            group[-1] = merge(group[-1], event)
        else:
            group.append(event)
    return sorted(event for group in kept.values() for event in group)
