"""Find "uh", "um" and other disfluencies in speech, count them, and cut them out."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from fillerdet.core.errors import DamagedAudioError, FillerdetError
from fillerdet.core.events import Detection, Event
from fillerdet.core.files import ASSETS
from fillerdet.core.offline import disable_telemetry
from fillerdet.core.version import __version__
from fillerdet.core.words import Transcript, Word

if TYPE_CHECKING:
    from fillerdet.analysis.hesitation import hesitation
    from fillerdet.analysis.stats import stats
    from fillerdet.crnn.model import Model
    from fillerdet.detection.detector import detect
    from fillerdet.detection.live import LiveDetector
    from fillerdet.editing.cleaning import clean
    from fillerdet.editing.cut import cut
    from fillerdet.editing.result import CutResult
    from fillerdet.editing.transcribing import transcribe
    from fillerdet.evaluation.evaluate import evaluate
    from fillerdet.formats.loading import load
    from fillerdet.formats.output import export
    from fillerdet.labelling.folder import label
    from fillerdet.report.writing import write_report
    from fillerdet.review.opening import open_review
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
    "CutResult": "editing.result",
    "LiveCleaner": "text.live",
    "LiveDetector": "detection.live",
    "Model": "crnn.model",
    "clean": "editing.cleaning",
    "cut": "editing.cut",
    "detect": "detection.detector",
    "evaluate": "evaluation.evaluate",
    "export": "formats.output",
    "hesitation": "analysis.hesitation",
    "label": "labelling.folder",
    "load": "formats.loading",
    "open_review": "review.opening",
    "stats": "analysis.stats",
    "train": "training.train",
    "transcribe": "editing.transcribing",
    "write_report": "report.writing",
}


def __getattr__(name: str) -> Any:
    if name not in LAZY_NAMES:
        raise AttributeError(f"module 'fillerdet' has no attribute {name!r}")
    return getattr(import_module(f"fillerdet.{LAZY_NAMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
