"""Find "uh", "um" and other non-verbal sounds in speech."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fillerdet.core.errors import DamagedAudioError, FillerdetError
from fillerdet.core.events import Detection, Event

if TYPE_CHECKING:
    from fillerdet.crnn.model import Model
    from fillerdet.detection.detector import detect
    from fillerdet.detection.live import LiveDetector

__all__ = ["SAMPLE", "DamagedAudioError", "Detection", "Event", "FillerdetError", "LiveDetector", "Model", "detect"]
__version__ = "0.3.0"

SAMPLE = Path(__file__).parent / "assets" / "synthesized-sample.opus"

# Imported on first use, so that `--help` and `export` do not wait for FFmpeg and onnxruntime.
LAZY_NAMES = {"detect": "detection.detector", "LiveDetector": "detection.live", "Model": "crnn.model"}


def __getattr__(name: str) -> Any:
    if name not in LAZY_NAMES:
        raise AttributeError(f"module 'fillerdet' has no attribute {name!r}")
    return getattr(import_module(f"fillerdet.{LAZY_NAMES[name]}"), name)
