"""A saved model: a folder with an ONNX graph, weights to fine-tune from, and settings."""

import hashlib
import json
import os
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from functools import cache
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from fillerdet.core.clock import FRAME_SAMPLES, HOP_SAMPLES, SAMPLE_RATE
from fillerdet.core.errors import FillerdetError
from fillerdet.core.files import ASSETS, StrPath, read_bytes
from fillerdet.core.labels import group_of
from fillerdet.core.stored import GRAPH_FILE, SETTINGS_FILE, WEIGHTS_FILE, StoredFormat
from fillerdet.crnn.features import FeatureSettings, log_mel
from fillerdet.crnn.spans import SpanRule, stored_rule
from fillerdet.crnn.windows import WindowSettings

MODEL_FORMAT = StoredFormat("model", 2)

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
    # Hashes of its recordings, so that an evaluation can leave them out.
    trained_on: str = ""

    def rules_for(self, labels: Iterable[str], threshold: float | None) -> dict[str, SpanRule]:
        rules = {group: self.rules[group] for group in map(group_of, labels) if group in self.rules}
        if threshold is None:
            return rules
        if not (isinstance(threshold, Real) and 0 <= threshold <= 1):
            raise FillerdetError(f"the threshold must be between 0 and 1, not {threshold}")
        return {group: replace(rule, threshold=threshold) for group, rule in rules.items()}

    def to_json(self) -> str:
        return json.dumps(MODEL_FORMAT.header | {"clock": CLOCK} | asdict(self), indent=2) + "\n"


def read_settings(folder: Path) -> ModelSettings:
    path = folder / SETTINGS_FILE
    if not path.is_file():
        raise FillerdetError(f"{folder}: not a model folder, as it holds no {SETTINGS_FILE}")
    with MODEL_FORMAT.reading(path) as stored:
        if stored["clock"] != CLOCK:
            raise FillerdetError(f"{folder}: this model needs a newer fillerdet")
        return ModelSettings(
            labels=tuple(stored["labels"]),
            architecture=stored["architecture"],
            features=FeatureSettings(**stored["features"]),
            windows=WindowSettings(**stored["windows"]),
            rules={group: stored_rule(rule) for group, rule in stored["rules"].items()},
            trained_on=str(stored.get("trained_on", "")),
        )


class Model:
    """A loaded model: by default the bundled one. Threads may share it."""

    def __init__(self, folder: StrPath | None = None, device: str = "cpu") -> None:
        self.folder = BUNDLED_MODEL if folder is None else Path(folder)
        self.settings, self.device = read_settings(self.folder), device
        self.graph = read_bytes(self.folder / GRAPH_FILE)
        self.session = self.new_session()

    def __getstate__(self) -> dict[str, Any]:
        """The graph travels too, so another machine does not need the folder."""
        return {name: value for name, value in vars(self).items() if name != "session"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.session = self.new_session()

    def new_session(self) -> onnxruntime.InferenceSession:
        device = self.device
        if device not in PROVIDERS:
            raise FillerdetError(f"the device is cpu or cuda, not {device}")
        if PROVIDERS[device] not in onnxruntime.get_available_providers():
            raise FillerdetError("this onnxruntime has no CUDA; uninstall it, and install onnxruntime-gpu")
        options = onnxruntime.SessionOptions()
        # Whole windows run side by side, which keeps cores busier than splitting one.
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # It holds a second set of buffers, and saves no time.
        try:
            session = onnxruntime.InferenceSession(self.graph, options, [PROVIDERS[device]])
        except Exception as error:  # onnxruntime's errors have no narrower base.
            raise FillerdetError(f"{self.folder / GRAPH_FILE}: damaged") from error
        if PROVIDERS[device] not in session.get_providers():
            raise FillerdetError("onnxruntime could not start CUDA; check the driver, CUDA and cuDNN")
        return session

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


def load_model(model: Model | StrPath | None) -> Model:
    if model is None:
        return bundled_model()
    if not isinstance(model, Model | str | os.PathLike):
        raise FillerdetError(f"the model is a folder or a Model, not {type(model).__name__}")
    return model if isinstance(model, Model) else Model(model)
