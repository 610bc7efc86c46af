import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from fillerdet.core.intervals import Interval
from fillerdet.cutting.plan.edits import Mute
from fillerdet.cutting.render import splice
from fillerdet.cutting.time_map import TimeMap
from tests.voices import RATE


@given(st.lists(st.integers(0, 100), max_size=12, unique=True), st.sampled_from([97, 1000, 10**6]))
def test_the_splice_has_the_right_length_and_leaves_the_rest_alone(marks, block):
    rate, samples = 1000, np.random.default_rng(0).normal(size=(3000, 2))
    times = [0.03 * mark for mark in sorted(marks)]
    removed = [*map(Interval, times[::2], times[1::2])]
    mutes = [Mute(start, end, Interval(1.0, 1.1), (0, 1)) for start, end in removed]
    mapping = TimeMap(removed)
    blocks = np.split(samples, range(block, len(samples), block))
    cut = np.concatenate([samples[:0], *splice.Splicer(blocks, rate, 2, mutes).spliced(mapping)])
    assert len(cut) == len(samples) - round(mapping.seconds_removed * rate)
    untouched = [
        at for at in range(0, 3000, 7) if not any(start - 0.01 < at / rate < end + 0.01 for start, end in removed)
    ]
    assert np.array_equal(cut[[round(mapping.moved(at / rate) * rate) for at in untouched]], samples[untouched])


def test_a_join_in_a_loud_tone_has_no_step():
    tone = np.sin(2 * np.pi * 110 * np.arange(RATE) / RATE)[:, None] + 0.5
    cut = np.concatenate(list(splice.Splicer([tone], RATE, 1, []).spliced(TimeMap([Interval(0.3, 0.5046)]))))
    assert np.abs(np.diff(cut[:, 0])).max() <= 1.1 * np.abs(np.diff(tone[:, 0])).max()
