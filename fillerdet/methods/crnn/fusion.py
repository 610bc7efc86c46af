"""Fusing several classifiers' scores into one score for each frame."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fillerdet.core.labels import FILLERS, NONVERBAL
from fillerdet.methods.crnn.calibration import log_odds, probability
from fillerdet.methods.crnn.spans import SpanRule, stored_rule

CRNN, VERIFIER = "crnn", "verifier"


def filler_columns(labels: Sequence[str]) -> list[int]:
    return [labels.index(label) for label in FILLERS]


def filler_log_odds(scores: np.ndarray) -> np.ndarray:
    return log_odds(scores[:, :2].sum(axis=1))


@dataclass(frozen=True)
class Fusion:
    """A weighted sum of log odds: any classifier can add a filler that the others missed, or veto one."""

    weights: Mapping[str, float]
    bias: float
    rule: SpanRule

    def scores(
        self, opinions: Mapping[str, np.ndarray], crnn: np.ndarray, labels: Sequence[str], coarse: Collection[str] = ()
    ) -> np.ndarray:
        """Return the fused scores in the CRNN's columns. Classes of the user's own are left as it scored them.

        `opinions` has each classifier's scores of uh, um and perhaps nonverbal, as (frames, 2 or 3). Those named in
        `coarse` only say whether there is a filler.
        """
        filler = probability(
            sum(self.weights[name] * filler_log_odds(opinions[name]) for name in self.weights) + self.bias
        )
        fine = [scores for name, scores in opinions.items() if name not in coarse]
        kinds = sum(scores[:, :2] for scores in fine) + np.float32(1e-9)
        fused = crnn.copy()
        fused[:, filler_columns(labels)] = kinds * (filler / kinds.sum(axis=1))[:, None]
        if NONVERBAL in labels:
            column = labels.index(NONVERBAL)
            heard = np.mean([crnn[:, column], *(scores[:, 2] for scores in fine if scores.shape[1] > 2)], axis=0)
            fused[:, column] = np.minimum(heard, 1 - filler)
        return fused


def stored_fusion(stored: Mapping[str, Any]) -> Fusion:
    weights = {name: float(weight) for name, weight in stored["weights"].items()}
    return Fusion(weights, float(stored["bias"]), stored_rule(stored["rule"]))
