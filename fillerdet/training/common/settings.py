"""What a training run is asked to do."""

from dataclasses import dataclass, field
from pathlib import Path

RUN_FOLDER = "unfinished-run"


@dataclass(frozen=True)
class Augmentation:
    """The share of crops that is drawn or changed in each way, and the limits of those changes."""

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
    """`start` is the model to fine-tune, or with `retrain` only to begin from.

    `teacher` holds a larger model's features and scores, which count by `feature_weight` and `score_weight`.
    The learning rate is by default a high one from nothing, and a low one in fine-tuning.
    `encoder` is the pretrained model that gives a new language's tagger its word vectors and its teacher.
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
        """Checkpoint and decoded audio. It goes once the model is saved."""
        return self.output / RUN_FOLDER
