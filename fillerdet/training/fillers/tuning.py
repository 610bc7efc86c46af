"""Choosing each group's span rule on held-out recordings."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np

from fillerdet.core.events import LEAST_CUT_THRESHOLD, Event
from fillerdet.core.labels import FILLER_GROUP, group_of
from fillerdet.corpus.types import Recording
from fillerdet.evaluation.scoring import Comparison, right_and_false
from fillerdet.methods.crnn.calibration import Calibration, cues, fitted_weights
from fillerdet.methods.crnn.model import ModelSettings
from fillerdet.methods.crnn.spans import SpanRule, find_events
from fillerdet.training.fillers.data.held_out import event_count

THRESHOLDS = np.arange(30, 96) / 100
# A higher edge scores as well, but drops the soft end of an "um", which a cut then leaves in.
EDGES = (0.5, 0.35)
MIN_SECONDS = (0.1, 0.06)
# The F1 of neighbouring thresholds is averaged, so that one lucky event does not choose.
SMOOTHING = 15
# A threshold that was chosen on fewer events would be luck.
FEWEST_EVENTS_TO_TUNE = 50
CUT_PRECISION = 0.97
# What a wrong cut costs, in fillers left in. A lost word counts as three, and we take half of the wrong cuts to lose
# one. The others take the tail of a drawl, or a murmur between words.
WRONG_CUT_COST = 1.5
# Nothing is cut that is as likely wrong as right, which is also how a label with a question mark is read.
LEAST_VERIFIED_CUT = 0.51


Scored = Sequence[tuple[Recording, np.ndarray]]


class Outcomes(NamedTuple):
    """The correct events, the false events, and the number of reference spans."""

    right: list[Event]
    false: list[Event]
    reference: int

    def counts(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the numbers of correct and of false events at each of THRESHOLDS."""
        right, false = (np.array([event.confidence for event in value])[:, None] >= THRESHOLDS for value in self[:2])
        return right.sum(axis=0), false.sum(axis=0)


def outcomes(scored: Scored, labels: Sequence[str], group: str, rule: SpanRule, *collars: str) -> list[Outcomes]:
    members = [label for label in labels if group_of(label) == group]
    rules = {group: replace(rule, threshold=0)}
    compared = [
        Comparison(recording.spans, find_events(scores, labels, rules), members) for recording, scores in scored
    ]
    return [Outcomes(*right_and_false(compared, collar)) for collar in collars]


def calibrated(scored: Scored, labels: Sequence[str], group: str, rule: SpanRule) -> SpanRule:
    right, false, _ = outcomes(scored, labels, group, replace(rule, calibration=None), "200ms")[0]
    rows = np.array([cues(event.confidence, event.duration) for event in right + false]).reshape(-1, len(Calibration()))
    weights = fitted_weights(rows, np.arange(len(rows)) < len(right), Calibration())
    return replace(rule, calibration=Calibration(*weights.round(3).tolist()))


def f1_curve(scored: Scored, labels: Sequence[str], group: str, rule: SpanRule) -> np.ndarray:
    """Return the event F1 at each of THRESHOLDS, averaged over both collars."""
    curves = []
    for outcome in outcomes(scored, labels, group, rule, "200ms", "100ms"):
        right, false = outcome.counts()
        curves.append(2 * right / np.maximum(1, outcome.reference + right + false))
    return np.mean(curves, axis=0)


def best_threshold(curve: np.ndarray) -> tuple[float, float]:
    """Return the one of THRESHOLDS at which the smoothed curve is highest, and its value there."""
    smooth = np.convolve(np.pad(curve, SMOOTHING // 2, "edge"), np.ones(SMOOTHING) / SMOOTHING, "valid").round(9)
    tied = np.flatnonzero(smooth == smooth.max())
    return float(THRESHOLDS[tied[len(tied) // 2]]), float(smooth.max())


def tuned_rule(scored: Scored, labels: Sequence[str], group: str, fallback: SpanRule) -> SpanRule:
    """Return the calibrated rule with the best F1, or `fallback` if no rule finds anything."""
    best, best_f1 = fallback, 0.0
    for edge, min_seconds in product(EDGES, MIN_SECONDS):
        rule = calibrated(scored, labels, group, SpanRule(edge=edge, min_seconds=min_seconds))
        threshold, f1 = best_threshold(f1_curve(scored, labels, group, rule))
        if f1 > best_f1:
            best, best_f1 = replace(rule, threshold=threshold), f1
    right, false = outcomes(scored, labels, group, best, "overlap")[0].counts()
    precise = (right >= CUT_PRECISION * (right + false)) & (max(best.threshold, LEAST_CUT_THRESHOLD) <= THRESHOLDS)
    return replace(best, cut_threshold=float(THRESHOLDS[precise].min(initial=THRESHOLDS[-1])))


def with_cheapest_cut(scored: Scored, labels: Sequence[str], rule: SpanRule) -> SpanRule:
    """Return the fillers' rule with the cutting threshold at which wrong cuts and fillers left in cost least."""
    right, false = outcomes(scored, labels, FILLER_GROUP, rule, "overlap")[0].counts()
    cheapest, _ = best_threshold(right - WRONG_CUT_COST * false)
    return replace(rule, cut_threshold=max(rule.threshold, cheapest, LEAST_VERIFIED_CUT))


def with_tuned_rules(settings: ModelSettings, scored: Scored) -> ModelSettings:
    """Return the settings with a new rule for each label group that has enough held-out events."""
    rules = dict(settings.rules)
    for group, rule in settings.rules.items():
        if event_count((recording for recording, _ in scored), group) >= FEWEST_EVENTS_TO_TUNE:
            rules[group] = tuned_rule(scored, settings.labels, group, rule)
    return replace(settings, rules=rules)
