"""The settings of a training run."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from fillerdet.runtime.extras import require_extra

RUN_FOLDER = "unfinished-run"


@dataclass(frozen=True)
class Augmentation:
    """How training crops are drawn and augmented. Each value is a probability per crop, unless its name has a unit.

    without_speech: the crop is only noise or music.
    at_an_event, at_a_lookalike: it is placed over a labelled event, or over a hard negative.
    set_apart: a filler or a few syllables are surrounded with silence.
    softened: fillers and some words are made quieter.
    retimed: fillers and vowels are stretched or shortened, and the pauses around them are removed.
    with_other_vowels: the formants of fillers and of some vowels are shifted.
    with_another_talker: a second voice is mixed in, `talker_decibels` under the first.
    shortest_event_frames: retiming shortens no event below so many frames of 20 ms.
    """

    without_speech: float = 0.04
    at_an_event: float = 0.3
    at_a_lookalike: float = 0.2
    set_apart: float = 0.15
    softened: float = 0.3
    retimed: float = 0.5
    with_other_vowels: float = 0.15
    with_another_talker: float = 0.12
    talker_decibels: tuple[float, float] = (14, 30)
    shortest_event_frames: int = 7
    crop_seconds: float = 5


@dataclass(frozen=True)
class TrainingSettings:
    """The options of one `train` run.

    start: the folder of the model to fine-tune, or None to train from random weights.
    retrain: use `start` only as the first weights, without the safeguards of fine-tuning.
    teacher: a folder with a larger model's features and scores. `feature_weight` and `score_weight` scale their losses.
    learning_rate: the peak rate. By default it is high from random weights, and low in fine-tuning.
    encoder: the pretrained model that gives a new language's tagger its word vectors and its teacher.
    """

    output: Path
    start: Path | None
    max_minutes: float
    max_steps: int | None = None
    retrain: bool = False
    overwrite: bool = False
    background: Path | None = None
    teacher: Path | None = None
    feature_weight: float = 8.0
    score_weight: float = 1.0
    learning_rate: float | None = None
    batch_size: int = 24
    augmentation: Augmentation = field(default_factory=Augmentation)
    seed: int = 0
    device: str = "auto"
    devices: int | None = None
    nodes: int = 1
    workers: int | None = None
    encoder: str | None = None

    @property
    def run_folder(self) -> Path:
        """The folder for checkpoints and decoded audio. It is deleted once the model is saved."""
        return self.output / RUN_FOLDER


def require_train_extra() -> None:
    modules = "torch pytorch_lightning torchmetrics librosa soundfile scipy safetensors onnx matplotlib"
    require_extra("train", *modules.split())


def is_first_process() -> bool:
    """Return whether this is the first process of a run. Lightning starts the program again for each further device."""
    return all(os.environ.get(name, "0") == "0" for name in ("LOCAL_RANK", "NODE_RANK"))
