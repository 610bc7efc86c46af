from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fillerdet import Event
from fillerdet.core.clock import FRAME_SAMPLES
from fillerdet.methods.crnn.calibration import Calibration, cues, fitted_weights, probability
from fillerdet.methods.crnn.spans import EventFinder, SpanRule, find_events
from fillerdet.methods.crnn.windows import WindowSettings, split_windows

LABELS = ("uh", "um", "nonverbal")
RULES = {"filler": SpanRule(0.5), "nonverbal": SpanRule(0.3)}


def test_uh_and_um_are_found_as_one_then_told_apart():
    scores = np.zeros((50, 3), np.float32)
    scores[10:15, 0], scores[15:30, 1] = 0.8, 0.8
    scores[40:42, 0] = 1  # Too short.
    assert find_events(scores, LABELS, RULES) == [Event(0.2, 0.6, "um", 0.8)]


@given(st.integers(0, 1000), st.lists(st.integers(0, 400)))
def test_scores_may_arrive_in_any_pieces(seed, cuts):
    scores = np.random.default_rng(seed).dirichlet((0.3, 0.05, 0.05, 0.05), 50).repeat(8, axis=0)[:, 1:]
    finder = EventFinder(LABELS, RULES)
    found = [event for a, b in pairwise([0, *sorted(cuts), 400]) for event in finder.push(scores[a:b])]
    assert sorted(found + finder.finish()) == find_events(scores, LABELS, RULES)


@given(st.integers(1, 12_000), st.lists(st.integers(0, 12_000)))
def test_window_cores_tile_the_recording(length, cuts):
    samples = np.arange(length)[None]
    windows = split_windows(np.split(samples, sorted(cuts), axis=1), WindowSettings(7, 5, 3))
    cores = [window[0, core.start * FRAME_SAMPLES : core.stop * FRAME_SAMPLES] for window, core in windows]
    assert np.array_equal(np.concatenate(cores), samples[0])


def test_calibration_learns_how_often_events_are_right():
    random = np.random.default_rng(0)
    rows = np.array([cues(*pair) for pair in random.uniform((0.1, 0.06), (1, 0.6), (20_000, 2))])
    right = random.random(len(rows)) < probability(rows @ (-1, 1.5, 2))
    calibration = Calibration(*fitted_weights(rows, right, Calibration()))
    assert calibration == pytest.approx((-1, 1.5, 2), abs=0.1)
    rule = SpanRule(calibration=calibration)
    assert rule.confidence(0.9, 0.1) < 0.7 < 0.88 < rule.confidence(0.9, 0.4)


def test_live_audio_does_not_wait_for_a_score_that_flickers_on():
    scores = np.zeros((40, 3), np.float32)
    scores[5:20, 0] = scores[22::3, 0] = 0.9
    finder = EventFinder(LABELS, {"filler": SpanRule()}, patience_frames=5)
    assert finder.push(np.maximum(scores[:25], (0.1, 0, 0))) == [Event(0.1, 0.4, "uh", 0.9)]
