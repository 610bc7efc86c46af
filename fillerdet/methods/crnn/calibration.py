"""Calibration: converting an event's mean score to the probability that it is correct."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

# Keeps one classifier's certainty from outweighing all other evidence.
SCORE_MARGIN = 0.002
# Below this length, a high score is more and more often the end of a word.
FULL_LENGTH_SECONDS = 0.24


def log_odds(score: ArrayLike) -> np.ndarray:
    inside = np.clip(score, 0, 1)
    return np.log((inside + SCORE_MARGIN) / (1 - inside + SCORE_MARGIN))


def probability(odds: ArrayLike) -> np.ndarray:
    """Convert log odds to a probability."""
    return (1 + np.tanh(np.divide(odds, 2))) / 2


def cues(mean_score: float, seconds: float) -> np.ndarray:
    return np.array([1, log_odds(mean_score), min(0, np.log(seconds / FULL_LENGTH_SECONDS))])


class Calibration(NamedTuple):
    """The weights of a logistic regression on `cues`."""

    bias: float = 0
    score: float = 1
    length: float = 0

    def confidence(self, mean_score: float, seconds: float) -> float:
        return float(probability(cues(mean_score, seconds) @ self))


def fitted_weights(rows: np.ndarray, right: np.ndarray, prior: ArrayLike, pull: float = 1) -> np.ndarray:
    """Fit a logistic regression by Newton's method. `pull` is the strength of an L2 penalty toward `prior`."""
    weights = np.zeros(rows.shape[1])
    for _ in range(30):
        chances = probability(rows @ weights)
        curvature = (rows.T * chances * (1 - chances)) @ rows + pull * np.eye(len(weights))
        weights += np.linalg.solve(curvature, rows.T @ (right - chances) - pull * (weights - np.asarray(prior)))
    return weights
