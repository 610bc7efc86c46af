from dataclasses import replace

import numpy as np
import pytest

from fillerdet import stats
from fillerdet.core.events import Event
from fillerdet.core.intervals import Interval
from fillerdet.fluency.figures import Cluster, Fluency
from fillerdet.results.detection import Detection
from tests.media import RATE, encode


def test_the_figures():
    events = tuple(Event(start, start + 0.5, "um", 1) for start in (5, 50, 53, 56))
    fluency = Fluency(Detection("a.wav", 200, events), None, [Interval(0, 20), Interval(21, 60), Interval(100, 130)])
    assert (fluency.speech_seconds, fluency.per_minute) == (90, pytest.approx(4 / 1.5))
    assert fluency.pauses == [Interval(20, 21), Interval(60, 100)]
    assert fluency.longest_fluent_run == Interval(5.5, 50)
    assert fluency.worst_stretches == [Cluster(50, 56.5, 3)]
    assert replace(fluency, others=[Interval(61, 99)]).pauses == [Interval(20, 21)]


@pytest.mark.parametrize("gain", [1, 0.01])
def test_silence_and_noise_are_not_speech_time(tmp_path, speech, gain):
    noise = np.random.default_rng(0).normal(0, 0.05, 20 * RATE)
    path = encode(tmp_path / "a.wav", gain * np.concatenate([noise, speech, np.zeros(20 * RATE)]))
    assert stats(path)[0]["speech_seconds"] == pytest.approx(len(speech) / RATE, abs=1)
