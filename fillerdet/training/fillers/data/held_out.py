"""Held-out recordings in the windows that detection uses."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from torch.utils.data import IterableDataset

from fillerdet.audio.log_mel import log_mel
from fillerdet.methods.crnn.model import ModelSettings
from fillerdet.methods.crnn.windows import split_windows
from fillerdet.training.fillers.data.crops import TrainingRecording


class HeldOutWindow(NamedTuple):
    recording: int
    features: np.ndarray
    core: tuple[int, int]
    targets: np.ndarray


class HeldOutWindows(IterableDataset[HeldOutWindow]):
    def __init__(self, recordings: Sequence[TrainingRecording], settings: ModelSettings) -> None:
        self.recordings, self.settings = recordings, settings

    def __iter__(self) -> Iterator[HeldOutWindow]:
        core_frames = self.settings.windows.core_frames
        for index, recording in enumerate(self.recordings):
            for number, (samples, core) in enumerate(split_windows(recording.clip.blocks(), self.settings.windows)):
                targets = recording.targets[number * core_frames :][:core_frames]
                yield HeldOutWindow(
                    index, log_mel(samples[0], self.settings.features), (core.start, core.stop), targets
                )
