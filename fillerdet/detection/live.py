"""Detection in live audio."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from fillerdet.audio.array import checked_array
from fillerdet.audio.conform import Conformer
from fillerdet.audio.limits import check_limits
from fillerdet.core.errors import FillerdetError
from fillerdet.core.events import Event, are_duplicates, deduplicated
from fillerdet.core.labels import chosen_labels, group_of
from fillerdet.methods.crnn.method import CrnnMethod
from fillerdet.methods.crnn.model import Model, load_model
from fillerdet.methods.crnn.spans import EventFinder
from fillerdet.methods.crnn.windows import Window, WindowSplitter
from fillerdet.runtime.files import StrPath

STEP_FRAMES = 5
# How long a score must stay down before its event counts as over.
PATIENCE_FRAMES = 5


class LiveDetector:
    """Detects events in blocks of live audio, of any length, and returns each within a second of its end.

    A block is one-dimensional, or (samples, channels). The options are those of `detect`. It uses the CRNN alone, as
    the verifier would have to wait for what follows a filler.
    """

    def __init__(
        self,
        sample_rate: float,
        channels: int = 1,
        *,
        labels: str | Iterable[str] | None = None,
        threshold: float | None = None,
        model: Model | StrPath | None = None,
    ) -> None:
        check_limits("live audio", sample_rate, channels, 0)
        self.model, self.rate, self.channels = load_model(model), sample_rate, channels
        self.method, settings = CrnnMethod(self.model), self.model.settings
        self.labels = chosen_labels(labels, settings.labels)
        if worded := set(self.labels) - set(settings.labels):
            raise FillerdetError(f"{min(worded)} is a label of words, which live audio has none of; see LiveCleaner")
        self.conformer = Conformer(sample_rate, channels)
        self.splitter = WindowSplitter(replace(settings.windows, core_frames=STEP_FRAMES))
        self.finders = [
            (channel, EventFinder(settings.labels, {group: rule}, PATIENCE_FRAMES))
            for channel in range(channels)
            for group, rule in settings.rules_for(self.labels, threshold).items()
        ]
        self.latest: dict[str, Event] = {}
        self.samples_fed = 0
        self.finished = False

    def feed(self, block: ArrayLike) -> list[Event]:
        """Add a block of samples, and return the events that are now complete. Times count from the first block."""
        if self.finished:
            raise FillerdetError("this LiveDetector has finished; make a new one")
        samples = checked_array(block).astype(np.float32, copy=False)
        samples = samples[:, None] if samples.ndim == 1 else samples
        if samples.ndim != 2 or samples.shape[1] != self.channels:
            raise FillerdetError(f"a block must have the shape (samples, {self.channels}), not {samples.shape}")
        self.samples_fed += len(samples)
        lanes = samples.T.copy()  # Sound cards reuse their buffers.
        return self.new_events(self.events_in(self.splitter.push(self.conformer.push(lanes))))

    def finish(self) -> list[Event]:
        """End the audio, and return the remaining events."""
        if self.finished:
            return []
        self.finished = True
        events = self.events_in([*self.splitter.push(self.conformer.finish()), *self.splitter.finish()])
        return self.new_events(events + [event for _, finder in self.finders for event in finder.finish()])

    def listen(self, blocks: Iterable[ArrayLike]) -> Iterator[Event]:
        """Feed each block and then finish, yielding events as they complete."""
        for block in blocks:
            yield from self.feed(block)
        yield from self.finish()

    def events_in(self, windows: Iterable[Window]) -> list[Event]:
        scored = map(self.method.score_channels, windows)
        return [
            event for scores in scored for channel, finder in self.finders for event in finder.push(scores[channel])
        ]

    def new_events(self, events: Iterable[Event]) -> list[Event]:
        """Return the events, without those that another channel has already reported."""
        fresh = []
        for event in deduplicated(events):
            group = group_of(event.label)
            if group not in self.latest or not are_duplicates(self.latest[group], event):
                self.latest[group] = event
                fresh.append(replace(event, end=min(event.end, round(self.samples_fed / self.rate, 3))))
        return [event for event in fresh if event.label in self.labels]
