"""The one result type, which every detector returns and every writer takes."""

from dataclasses import dataclass, field

from fillerdet.core.intervals import Interval
from fillerdet.core.labels import FILLERS


@dataclass(frozen=True, order=True)
class Event(Interval):
    """One sound. Times are seconds from the container's start, as a player shows them.

    `before` and `after` are the nearest words, or None where the words are not known. So is `speaker`.
    """

    label: str
    confidence: float
    before: str | None = field(default=None, compare=False)
    after: str | None = field(default=None, compare=False)
    speaker: str | None = None


@dataclass(frozen=True)
class Video:
    """What an editor's timeline needs to know of the picture. The rate is a ratio: "30000/1001"."""

    frame_rate: str
    width: int
    height: int
    timecode: str | None = None


@dataclass(frozen=True)
class Detection:
    """What was found in one recording, in order of time.

    `path` is None for an array. `labels` are those that were looked for. `damage` says where and
    why part of the recording could not be read.
    """

    path: str | None
    duration: float
    events: tuple[Event, ...]
    labels: tuple[str, ...] = FILLERS
    damage: str | None = None
    video: Video | None = None

    @property
    def counts(self) -> dict[str, int]:
        return {label: sum(event.label == label for event in self.events) for label in self.labels}

    @property
    def fillers_per_minute(self) -> float:
        fillers = sum(event.label in FILLERS for event in self.events)
        return 60 * fillers / self.duration if self.duration else 0.0
