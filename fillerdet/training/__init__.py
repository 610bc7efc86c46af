"""Training in PyTorch Lightning. `FillerModule` and `FillerDataModule` take any `Trainer`. See docs/training.md."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from fillerdet.training.common.settings import Augmentation, require_train_extra

if TYPE_CHECKING:
    from fillerdet.training.fillers.data.datamodule import FillerDataModule
    from fillerdet.training.fillers.module import FillerModule

__all__ = ["Augmentation", "FillerDataModule", "FillerModule"]

# Imported on first use, so that a dry run and hesitation training work without torch.
LAZY_NAMES = {"FillerDataModule": "fillers.data.datamodule", "FillerModule": "fillers.module"}


def __getattr__(name: str) -> Any:
    if name not in LAZY_NAMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    require_train_extra()
    return getattr(import_module(f"{__name__}.{LAZY_NAMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
