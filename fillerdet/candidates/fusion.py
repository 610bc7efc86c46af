"""Weighing the CRNN, the gap classifier and the listener into one score for each frame."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from fillerdet.candidates.evidence import Evidence
from fillerdet.candidates.experts import FOLDER, GAPS, LISTENER, expert_scores
from fillerdet.candidates.gaps import word_tracks
from fillerdet.core.labels import FILLERS, NONVERBAL
from fillerdet.core.words import Word
from fillerdet.crnn.calibration import log_odds, probability
from fillerdet.crnn.spans import SpanRule, stored_rule

FUSION_FILE = "fusion.json"
CRNN = "crnn"
# By whether there are words, and a listener.
FUSIONS = {(True, True): "with listener", (True, False): "without listener", (False, True): "without words"}


def opinions(evidence: Evidence, words: Sequence[Word], labels: Sequence[str]) -> dict[str, np.ndarray]:
    """Each expert's scores, of which the first two columns are uh and um. `labels` are the CRNN's."""
    scores = {
        CRNN: evidence.crnn[:, [labels.index(label) for label in FILLERS]],
        GAPS: expert_scores(GAPS, evidence.sound, word_tracks(words, len(evidence.sound))),
    }
    return scores if evidence.listener is None else scores | {LISTENER: evidence.listener}


def filler_log_odds(scores: np.ndarray) -> np.ndarray:
    return log_odds(scores[:, :2].sum(axis=1))


@dataclass(frozen=True)
class Fusion:
    """A weighted sum of log odds: any expert can add a filler that the others missed, or veto one."""

    weights: Mapping[str, float]
    bias: float
    rule: SpanRule

    def scores(self, opinions: Mapping[str, np.ndarray], crnn: np.ndarray, labels: Sequence[str]) -> np.ndarray:
        """In the CRNN's columns. Classes of the user's own are left as the CRNN scored them."""
        filler = probability(
            sum(self.weights[name] * filler_log_odds(opinions[name]) for name in self.weights) + self.bias
        )
        # The gap classifier hears too coarsely to tell uh from um.
        hearing = sum(scores[:, :2] for name, scores in opinions.items() if name != GAPS) + np.float32(1e-9)
        fused = crnn.copy()
        fused[:, [labels.index(label) for label in FILLERS]] = hearing * (filler / hearing.sum(axis=1))[:, None]
        if NONVERBAL in labels:
            column = labels.index(NONVERBAL)
            heard = (crnn[:, column] + opinions[LISTENER][:, 2]) / 2 if LISTENER in opinions else crnn[:, column]
            fused[:, column] = np.minimum(heard, 1 - filler)
        return fused


@cache
def bundled_fusion(has_words: bool, has_listener: bool) -> Fusion:
    stored = json.loads((FOLDER / FUSION_FILE).read_bytes())[FUSIONS[has_words, has_listener]]
    return Fusion(stored["weights"], stored["bias"], stored_rule(stored["rule"]))
