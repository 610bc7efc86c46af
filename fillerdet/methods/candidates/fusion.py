"""Fusing the classifiers of the candidates method, with the bundled weights for each combination."""

import json
from collections.abc import Sequence
from functools import cache

import numpy as np

from fillerdet.core.words import Word
from fillerdet.methods.candidates.classifiers import FOLDER, GAPS, WHISPER, classifier_scores
from fillerdet.methods.candidates.evidence import Evidence
from fillerdet.methods.candidates.gaps import word_features
from fillerdet.methods.crnn.fusion import CRNN, VERIFIER, Fusion, filler_columns, stored_fusion

FUSION_FILE = "fusion.json"
# The key in FUSION_FILE, by whether there are words and by which encoder runs.
FUSIONS = {
    (True, WHISPER): "with whisper",
    (True, VERIFIER): "with verifier",
    (True, None): "without whisper",
    (False, WHISPER): "without words",
}
# The keys of those that were fitted to the default recogniser's words, by which encoder runs.
RECOGNISED_FUSIONS = {WHISPER: "recognised, with whisper", VERIFIER: "recognised, with verifier"}


def opinions(evidence: Evidence, words: Sequence[Word], labels: Sequence[str]) -> dict[str, np.ndarray]:
    """Return each classifier's scores by name. The first two columns are uh and um. `labels` are the CRNN's."""
    scores = {
        CRNN: evidence.crnn[:, filler_columns(labels)],
        GAPS: classifier_scores(GAPS, evidence.sound, word_features(words, len(evidence.sound))),
        WHISPER: evidence.whisper,
        VERIFIER: evidence.verifier,
    }
    return {name: rows for name, rows in scores.items() if rows is not None}


def fused_scores(
    fusion: Fusion, opinions: dict[str, np.ndarray], evidence: Evidence, labels: Sequence[str]
) -> np.ndarray:
    return fusion.scores(opinions, evidence.crnn, labels, coarse=[GAPS])


@cache
def bundled_fusion(has_words: bool, encoder: str | None, is_recognised: bool) -> Fusion:
    key = RECOGNISED_FUSIONS[encoder] if is_recognised and encoder else FUSIONS[has_words, encoder]
    return stored_fusion(json.loads((FOLDER / FUSION_FILE).read_bytes())[key])
