"""What a training run is asked to do."""

from dataclasses import dataclass
from pathlib import Path

RUN_FOLDER = "unfinished-run"


@dataclass(frozen=True)
class Plan:
    """`start` is the model to fine-tune, or with `retrain` only to begin from. `teacher` holds features to imitate."""

    output: Path
    start: Path | None
    max_minutes: float
    max_steps: int | None = None
    retrain: bool = False
    overwrite: bool = False
    background: Path | None = None
    teacher: Path | None = None
    seed: int = 0
    device: str = "auto"
    devices: int | None = None
    nodes: int = 1
    workers: int | None = None

    @property
    def run_folder(self) -> Path:
        """Checkpoint and decoded audio. It goes once the model is saved."""
        return self.output / RUN_FOLDER
