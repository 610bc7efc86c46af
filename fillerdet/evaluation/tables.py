"""Figures for each source, for each class, and at each threshold."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence

import numpy as np

from fillerdet.detection import Event
from fillerdet.evaluation.trial import Trial, total
from fillerdet.labels import FILLERS, Span
from fillerdet.scoring import Comparison, f1, figures, right_and_false

SEGMENT_MILLISECONDS = 100
READ_SPEECH = "read"
CURVE_THRESHOLDS = np.arange(10, 100, 2) / 100
RELIABILITY_EDGES = (0.1, 0.3, 0.5, 0.7, 0.9, 0.97, 1)

Figures = dict[str, float]


def by_source(trials: Sequence[Trial]) -> dict[str, Figures]:
    """Fillers as one class. Read speech has none, so it is kept out of the sum."""
    sources = sorted({trial.recording.source for trial in trials})
    parts = {source or "unnamed": [each for each in trials if each.recording.source == source] for source in sources}
    if READ_SPEECH in sources:
        parts["spontaneous"] = [trial for trial in trials if trial.recording.source != READ_SPEECH]
    else:
        parts = (parts if any(sources) else {}) | {"all": list(trials)}
    return {name: figures(total(part, FILLERS)) for name, part in parts.items() if part}


def rates(right: int, false: int, reference: int) -> Figures:
    shares = right / max(1, right + false), right / max(1, reference), f1(right, false, reference)
    return {name: round(share, 3) for name, share in zip(("precision", "recall", "f1"), shares, strict=True)}


def segments(spans: Iterable[Span | Event]) -> set[int]:
    """Those that any of the spans touches."""
    return {
        index
        for span in spans
        for index in range(
            round(span.start * 1000) // SEGMENT_MILLISECONDS, -(-round(span.end * 1000) // SEGMENT_MILLISECONDS)
        )
    }


def class_figures(trials: Sequence[Trial], labels: Collection[str]) -> dict[str, Figures]:
    counts = total(trials, labels)
    table = {
        f"event {collar}": rates(counts[f"right {collar}"], counts[f"false {collar}"], counts["reference"])
        for collar in ("200ms", "100ms")
    }
    touched: Counter[str] = Counter()
    for trial in trials:
        comparison = Comparison(trial.recording.spans, trial.events, labels)
        truth, found = segments(comparison.truth), segments(comparison.found)
        false = found - truth - segments(comparison.doubtful)
        touched.update(right=len(truth & found), false=len(false), reference=len(truth))
    return table | {"segment 100ms": rates(touched["right"], touched["false"], touched["reference"])}


def confidences(trials: Sequence[Trial], labels: Collection[str]) -> tuple[list[float], list[float], int]:
    """Of the right and the false candidates with the 200 ms collar, and how many there are to find."""
    comparisons = [Comparison(trial.recording.spans, trial.candidates, labels) for trial in trials]
    right, false, reference = right_and_false(comparisons, "200ms")
    return [each.confidence for each in right], [each.confidence for each in false], reference


def precision_recall(trials: Sequence[Trial], labels: Collection[str]) -> list[Figures]:
    """With the 200 ms collar, at each threshold that still finds something."""
    right, false, reference = confidences(trials, labels)
    kept = [(np.array(each)[:, None] >= CURVE_THRESHOLDS).sum(axis=0).tolist() for each in (right, false)]
    return [
        {"threshold": threshold, **rates(hits, misses, reference)}
        for threshold, hits, misses in zip(CURVE_THRESHOLDS.tolist(), *kept, strict=True)
        if hits + misses
    ]


def reliability(trials: Sequence[Trial], labels: Collection[str]) -> list[Figures]:
    """For each band of confidence that has events: their mean confidence, and the share that is right."""
    right, false, _ = confidences(trials, labels)
    counts, hits = (np.histogram(each, RELIABILITY_EDGES)[0].tolist() for each in (right + false, right))
    sums = np.histogram(right + false, RELIABILITY_EDGES, weights=right + false)[0].tolist()
    return [
        {"confidence": round(summed / count, 3), "right": round(hit / count, 3), "events": count}
        for count, hit, summed in zip(counts, hits, sums, strict=True)
        if count
    ]
