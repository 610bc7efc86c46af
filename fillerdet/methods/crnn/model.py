"""A saved model: a folder with ONNX graphs, weights to fine-tune from, and settings."""

import hashlib
import json
import os
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from functools import cache
from numbers import Real
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
import onnxruntime

from fillerdet.audio.log_mel import FeatureSettings, log_mel
from fillerdet.core.clock import FRAME_SAMPLES, HOP_SAMPLES, SAMPLE_RATE
from fillerdet.core.errors import FillerdetError
from fillerdet.core.labels import group_of
from fillerdet.methods.crnn.fusion import Fusion, stored_fusion
from fillerdet.methods.crnn.spans import SpanRule, stored_rule
from fillerdet.methods.crnn.windows import WindowSettings
from fillerdet.runtime.files import ASSETS, StrPath, read_bytes
from fillerdet.runtime.stored import GRAPH_FILE, SETTINGS_FILE, WEIGHTS_FILE, StoredFormat

MODEL_FORMAT = StoredFormat("model", 3)

MODEL_FILES = (GRAPH_FILE, WEIGHTS_FILE, SETTINGS_FILE)
# The fixed encoder, the head, and the head's weights to fine-tune from.
ENCODER_FILE, HEAD_FILE, HEAD_WEIGHTS_FILE = VERIFIER_FILES = "encoder.onnx", "verifier.onnx", "verifier.safetensors"
BUNDLED_MODEL = ASSETS / "model"

PROVIDERS = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}
STARTING = Lock()
CLOCK = {"sample_rate": SAMPLE_RATE, "hop_samples": HOP_SAMPLES, "frame_samples": FRAME_SAMPLES}


@dataclass(frozen=True)
class VerifierSettings:
    """The settings of the second stage.

    head: the architecture of its trainable part.
    proposal_score: the CRNN score over which a frame is verified.
    context_frames: the frames that it reads on each side of those.
    recipe: how its encoder was trained.
    """

    head: dict[str, Any]
    proposal_score: float
    context_frames: int
    fusion: Fusion
    recipe: dict[str, Any]


@dataclass(frozen=True)
class ModelSettings:
    labels: tuple[str, ...]
    architecture: dict[str, Any]
    features: FeatureSettings
    windows: WindowSettings
    rules: dict[str, SpanRule]
    # Hashes of its recordings, so that an evaluation can leave them out.
    trained_on: str = ""
    verifier: VerifierSettings | None = None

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
        verifier = stored.get("verifier")
        return ModelSettings(
            labels=tuple(stored["labels"]),
            architecture=stored["architecture"],
            features=FeatureSettings(**stored["features"]),
            windows=WindowSettings(**stored["windows"]),
            rules={group: stored_rule(rule) for group, rule in stored["rules"].items()},
            trained_on=str(stored.get("trained_on", "")),
            verifier=verifier and VerifierSettings(**verifier | {"fusion": stored_fusion(verifier["fusion"])}),
        )


class Model:
    """A loaded model: by default the bundled one. Threads may share it."""

    def __init__(self, folder: StrPath | None = None, device: str = "cpu") -> None:
        self.folder = BUNDLED_MODEL if folder is None else Path(folder)
        self.settings, self.device = read_settings(self.folder), device
        names = [GRAPH_FILE, *((ENCODER_FILE, HEAD_FILE) if self.settings.verifier else ())]
        self.graphs = {name: read_bytes(self.folder / name) for name in names}
        self.sessions: dict[str, onnxruntime.InferenceSession] = {}
        self.session(GRAPH_FILE)

    def __getstate__(self) -> dict[str, Any]:
        """Pickle the graphs too, so that another machine does not need the folder."""
        return vars(self) | {"sessions": {}}

    def session(self, name: str) -> onnxruntime.InferenceSession:
        """Return the session of a graph. It starts at first use, so the CRNN alone never waits for the verifier."""
        with STARTING:
            if name not in self.sessions:
                self.sessions[name] = self.new_session(name)
            return self.sessions[name]

    def load_verifier(self) -> list[onnxruntime.InferenceSession]:
        return [self.session(name) for name in (ENCODER_FILE, HEAD_FILE)]

    def new_session(self, name: str) -> onnxruntime.InferenceSession:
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
            session = onnxruntime.InferenceSession(self.graphs[name], options, [PROVIDERS[device]])
        except Exception as error:  # onnxruntime's errors have no narrower base.
            raise FillerdetError(f"{self.folder / name}: damaged") from error
        if PROVIDERS[device] not in session.get_providers():
            raise FillerdetError("onnxruntime could not start CUDA; check the driver, CUDA and cuDNN")
        return session

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(b"".join([*self.graphs.values(), self.settings.to_json().encode()])).hexdigest()

    def score(self, samples: np.ndarray) -> np.ndarray:
        """Return the CRNN's probability of each label, as (frames, labels), for one window of 16 kHz mono samples."""
        return self.score_features(log_mel(samples, self.settings.features))

    def score_features(self, features: np.ndarray) -> np.ndarray:
        return self.run(GRAPH_FILE, features)

    def verify(self, features: np.ndarray) -> np.ndarray:
        """Return the verifier's probability of uh and um, as (frames, 2), for log-mel features (hops, bands)."""
        return self.run(HEAD_FILE, self.run(ENCODER_FILE, features))

    def run(self, name: str, features: np.ndarray) -> np.ndarray:
        return self.session(name).run(None, {"features": features[None]})[0][0]


@cache
def bundled_model() -> Model:
    return Model()


def load_model(model: Model | StrPath | None) -> Model:
    if model is None:
        return bundled_model()
    if not isinstance(model, Model | str | os.PathLike):
        raise FillerdetError(f"the model is a folder or a Model, not {type(model).__name__}")
    return model if isinstance(model, Model) else Model(model)
