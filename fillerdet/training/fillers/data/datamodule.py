"""A labelled corpus as a Lightning data module."""

import gc
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch
from pytorch_lightning import LightningDataModule
from torch.utils.data import DataLoader

from fillerdet.core.clock import FRAME_SAMPLES
from fillerdet.core.errors import FillerdetError
from fillerdet.corpus.layouts import BACKGROUND_FOLDER
from fillerdet.corpus.reader import listed, open_corpus
from fillerdet.corpus.split import with_splits
from fillerdet.corpus.types import DEV, TRAIN, Corpus
from fillerdet.methods.crnn.model import ModelSettings
from fillerdet.runtime.files import StrPath
from fillerdet.runtime.progress import OnProgress, ignore
from fillerdet.training.common.settings import Augmentation, TrainingSettings
from fillerdet.training.fillers.augmentation.background import BACKGROUND_KINDS, Backgrounds, background_files
from fillerdet.training.fillers.data.cache import cached_clips, check_space
from fillerdet.training.fillers.data.crops import CropEpochs, Crops, TrainingRecording
from fillerdet.training.fillers.data.held_out import HeldOutWindows, held_out_sample, validation_group
from fillerdet.training.fillers.data.teacher import Teacher
from fillerdet.training.fillers.module import FillerModule
from fillerdet.training.fillers.saving import new_settings, with_labels
from fillerdet.training.fillers.targets import frame_targets

# By default an epoch has so many times as much audio as is held out, so that validation takes little of the time.
EPOCH_TO_HELD_OUT, FEWEST_EPOCH_STEPS = 3, 40


class FillerDataModule(LightningDataModule):
    """Augmented training crops and held-out windows of a corpus, in any layout that `fillerdet train` reads.

    A training batch is `(signal, targets, teacher)`: log-mel features (batch, hops, 64), a bit mask of the allowed
    classes (batch, frames), and a teacher's rows, which are zero without one. A hop is 10 ms and a frame 20 ms.

    corpus: a folder or a manifest. Without a `dev` split, about 15% of its events are held out.
    mapping, classes, tiers: what spellings mean, classes of your own, and the tiers to read.
    batch_size, num_workers: as for a `DataLoader`. Augmentation is slow, so workers help.
    steps_per_epoch: the steps between validations. By default at least 40, and more if much is held out.
    background: a folder with `noise`, `music` and `rooms` to mix in. By default CORPUS/background.
    teacher: a folder with a larger model's scores and features, to distil from.
    cache: a folder for the decoded audio, which takes 230 MB an hour. By default a temporary one.
    """

    def __init__(
        self,
        corpus: StrPath | Corpus,
        *,
        mapping: Mapping[str, str] | None = None,
        classes: str | Iterable[str] = (),
        tiers: str | Iterable[str] = (),
        batch_size: int = TrainingSettings.batch_size,
        num_workers: int = 0,
        steps_per_epoch: int | None = None,
        augmentation: Augmentation | None = None,
        background: StrPath | None = None,
        teacher: StrPath | None = None,
        cache: StrPath | None = None,
        on_progress: OnProgress = ignore,
    ) -> None:
        super().__init__()
        self.source, self.mapping, self.classes, self.tiers = corpus, mapping, listed(classes), tiers
        self.batch_size, self.num_workers, self.steps_per_epoch = batch_size, num_workers, steps_per_epoch
        self.augmentation, self.background, self.teacher = augmentation or Augmentation(), background, teacher
        self.on_progress, self.cache = on_progress, cache

    @cached_property
    def scratch(self) -> TemporaryDirectory[str]:
        """The default cache. It is deleted together with this object."""
        return TemporaryDirectory(prefix="fillerdet-")

    def setup(self, stage: str | None = None) -> None:
        """Read and decode the corpus. A `FillerModule` in the same `Trainer` gains the classes that it lacks."""
        module = self.trainer.lightning_module if self.trainer else None
        if not isinstance(module, FillerModule):
            self.read(())
            return self.load(with_labels(new_settings(), self.corpus.labels))
        self.read(module.settings.labels)
        # This hook runs before those of callbacks, some of which copy the module, so the module is completed here.
        module.add_labels(self.corpus.labels)
        self.load(module.settings)
        module.prepare_losses(self.crops)

    def read(self, known_labels: Sequence[str]) -> None:
        if isinstance(self.source, Corpus):  # `fillerdet train` has read and split it for its summary.
            self.corpus = self.source
        else:
            classes = (*self.classes, *known_labels)
            self.corpus = with_splits(open_corpus(self.source, self.mapping, classes, self.tiers))

    def load(self, settings: ModelSettings) -> None:
        """Decode the audio, and make the targets for a model with these settings."""
        corpus, labels, folder = self.corpus, settings.labels, Path(self.cache or self.scratch.name)
        held_out = held_out_sample(corpus.in_split(DEV), corpus.labels)
        self.group = validation_group(corpus, labels, held_out)
        sounds = background_files(Path(self.background or corpus.folder / BACKGROUND_FOLDER))
        if self.background and not any(sounds):
            raise FillerdetError(f"{self.background}: has no audio in folders named {', '.join(BACKGROUND_KINDS)}")
        names = [recording.path.stem for recording in corpus.in_split(TRAIN)]
        teacher = Teacher(Path(self.teacher) if self.teacher else None, names, len(labels))
        check_space(used := [*held_out, *corpus.in_split(TRAIN)], folder)
        clips = cached_clips([recording.path for recording in used], folder, self.on_progress)
        unmarked = [label for label in labels if label not in corpus.labels]
        recordings = [
            TrainingRecording(own, clip, frame_targets(own.spans, -(-clip.samples // FRAME_SAMPLES), labels, unmarked))
            for own, clip in zip(used, clips, strict=True)
        ]
        backgrounds = Backgrounds(*(cached_clips(paths, folder, self.on_progress) for paths in sounds))
        self.held_out = HeldOutWindows(recordings[: len(held_out)], settings)
        self.crops = Crops(
            recordings[len(held_out) :], labels, settings.features, backgrounds, teacher, self.augmentation
        )

    def train_dataloader(self) -> DataLoader[Any]:
        step, rank, processes = 0, 0, 1
        if trainer := self.trainer:
            step, rank, processes = trainer.global_step, trainer.global_rank, trainer.world_size
        # A resumed run must not see its first crops again, nor one process the crops of another.
        self.crops.seed = (torch.initial_seed(), step, rank)
        held_out_seconds = sum(recording.labelled.duration for recording in self.held_out.recordings)
        balanced_steps = EPOCH_TO_HELD_OUT * held_out_seconds / (self.batch_size * self.augmentation.crop_seconds)
        steps = self.steps_per_epoch or max(FEWEST_EPOCH_STEPS, round(balanced_steps))
        # A forked worker that collected a discarded PyAV resampler would wait forever for its threads.
        gc.collect()
        epochs = CropEpochs(self.crops, steps * self.batch_size * processes)
        return DataLoader(
            epochs, self.batch_size, num_workers=self.num_workers, persistent_workers=self.num_workers > 0
        )

    def val_dataloader(self) -> DataLoader[Any]:
        return DataLoader(self.held_out, batch_size=None)
