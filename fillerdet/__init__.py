"""Find "uh", "um" and other disfluencies in speech, count them, and cut them out."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from fillerdet.core.errors import FillerdetError
from fillerdet.core.events import Event
from fillerdet.core.version import __version__
from fillerdet.core.words import Transcript, Word
from fillerdet.results.detection import DamagedAudioError, Detection
from fillerdet.runtime.files import ASSETS
from fillerdet.runtime.telemetry import disable_telemetry

if TYPE_CHECKING:
    from fillerdet.cutting.cut import cut, edit
    from fillerdet.cutting.result import CutResult
    from fillerdet.detection.detector import detect
    from fillerdet.detection.live import LiveDetector
    from fillerdet.detection.transcribing import transcribe
    from fillerdet.evaluation.evaluate import evaluate
    from fillerdet.fluency.stats import stats
    from fillerdet.formats.loading import load
    from fillerdet.formats.output import export
    from fillerdet.labelling.folder import label
    from fillerdet.methods.crnn.model import Model
    from fillerdet.prosody.hesitation import hesitation
    from fillerdet.report.writing import write_report
    from fillerdet.review.opening import open_review
    from fillerdet.text.cleaning import clean
    from fillerdet.text.live import LiveCleaner
    from fillerdet.training.train import train

__all__ = [
    "SAMPLE",
    "CutResult",
    "DamagedAudioError",
    "Detection",
    "Event",
    "FillerdetError",
    "LiveCleaner",
    "LiveDetector",
    "Model",
    "Transcript",
    "Word",
    "__version__",
    "clean",
    "cut",
    "detect",
    "edit",
    "evaluate",
    "export",
    "hesitation",
    "label",
    "load",
    "open_review",
    "stats",
    "train",
    "transcribe",
    "write_report",
]

disable_telemetry()

SAMPLE = ASSETS / "synthesized-sample.opus"

# Imported on first use, so that `--help` and `export` do not wait for FFmpeg and onnxruntime.
LAZY_NAMES = {
    "CutResult": "cutting.result",
    "LiveCleaner": "text.live",
    "LiveDetector": "detection.live",
    "Model": "methods.crnn.model",
    "clean": "text.cleaning",
    "cut": "cutting.cut",
    "detect": "detection.detector",
    "edit": "cutting.cut",
    "evaluate": "evaluation.evaluate",
    "export": "formats.output",
    "hesitation": "prosody.hesitation",
    "label": "labelling.folder",
    "load": "formats.loading",
    "open_review": "review.opening",
    "stats": "fluency.stats",
    "train": "training.train",
    "transcribe": "detection.transcribing",
    "write_report": "report.writing",
}


def __getattr__(name: str) -> Any:
    if name not in LAZY_NAMES:
        raise AttributeError(f"module 'fillerdet' has no attribute {name!r}")
    return getattr(import_module(f"fillerdet.{LAZY_NAMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
