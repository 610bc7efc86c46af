"""The one result type, which every detector returns and every writer takes."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING, Any

from fillerdet.core.errors import FillerdetError
from fillerdet.core.events import RESULT_FIELDS, Event
from fillerdet.core.labels import FILLERS
from fillerdet.core.media import MediaInfo
from fillerdet.core.words import Word
from fillerdet.results.scores import FrameScores

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from numpy.typing import ArrayLike


@dataclass(frozen=True)
class Detection(MediaInfo):
    """The events of one recording, in order of time, with the recording's properties.

    labels: the labels that were searched for.
    speakers: everyone who is known to speak, with or without events.
    words: the transcript, or None if there is none.
    cut_thresholds: for each label group, the least confidence at which an event is cut unreviewed.
    scores: the frame scores, if they were asked for.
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
        """The number of events of each label."""
        return {label: sum(event.label == label for event in self.events) for label in self.labels}

    @property
    def fillers_per_minute(self) -> float:
        """Fillers per minute of recording. `fillerdet.stats` also gives the rate per minute of speech."""
        fillers = sum(event.label in FILLERS for event in self.events)
        return 60 * fillers / self.duration if self.duration else 0.0

    def is_doubtful(self, event: Event) -> bool:
        """Return whether the event's confidence is too low to cut it unreviewed."""
        return event.is_doubtful(self.cut_thresholds)

    def to_records(self) -> list[dict[str, Any]]:
        """Return a row for each event, for `pandas.DataFrame`."""
        return [
            {"file": self.path, **dict(zip(RESULT_FIELDS, event, strict=True)), "duration": round(event.duration, 3)}
            for event in self.events
        ]

    def plot(self, start: float = 0, end: float | None = None, audio: "ArrayLike | None" = None) -> "Figure":
        """Draw the events over the spectrogram from `start` to `end` in seconds, by default for 30 s.

        If the detection is of an array or of bytes, pass them again as `audio`. Needs the `plot` extra.
        """
        from fillerdet.results.plot import plot_events

        return plot_events(self, self.events, self.scores, start, end, audio)


class DamagedAudioError(FillerdetError):
    """A recording could be read only in part. `detection` holds what was found in that part."""

    def __init__(self, detection: Detection) -> None:
        super().__init__(detection)
        self.detection = detection

    def __str__(self) -> str:
        return f"{self.detection.path}: {self.detection.damage}"
