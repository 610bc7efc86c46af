from pathlib import Path

import numpy as np
import pytest
import sed_eval

from fillerdet import Event
from fillerdet.core.labels import FILLERS, LABELS, Span
from fillerdet.corpus.types import Recording
from fillerdet.evaluation.mistakes import confusion, worst_mistakes
from fillerdet.evaluation.results import EvaluatedRecording
from fillerdet.evaluation.tables import by_source, class_figures, precision_recall


def result(spans, events, threshold=0.0):
    recording = Recording(Path("a.wav"), 3600, tuple(sorted(Span(*span) for span in spans)))
    candidates = sorted(Event(*event) for event in events)
    return EvaluatedRecording(
        recording, candidates, [candidate for candidate in candidates if candidate.confidence >= threshold]
    )


def as_sed_eval(spans):
    return [{"filename": "a", "onset": span[0], "offset": span[1], "event_label": span[2]} for span in spans]


@pytest.mark.parametrize("seed", range(5))
def test_class_figures_agree_with_sed_eval(seed):
    random = np.random.default_rng(seed)
    # Odd milliseconds against even ones: no time lies on a segment's or a collar's very edge.
    starts = np.cumsum(random.integers(100, 400, 80)) * 4 + 1
    spans = [(at, at + 8 * random.integers(15, 90), random.choice(LABELS)) for at in starts]
    events = [
        (
            start + 4 * random.integers(-60, 25) + 2,
            end + 4 * random.integers(0, 70) + 2,
            label if random.random() < 0.8 else "uh",
        )
        for start, end, label in spans + spans[::7]
        if random.random() < 0.85
    ]
    spans, events = (
        [(start / 1000, end / 1000, str(label)) for start, end, label in listed] for listed in (spans, events)
    )
    theirs = {
        "event 200ms": sed_eval.sound_event.EventBasedMetrics(list(LABELS), t_collar=0.2),
        "event 100ms": sed_eval.sound_event.EventBasedMetrics(list(LABELS), t_collar=0.1),
        "segment 100ms": sed_eval.sound_event.SegmentBasedMetrics(list(LABELS), time_resolution=0.1),
    }
    for kind, metrics in theirs.items():
        metrics.evaluate(as_sed_eval(spans), as_sed_eval(events))
        for label in LABELS:
            expected = metrics.class_wise_f_measure(label)
            ours = class_figures([result(spans, [(*event, 1) for event in events])], [label])[kind]
            assert list(ours.values()) == pytest.approx(
                [expected[name] for name in ("precision", "recall", "f_measure")], abs=6e-4
            )


MIXED = result(
    [(1, 1.4, "uh"), (3, 3.4, "um"), (5, 5.4, "um"), (7, 7.4, "uh"), (9, 10, "unsure")],
    [
        (1, 1.4, "uh", 0.9),
        (3, 3.4, "uh", 0.8),
        (5, 5.4, "nonverbal", 0.7),
        (7, 7.4, "uh", 0.2),
        (9.2, 9.6, "um", 0.9),
        (12, 12.4, "um", 0.6),
    ],
    threshold=0.5,
)


def test_an_unsure_span_excuses_what_is_found_in_it():
    figures = by_source([MIXED])["all"]
    assert [figures[name] for name in ("false/h", "precision", "recall", "uh/um")] == [1, 0.667, 0.5, 0.5]


def test_confusion():
    counted = {
        (truth, found): count
        for truth, row in confusion([MIXED], LABELS).items()
        for found, count in row.items()
        if count
    }
    assert counted == dict.fromkeys(
        [("uh", "uh"), ("um", "uh"), ("um", "nonverbal"), ("uh", "nothing"), ("nothing", "um")], 1
    )


def test_worst_errors_come_first():
    listed = [(mistake.kind, mistake.start, mistake.confidence) for mistake in worst_mistakes([MIXED], FILLERS, 5)]
    assert listed == [("false", 12, 0.6), ("missed", 5, 0), ("missed", 7, 0.2)]


def test_the_curve_reaches_below_the_threshold():
    points = {point["threshold"]: (point["precision"], point["recall"]) for point in precision_recall([MIXED], FILLERS)}
    assert (points[0.2], points[0.7]) == ((0.75, 0.75), (1, 0.5))
