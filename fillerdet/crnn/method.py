"""What every method of detection offers, and the simplest one: the CRNN alone, on each channel."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np

from fillerdet.audio.channels import originals
from fillerdet.core.clock import FRAME_SAMPLES
from fillerdet.core.events import Event, Findings, FrameScores
from fillerdet.core.parallel import threaded_map
from fillerdet.core.words import Transcript
from fillerdet.crnn.model import MODEL_FILES, VERIFIER_FILES, Model, ModelSettings
from fillerdet.crnn.spans import EventFinder, SpanRule
from fillerdet.crnn.windows import Window, split_windows


@dataclass(frozen=True)
class Search:
    """What a method is asked to find in one recording."""

    rules: Mapping[str, SpanRule]
    threads: int
    transcript: Transcript | None = None
    keep_scores: bool = False


class Method(Protocol):
    """A way to find events: the CRNN alone, with the verifier, or the candidates."""

    model: Model
    settings: ModelSettings
    # Large models and a GPU are shared better by threads.
    needs_one_process: bool
    has_words: bool
    # The user's files that it reads.
    inputs: Sequence[Path]

    @property
    def fingerprint(self) -> str:
        """It changes with all that could change a result."""

    def prepare(self, recordings: Sequence[str]) -> None:
        """So that a run over many recordings fails once, at its start."""

    def transcript_of(self, recording: str | None) -> Transcript | None: ...

    def find(self, blocks: Iterable[np.ndarray], search: Search) -> Findings: ...


class CrnnMethod:
    has_words = False

    def __init__(self, model: Model) -> None:
        self.model, self.settings = model, model.settings
        self.needs_one_process = model.device != "cpu"
        self.inputs: Sequence[Path] = [model.folder / name for name in (*MODEL_FILES, *VERIFIER_FILES)]

    @property
    def fingerprint(self) -> str:
        return self.model.fingerprint

    def prepare(self, recordings: Sequence[str]) -> None:
        pass

    def transcript_of(self, recording: str | None) -> None:
        return None

    def find(self, blocks: Iterable[np.ndarray], search: Search) -> Findings:
        finders: dict[int, EventFinder] = defaultdict(lambda: EventFinder(self.settings.labels, search.rules))
        events: list[tuple[Event, int | None]] = []
        kept = []
        windows = split_windows(blocks, self.settings.windows)
        for scores in threaded_map(self.score_channels, windows, search.threads):
            kept += [np.max(scores, axis=0)] if search.keep_scores else []
            for channel, channel_scores in enumerate(scores):
                events += [(event, channel) for event in finders[channel].push(channel_scores)]
        events += [(event, channel) for channel, finder in finders.items() for event in finder.finish()]
        return Findings(events, scores=FrameScores(self.settings.labels, np.concatenate(kept)) if kept else None)

    def score(self, samples: np.ndarray, core: slice) -> np.ndarray:
        """Return the scores of the `core` frames of one mono window, as (frames, labels)."""
        return self.model.score(samples)[core]

    def score_channels(self, window: Window) -> list[np.ndarray]:
        """The core's scores for each channel. Copies are scored once, and digital silence not at all."""
        sources = originals(window.samples)
        frames = -(-window.samples.shape[1] // FRAME_SAMPLES)
        scores = {
            channel: np.zeros((frames, len(self.settings.labels)), np.float32)[window.core]
            if channel is None
            else self.score(window.samples[channel], window.core)
            for channel in set(sources)
        }
        return [scores[channel] for channel in sources]
