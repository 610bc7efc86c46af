"""The simplest method of detection: the CRNN alone, on each channel."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from fillerdet.audio.channels import originals
from fillerdet.core.clock import FRAME_SAMPLES
from fillerdet.core.events import Event, Origin
from fillerdet.methods.base import Findings, Search
from fillerdet.methods.crnn.model import MODEL_FILES, VERIFIER_FILES, Model
from fillerdet.methods.crnn.spans import EventFinder
from fillerdet.methods.crnn.windows import Window, split_windows
from fillerdet.results.scores import FrameScores
from fillerdet.runtime.parallel import threaded_map


class CrnnMethod:
    has_words = False
    recogniser: str | None = None

    def __init__(self, model: Model) -> None:
        self.model, self.settings = model, model.settings
        self.needs_one_process = model.device != "cpu"
        self.inputs: Sequence[Path] = [model.folder / name for name in (*MODEL_FILES, *VERIFIER_FILES)]

    @property
    def fingerprint(self) -> str:
        return self.model.fingerprint

    def prepare(self, *_: object) -> None:
        pass

    def transcript_of(self, recording: str | None) -> None:
        return None

    def find(self, blocks: Iterable[np.ndarray], search: Search) -> Findings:
        finders: dict[int, EventFinder] = defaultdict(lambda: EventFinder(self.settings.labels, search.rules))
        found: dict[int, list[Event]] = defaultdict(list)
        kept = []
        windows = split_windows(blocks, self.settings.windows)
        for scores in threaded_map(self.score_channels, windows, search.threads):
            kept += [np.max(scores, axis=0)] if search.keep_scores else []
            for channel, channel_scores in enumerate(scores):
                found[channel] += finders[channel].push(channel_scores)
        events = [
            replace(event, origin=Origin(channel))
            for channel, finder in finders.items()
            for event in found[channel] + finder.finish()
        ]
        return Findings(events, scores=FrameScores(self.settings.labels, np.concatenate(kept)) if kept else None)

    def score(self, samples: np.ndarray, core: slice) -> np.ndarray:
        """Return the scores of the `core` frames of one mono window, as (frames, labels)."""
        return self.model.score(samples)[core]

    def score_channels(self, window: Window) -> list[np.ndarray]:
        """Return the core's scores for each channel.

        Copied channels are scored once, and digital silence not at all.
        """
        sources = originals(window.samples)
        frames = -(-window.samples.shape[1] // FRAME_SAMPLES)
        scores = {
            channel: np.zeros((frames, len(self.settings.labels)), np.float32)[window.core]
            if channel is None
            else self.score(window.samples[channel], window.core)
            for channel in set(sources)
        }
        return [scores[channel] for channel in sources]
