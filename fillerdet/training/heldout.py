"""Held-out recordings in the windows that detection uses."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from torch.utils.data import IterableDataset

from fillerdet.clock import SAMPLE_RATE
from fillerdet.features import log_mel
from fillerdet.model import ModelSettings
from fillerdet.training.crops import Take
from fillerdet.windows import split_windows

READ_SAMPLES = 60 * SAMPLE_RATE


class HeldOutWindow(NamedTuple):
    take: int
    features: np.ndarray
    core: tuple[int, int]
    targets: np.ndarray


class HeldOutWindows(IterableDataset[HeldOutWindow]):
    def __init__(self, takes: Sequence[Take], settings: ModelSettings) -> None:
        self.takes, self.settings = takes, settings

    def __iter__(self) -> Iterator[HeldOutWindow]:
        core_frames = self.settings.windows.core_frames
        for index, take in enumerate(self.takes):
            blocks = (take.clip.read(at, READ_SAMPLES)[None] for at in range(0, take.clip.samples, READ_SAMPLES))
            for number, (samples, core) in enumerate(split_windows(blocks, self.settings.windows)):
                targets = take.targets[number * core_frames :][:core_frames]
                yield HeldOutWindow(
                    index, log_mel(samples[0], self.settings.features), (core.start, core.stop), targets
                )
