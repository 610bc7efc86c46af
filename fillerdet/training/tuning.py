"""Choosing each group's span rule on held-out recordings."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from fillerdet.corpus import Recording
from fillerdet.labels import group_of
from fillerdet.scoring import Comparison
from fillerdet.spans import SpanRule, find_events

THRESHOLDS = np.arange(20, 91, 2) / 100
EDGES = (0.5, 0.35, 0.65)
MIN_SECONDS = (0.1, 0.06, 0.14)
# The F1 of neighbouring thresholds is averaged, so that one lucky event does not choose.
SMOOTHING = 5

Scored = Sequence[tuple[Recording, np.ndarray]]


def f1_curve(scored: Scored, labels: Sequence[str], group: str, edge: float, min_seconds: float) -> np.ndarray:
    """Event F1 at each of THRESHOLDS: the mean over both collars."""
    members = [label for label in labels if group_of(label) == group]
    rules = {group: SpanRule(THRESHOLDS[0], edge, min_seconds)}
    right, false, reference = [], [], 0
    for recording, scores in scored:
        comparison = Comparison(recording.spans, find_events(scores, labels, rules), members)
        for collar in ("200ms", "100ms"):
            pairs, unmatched = comparison.outcome(collar)
            right += [comparison.found[index].confidence for index in pairs]
            false += [comparison.found[index].confidence for index in unmatched]
            reference += len(comparison.truth)
    kept_right, kept_false = ((np.array(each)[:, None] >= THRESHOLDS).sum(axis=0) for each in (right, false))
    return 2 * kept_right / np.maximum(1, reference + kept_right + kept_false)


def tuned_rule(scored: Scored, labels: Sequence[str], group: str, fallback: SpanRule) -> SpanRule:
    """The rule with the best F1, or `fallback` where none finds anything."""
    best, best_f1 = fallback, 0.0
    for edge, min_seconds in product(EDGES, MIN_SECONDS):
        curve = np.pad(f1_curve(scored, labels, group, edge, min_seconds), SMOOTHING // 2, "edge")
        smooth = np.convolve(curve, np.ones(SMOOTHING) / SMOOTHING, "valid").round(9)
        if smooth.max() > best_f1:
            tied = np.flatnonzero(smooth == smooth.max())
            best, best_f1 = SpanRule(float(THRESHOLDS[tied[len(tied) // 2]]), edge, min_seconds), smooth.max()
    return best
