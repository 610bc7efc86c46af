"""The held-out recordings, in the same windows that detection uses."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.utils.data import IterableDataset

from fillerdet.audio.log_mel import log_mel
from fillerdet.core.errors import FillerdetError
from fillerdet.core.labels import FILLER_GROUP, group_of
from fillerdet.corpus.types import TRAIN, Corpus, Recording
from fillerdet.methods.crnn.model import ModelSettings
from fillerdet.methods.crnn.windows import split_windows
from fillerdet.training.fillers.data.crops import TrainingRecording

# Enough to choose weights and thresholds on. More would take time from training.
MOST_HELD_OUT_HOURS = 4


def held_out_sample(recordings: Sequence[Recording], labels: Sequence[str]) -> list[Recording]:
    """Return at most about four hours of the recordings, evenly spread, and starting with one that has events."""
    hours = sum(recording.duration for recording in recordings) / 3600
    ordered = sorted(recordings, key=lambda recording: not any(span.label in labels for span in recording.spans))
    return ordered[:: math.ceil(hours / MOST_HELD_OUT_HOURS) or 1]


def event_count(recordings: Iterable[Recording], group: str) -> int:
    return sum(group_of(span.label) == group for recording in recordings for span in recording.spans)


def validation_group(corpus: Corpus, labels: Sequence[str], held_out: Sequence[Recording]) -> str:
    """Return the label group that validation scores: fillers, or else the one with the most held-out events.

    It also checks that the corpus has enough events to train a model of `labels` on.
    """
    groups = list(dict.fromkeys(group_of(label) for label in corpus.labels if label in labels))
    if not groups:
        raise FillerdetError(f"{corpus.folder}: no label names a class; see --map, --classes and --tier")
    for group in groups:
        if not event_count(corpus.in_split(TRAIN), group):
            raise FillerdetError(f"{corpus.folder}: no recording that trains has a {group} event")
    counts = {group: event_count(held_out, group) for group in groups}
    if not any(counts.values()):
        raise FillerdetError(
            f"{corpus.folder}: no held-out recording has an event; training needs at least two recordings with events"
        )
    return FILLER_GROUP if counts.get(FILLER_GROUP) else max(groups, key=counts.__getitem__)


class HeldOutWindow(NamedTuple):
    """One validation batch.

    recording: the index of its recording.
    features: log-mel features, as (hops, bands).
    core: the first and the past-the-end frame that are scored. The others are context.
    targets: the bit mask of each frame of the core.
    """

    recording: int
    features: Tensor
    core: tuple[int, int]
    targets: Tensor


class HeldOutWindows(IterableDataset[HeldOutWindow]):
    def __init__(self, recordings: Sequence[TrainingRecording], settings: ModelSettings) -> None:
        self.recordings, self.settings = recordings, settings

    def __iter__(self) -> Iterator[HeldOutWindow]:
        core_frames = self.settings.windows.core_frames
        for index, recording in enumerate(self.recordings):
            for number, (samples, core) in enumerate(split_windows(recording.clip.blocks(), self.settings.windows)):
                features = torch.from_numpy(log_mel(samples[0], self.settings.features))
                targets = torch.from_numpy(recording.targets[number * core_frames :][:core_frames])
                yield HeldOutWindow(index, features, (core.start, core.stop), targets)
