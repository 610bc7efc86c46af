"""The two bundled classifiers of the candidates method. Each scores uh, um and nonverbal in every frame."""

from functools import cache
from pathlib import Path

import numpy as np

from fillerdet.runtime.files import ASSETS
from fillerdet.runtime.onnx_sessions import bundled_graph

FOLDER = ASSETS / "candidates"
GAPS, WHISPER = "gaps", "whisper"
PROJECTION_FILE = "projection.npz"
REACH_FRAMES = 64
FRAMES_AT_ONCE = 15_000
# A short clip's mean is mostly what was said, not the voice, so it is only partly taken off.
MEAN_PRIOR_FRAMES = 100


@cache
def read_projection(folder: Path = FOLDER) -> dict[str, np.ndarray]:
    with np.load(folder / PROJECTION_FILE) as stored:
        return {name: stored[name].astype(np.float32) for name in stored}


def centred(heard: np.ndarray) -> np.ndarray:
    return heard - heard.sum(axis=0) / (len(heard) + MEAN_PRIOR_FRAMES)


def classifier_scores(name: str, *tracks: np.ndarray) -> np.ndarray:
    """Run a classifier on feature arrays of (frames, columns), concatenated. Returns (frames, 3)."""
    graph, pieces = bundled_graph(FOLDER / f"{name}.onnx"), []
    for first in range(0, len(tracks[0]), FRAMES_AT_ONCE):
        lead = min(first, REACH_FRAMES)
        rows = np.hstack([track[first - lead : first + FRAMES_AT_ONCE + REACH_FRAMES] for track in tracks], dtype="f")
        pieces.append(graph.run(None, {"features": rows[None]})[0][0, lead : lead + FRAMES_AT_ONCE])
    return np.concatenate(pieces)
