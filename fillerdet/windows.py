"""Overlapping windows anchored to the recording's start, so that block sizes change nothing."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fillerdet.clock import FRAME_SAMPLES


@dataclass(frozen=True)
class WindowSettings:
    history_frames: int = 200
    core_frames: int = 1000
    lookahead_frames: int = 31


class Window(NamedTuple):
    samples: np.ndarray
    core: slice  # The frames whose scores count. The cores tile the recording.


def split_windows(blocks: Iterable[np.ndarray], settings: WindowSettings) -> Iterator[Window]:
    """Cut blocks of (channels, samples), of any lengths, into windows."""
    pending: list[np.ndarray] = []
    held = history = 0

    def take() -> Window:
        nonlocal pending, held, history
        samples = pending[0] if len(pending) == 1 else np.concatenate(pending, axis=1)
        core = slice(history, history + settings.core_frames)
        history = min(settings.history_frames, core.stop)
        pending = [samples[:, (core.stop - history) * FRAME_SAMPLES :]]
        held = pending[0].shape[1]
        return Window(samples[:, : (core.stop + settings.lookahead_frames) * FRAME_SAMPLES], core)

    for block in blocks:
        pending.append(block)
        held += block.shape[1]
        while held >= (history + settings.core_frames + settings.lookahead_frames) * FRAME_SAMPLES:
            yield take()
    while held > history * FRAME_SAMPLES:
        yield take()
