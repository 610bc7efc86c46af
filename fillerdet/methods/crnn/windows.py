"""Splitting audio into overlapping windows. They are anchored to its start, so that block sizes change nothing."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fillerdet.core.clock import FRAME_SAMPLES


@dataclass(frozen=True)
class WindowSettings:
    history_frames: int = 200
    core_frames: int = 3000
    lookahead_frames: int = 31


class Window(NamedTuple):
    samples: np.ndarray
    core: slice  # The frames whose scores count. The cores tile the recording.


class WindowSplitter:
    """Cuts blocks of (channels, samples), of any lengths, into windows."""

    def __init__(self, settings: WindowSettings) -> None:
        self.settings = settings
        self.pending: list[np.ndarray] = []
        self.held = self.history = 0

    def push(self, block: np.ndarray) -> Iterator[Window]:
        self.pending.append(block)
        self.held += block.shape[1]
        while self.held >= (self.history + self.settings.core_frames + self.settings.lookahead_frames) * FRAME_SAMPLES:
            yield self.take()

    def finish(self) -> Iterator[Window]:
        while self.held > self.history * FRAME_SAMPLES:
            yield self.take()

    def take(self) -> Window:
        samples = self.pending[0] if len(self.pending) == 1 else np.concatenate(self.pending, axis=1)
        core = slice(self.history, self.history + self.settings.core_frames)
        self.history = min(self.settings.history_frames, core.stop)
        self.pending = [samples[:, (core.stop - self.history) * FRAME_SAMPLES :]]
        self.held = self.pending[0].shape[1]
        return Window(samples[:, : (core.stop + self.settings.lookahead_frames) * FRAME_SAMPLES], core)


def split_windows(blocks: Iterable[np.ndarray], settings: WindowSettings) -> Iterator[Window]:
    splitter = WindowSplitter(settings)
    for block in blocks:
        yield from splitter.push(block)
    yield from splitter.finish()
