"""Find "uh", "um" and other non-verbal sounds in speech."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fillerdet.detection import Detection, Event
from fillerdet.errors import DamagedAudioError, FillerdetError

if TYPE_CHECKING:
    from fillerdet.detector import detect
    from fillerdet.live import LiveDetector
    from fillerdet.model import Model

__all__ = ["SAMPLE", "DamagedAudioError", "Detection", "Event", "FillerdetError", "LiveDetector", "Model", "detect"]
__version__ = "0.3.0"

SAMPLE = Path(__file__).parent / "assets" / "synthesized-sample.opus"

# Imported on first use, so that `--help` and `export` do not wait for FFmpeg and onnxruntime.
LAZY_NAMES = {"detect": "detector", "LiveDetector": "live", "Model": "model"}


def __getattr__(name: str) -> Any:
    if name not in LAZY_NAMES:
        raise AttributeError(f"module 'fillerdet' has no attribute {name!r}")
    return getattr(import_module(f"fillerdet.{LAZY_NAMES[name]}"), name)
