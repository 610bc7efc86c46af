"""Figures for each source, for each class, and at each threshold."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence

import numpy as np

from fillerdet.core.events import Event
from fillerdet.core.labels import FILLERS, Span
from fillerdet.evaluation.results import EvaluatedRecording, total
from fillerdet.evaluation.scoring import Comparison, f1, figures, right_and_false

SEGMENT_MILLISECONDS = 100
READ_SPEECH = "read"
CURVE_THRESHOLDS = np.arange(10, 100, 2) / 100
RELIABILITY_EDGES = (0.1, 0.3, 0.5, 0.7, 0.9, 0.97, 1)

Figures = dict[str, float]


def by_source(evaluated: Sequence[EvaluatedRecording]) -> dict[str, Figures]:
    """Return the figures of each source, with uh and um as one class. Read speech is left out of the total."""
    sources = sorted({result.recording.source for result in evaluated})
    parts = {
        source or "unnamed": [result for result in evaluated if result.recording.source == source] for source in sources
    }
    if READ_SPEECH in sources:
        parts["spontaneous"] = [result for result in evaluated if result.recording.source != READ_SPEECH]
    else:
        parts = (parts if any(sources) else {}) | {"all": list(evaluated)}
    return {name: figures(total(part, FILLERS)) for name, part in parts.items() if part}


def rates(right: int, false: int, reference: int) -> Figures:
    shares = right / max(1, right + false), right / max(1, reference), f1(right, false, reference)
    return {name: round(share, 3) for name, share in zip(("precision", "recall", "f1"), shares, strict=True)}


def segments(spans: Iterable[Span | Event]) -> set[int]:
    """Return the indices of the 100 ms segments that any span touches."""
    return {
        index
        for span in spans
        for index in range(
            round(span.start * 1000) // SEGMENT_MILLISECONDS, -(-round(span.end * 1000) // SEGMENT_MILLISECONDS)
        )
    }


def class_figures(evaluated: Sequence[EvaluatedRecording], labels: Collection[str]) -> dict[str, Figures]:
    counts = total(evaluated, labels)
    table = {
        f"event {collar}": rates(counts[f"right {collar}"], counts[f"false {collar}"], counts["reference"])
        for collar in ("200ms", "100ms")
    }
    touched: Counter[str] = Counter()
    for result in evaluated:
        comparison = Comparison(result.recording.spans, result.events, labels)
        truth, found = segments(comparison.truth), segments(comparison.found)
        false = found - truth - segments(comparison.doubtful)
        touched.update(right=len(truth & found), false=len(false), reference=len(truth))
    return table | {"segment 100ms": rates(touched["right"], touched["false"], touched["reference"])}


def confidences(
    evaluated: Sequence[EvaluatedRecording], labels: Collection[str]
) -> tuple[list[float], list[float], int]:
    """Return the confidences of the correct and the false candidates (200 ms collar), and the number of reference
    spans.
    """
    comparisons = [Comparison(result.recording.spans, result.candidates, labels) for result in evaluated]
    right, false, reference = right_and_false(comparisons, "200ms")
    return [confidence.confidence for confidence in right], [confidence.confidence for confidence in false], reference


def precision_recall(evaluated: Sequence[EvaluatedRecording], labels: Collection[str]) -> list[Figures]:
    """Return precision and recall with the 200 ms collar, at each threshold that keeps any event."""
    right, false, reference = confidences(evaluated, labels)
    kept = [(np.array(confidences)[:, None] >= CURVE_THRESHOLDS).sum(axis=0).tolist() for confidences in (right, false)]
    return [
        {"threshold": threshold, **rates(hits, misses, reference)}
        for threshold, hits, misses in zip(CURVE_THRESHOLDS.tolist(), *kept, strict=True)
        if hits + misses
    ]


def reliability(evaluated: Sequence[EvaluatedRecording], labels: Collection[str]) -> list[Figures]:
    """Return the mean confidence and the share of correct events, for each confidence band that has events."""
    right, false, _ = confidences(evaluated, labels)
    counts, hits = (np.histogram(counts, RELIABILITY_EDGES)[0].tolist() for counts in (right + false, right))
    sums = np.histogram(right + false, RELIABILITY_EDGES, weights=right + false)[0].tolist()
    return [
        {"confidence": round(summed / count, 3), "right": round(hit / count, 3), "events": count}
        for count, hit, summed in zip(counts, hits, sums, strict=True)
        if count
    ]
