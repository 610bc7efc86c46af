"""Choosing each group's span rule on held-out recordings."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from fillerdet.corpus import Recording
from fillerdet.labels import group_of
from fillerdet.scoring import Comparison
from fillerdet.spans import SpanRule, find_events

THRESHOLDS = np.arange(20, 96) / 100
EDGES = (0.5, 0.35, 0.65)
MIN_SECONDS = (0.1, 0.06, 0.14)
# The F1 of neighbouring thresholds is averaged, so that one lucky event does not choose.
SMOOTHING = 11
CUT_PRECISION = 0.98

Scored = Sequence[tuple[Recording, np.ndarray]]


def counts(
    scored: Scored, labels: Sequence[str], group: str, rule: SpanRule, collar: str
) -> tuple[np.ndarray, np.ndarray, int]:
    """The right and the false events at each of THRESHOLDS, and how many there are to find."""
    members = [label for label in labels if group_of(label) == group]
    rules = {group: replace(rule, threshold=THRESHOLDS[0])}
    right, false, reference = [], [], 0
    for recording, scores in scored:
        comparison = Comparison(recording.spans, find_events(scores, labels, rules), members)
        pairs, unmatched = comparison.outcome(collar)
        right += [comparison.found[index].confidence for index in pairs]
        false += [comparison.found[index].confidence for index in unmatched]
        reference += len(comparison.truth)
    kept_right, kept_false = ((np.array(each)[:, None] >= THRESHOLDS).sum(axis=0) for each in (right, false))
    return kept_right, kept_false, reference


def f1_curve(scored: Scored, labels: Sequence[str], group: str, rule: SpanRule) -> np.ndarray:
    """Event F1 at each of THRESHOLDS: the mean over both collars."""
    outcomes = (counts(scored, labels, group, rule, collar) for collar in ("200ms", "100ms"))
    return np.mean(
        [2 * right / np.maximum(1, reference + right + false) for right, false, reference in outcomes], axis=0
    )


def tuned_rule(scored: Scored, labels: Sequence[str], group: str, fallback: SpanRule) -> SpanRule:
    """The rule with the best F1, or `fallback` where none finds anything."""
    best, best_f1 = fallback, 0.0
    for edge, min_seconds in product(EDGES, MIN_SECONDS):
        rule = SpanRule(edge=edge, min_seconds=min_seconds)
        curve = np.pad(f1_curve(scored, labels, group, rule), SMOOTHING // 2, "edge")
        smooth = np.convolve(curve, np.ones(SMOOTHING) / SMOOTHING, "valid").round(9)
        if smooth.max() > best_f1:
            tied = np.flatnonzero(smooth == smooth.max())
            best, best_f1 = replace(rule, threshold=float(THRESHOLDS[tied[len(tied) // 2]])), smooth.max()
    right, false, _ = counts(scored, labels, group, best, "overlap")
    precise = (right >= CUT_PRECISION * (right + false)) & (best.threshold <= THRESHOLDS)
    return replace(best, cut_threshold=float(THRESHOLDS[precise].min(initial=THRESHOLDS[-1])))
