from itertools import pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from fillerdet import Event
from fillerdet.clock import FRAME_SAMPLES
from fillerdet.spans import EventFinder, SpanRule, find_events
from fillerdet.windows import WindowSettings, split_windows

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
    cores = [each[0, core.start * FRAME_SAMPLES : core.stop * FRAME_SAMPLES] for each, core in windows]
    assert np.array_equal(np.concatenate(cores), samples[0])
