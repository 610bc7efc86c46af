"""A saved model: a folder with an ONNX graph, weights to fine-tune from, and settings."""

import hashlib
import json
import os
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from fillerdet.core.clock import FRAME_SAMPLES, HOP_SAMPLES, SAMPLE_RATE
from fillerdet.core.errors import FillerdetError
from fillerdet.core.files import ASSETS
from fillerdet.core.labels import group_of
from fillerdet.crnn.features import FeatureSettings, log_mel
from fillerdet.crnn.spans import SpanRule, stored_rule
from fillerdet.crnn.windows import WindowSettings

FORMAT_NAME, FORMAT_VERSION = "fillerdet-model", 2
GRAPH_FILE, WEIGHTS_FILE, SETTINGS_FILE = "model.onnx", "weights.safetensors", "model.json"
MODEL_FILES = (GRAPH_FILE, WEIGHTS_FILE, SETTINGS_FILE)
BUNDLED_MODEL = ASSETS / "model"

PROVIDERS = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}
CLOCK = {"sample_rate": SAMPLE_RATE, "hop_samples": HOP_SAMPLES, "frame_samples": FRAME_SAMPLES}


@dataclass(frozen=True)
class ModelSettings:
    labels: tuple[str, ...]
    architecture: dict[str, Any]
    features: FeatureSettings
    windows: WindowSettings
    rules: dict[str, SpanRule]

    def rules_for(self, labels: Iterable[str], threshold: float | None) -> dict[str, SpanRule]:
        rules = {group: self.rules[group] for group in map(group_of, labels)}
        if threshold is None:
            return rules
        if not 0 <= threshold <= 1:
            raise FillerdetError(f"the threshold must be between 0 and 1, not {threshold}")
        return {group: replace(rule, threshold=threshold) for group, rule in rules.items()}

    def to_json(self) -> str:
        header = {"format": FORMAT_NAME, "version": FORMAT_VERSION, "clock": CLOCK}
        return json.dumps(header | asdict(self), indent=2) + "\n"


def read_settings(folder: Path) -> ModelSettings:
    path = folder / SETTINGS_FILE
    if not path.is_file():
        raise FillerdetError(f"{folder}: not a model folder, as it holds no {SETTINGS_FILE}")
    try:
        stored = json.loads(path.read_bytes())
        if stored["version"] > FORMAT_VERSION or stored["clock"] != CLOCK:
            raise FillerdetError(f"{folder}: this model needs a newer fillerdet")
        return ModelSettings(
            labels=tuple(stored["labels"]),
            architecture=stored["architecture"],
            features=FeatureSettings(**stored["features"]),
            windows=WindowSettings(**stored["windows"]),
            rules={group: stored_rule(rule) for group, rule in stored["rules"].items()},
        )
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise FillerdetError(f"{path}: not a fillerdet model's settings ({error!r})") from error


class Model:
    """A loaded model: by default the bundled one. Threads may share it."""

    def __init__(self, folder: str | os.PathLike[str] | None = None, device: str = "cpu") -> None:
        folder = BUNDLED_MODEL if folder is None else Path(folder)
        self.settings = read_settings(folder)
        if device not in PROVIDERS:
            raise FillerdetError(f"the device is cpu or cuda, not {device}")
        if PROVIDERS[device] not in onnxruntime.get_available_providers():
            raise FillerdetError("this onnxruntime has no CUDA; uninstall it, and install onnxruntime-gpu")
        options = onnxruntime.SessionOptions()
        # Whole windows run side by side, which keeps cores busier than splitting one.
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # It holds a second set of buffers, and saves no time.
        try:
            self.graph = (folder / GRAPH_FILE).read_bytes()
            self.session = onnxruntime.InferenceSession(self.graph, options, [PROVIDERS[device]])
        except Exception as error:  # onnxruntime's errors have no narrower base.
            raise FillerdetError(f"{folder / GRAPH_FILE}: missing or damaged") from error
        if PROVIDERS[device] not in self.session.get_providers():
            raise FillerdetError("onnxruntime could not start CUDA; check the driver, CUDA and cuDNN")

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(self.graph + self.settings.to_json().encode()).hexdigest()

    def score(self, samples: np.ndarray) -> np.ndarray:
        """Each label's probability in each frame of one mono window, as (frames, labels)."""
        features = log_mel(samples, self.settings.features)
        return self.session.run(None, {"features": features[None]})[0][0]


@cache
def bundled_model() -> Model:
    return Model()


def load_model(model: Model | str | os.PathLike[str] | None) -> Model:
    if model is None:
        return bundled_model()
    return model if isinstance(model, Model) else Model(model)
