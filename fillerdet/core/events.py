"""The one result type, which every detector returns and every writer takes."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import TYPE_CHECKING, Any

from fillerdet.core.clock import FRAME_SECONDS
from fillerdet.core.intervals import Interval
from fillerdet.core.labels import FILLER_GROUP, FILLERS, group_of
from fillerdet.core.media import MediaInfo
from fillerdet.core.words import Word

if TYPE_CHECKING:
    import numpy as np
    from matplotlib.figure import Figure
    from numpy.typing import ArrayLike


@dataclass(frozen=True, order=True)
class Event(Interval):
    """One sound, or some words. Times are seconds from the container's start, as a player shows them.

    `before` and `after` are the nearest words, or None where the words are not known. So is `speaker`.
    `text` has the words of a repeat or the like.
    """

    label: str
    confidence: float
    before: str | None = field(default=None, compare=False)
    after: str | None = field(default=None, compare=False)
    speaker: str | None = field(default=None, compare=False)
    text: str | None = field(default=None, compare=False)


PENDING, ACCEPTED, REJECTED = STATUSES = "pending", "accepted", "rejected"
# Without a verifier, an event that is wrong more often than this is not worth a lost word.
LEAST_CUT_THRESHOLD = 0.8


@dataclass(frozen=True, order=True)
class ReviewItem(Event):
    """An event with what a person decided of it. An edge that they set is final: no cut moves it."""

    _: KW_ONLY
    id: str = ""
    status: str = PENDING
    start_is_final: bool = False
    end_is_final: bool = False

    @classmethod
    def of(cls, event: Event) -> "ReviewItem":
        return cls(**vars(event))

    @property
    def event(self) -> Event:
        """What a person accepted is certain."""
        confidence = 1.0 if self.status == ACCEPTED else self.confidence
        return Event(self.start, self.end, self.label, confidence, self.before, self.after, self.speaker, self.text)


@dataclass(frozen=True)
class FrameScores:
    """`values` has each of `labels`' probability in each frame of 20 ms, as (frames, labels)."""

    labels: tuple[str, ...]
    values: "np.ndarray"

    @property
    def times(self) -> "np.ndarray":
        """The middle of each frame, in seconds."""
        import numpy as np

        return (np.arange(len(self.values)) + 0.5) * FRAME_SECONDS


@dataclass(frozen=True)
class Detection(MediaInfo):
    """What was found in one recording, in order of time.

    `labels` are those that were looked for, and `speakers` all who are known to speak. `cut_thresholds` has, for
    each group of labels, the confidence from which an event is cut unreviewed.
    """

    events: tuple[Event, ...] = ()
    labels: tuple[str, ...] = FILLERS
    _: KW_ONLY
    speakers: tuple[str, ...] = ()
    words: tuple[Word, ...] | None = field(default=None, repr=False)
    cut_thresholds: Mapping[str, float] = field(default_factory=dict, hash=False, repr=False)
    scores: FrameScores | None = field(default=None, compare=False, repr=False)

    @property
    def counts(self) -> dict[str, int]:
        return {label: sum(event.label == label for event in self.events) for label in self.labels}

    @property
    def fillers_per_minute(self) -> float:
        """Of the whole recording. `fillerdet.stats` also has the rate a minute of speech."""
        fillers = sum(event.label in FILLERS for event in self.events)
        return 60 * fillers / self.duration if self.duration else 0.0

    def is_doubtful(self, event: Event) -> bool:
        return event.confidence < self.cut_thresholds.get(group_of(event.label), LEAST_CUT_THRESHOLD)

    def with_stored_thresholds(self, stored: Mapping[str, float]) -> "Detection":
        """Take a result's or a review's thresholds. One with none is from the CRNN alone, so it gets a strict one."""
        return replace(self, cut_thresholds={**self.cut_thresholds, FILLER_GROUP: LEAST_CUT_THRESHOLD, **stored})

    def to_records(self) -> list[dict[str, Any]]:
        """A dict for each event, as `pandas.DataFrame` takes them."""
        return [{"file": self.path, **vars(event), "duration": round(event.duration, 3)} for event in self.events]

    def plot(self, start: float = 0, end: float | None = None, audio: "ArrayLike | None" = None) -> "Figure":
        """The events over the spectrogram, by default of the first 30 s. An array must be given again as `audio`."""
        from fillerdet.analysis.plot import plot_detection

        return plot_detection(self, start, end, audio)


@dataclass
class Findings:
    """What a method finds in one audio stream. Each event has its channel, or None if the channels were mixed."""

    events: list[tuple[Event, int | None]]
    words: list[Word] | None = None
    scores: FrameScores | None = None
