import numpy as np
import pytest
import soxr
from scipy import signal

import fillerdet
from fillerdet import FillerdetError, detect
from fillerdet.audio import array
from tests.checks import assert_same_fillers

RATE = 16_000
# Where experiments/sample.py put them.
SAMPLE_FILLERS = [(2.92, 3.57, "um"), (6.69, 7.07, "uh"), (10.46, 11.09, "um"), (14.50, 14.88, "uh")]


def test_the_sample_has_the_fillers_that_were_put_in_it():
    detection = detect(fillerdet.SAMPLE)
    assert_same_fillers(detection.events, [fillerdet.Event(*filler, 1) for filler in SAMPLE_FILLERS], within=0.06)
    assert detection.counts == {"uh": 2, "um": 2}
    assert detection.fillers_per_minute == pytest.approx(4 * 60 / detection.duration)


@pytest.mark.parametrize("block", [997, 16_000, 10**7])
def test_block_size_changes_nothing(speech, monkeypatch, block):
    long = soxr.resample(np.tile(speech, 5), RATE, 44_100)
    expected = detect(long, 44_100, labels="all", threshold=0)
    monkeypatch.setattr(array, "BLOCK_SAMPLES", block)
    assert detect(long, 44_100, labels="all", threshold=0) == expected


def test_threads_change_nothing(speech):
    long = np.tile(speech, 12)
    assert detect(long, RATE, threads=1) == detect(long, RATE, threads=4)


@pytest.mark.parametrize("gain", [1e-3, 0.1, 30_000])
def test_level_changes_nothing(speech, clean, gain):
    found = detect(speech * gain, RATE).events
    assert_same_fillers(found, clean, within=0)
    assert [event.confidence for event in found] == pytest.approx([event.confidence for event in clean], abs=0.01)


def test_a_filler_across_two_windows_is_one_event(speech, clean):
    shift = round(60 - clean[1].start - 0.2, 2)
    found = detect(np.pad(speech, (round(shift * RATE), 0)), RATE).events
    assert_same_fillers(found, clean, shift)


def test_arrays_come_in_any_shape_and_type(speech, clean):
    stereo = np.stack([speech, speech])
    for samples in (stereo, stereo.T, (speech * 32767).astype(np.int16), speech.astype(np.float64), list(speech)):
        assert_same_fillers(detect(samples, RATE).events, clean)


def sounds_without_speech():
    random, time = np.random.default_rng(0), np.arange(30 * RATE) / RATE
    white = random.normal(size=len(time))
    notes = 220 * 2 ** (random.integers(-12, 12, 75).repeat(len(time) // 75) / 12)
    return {
        "silence": np.zeros(len(time)),
        "offset": np.full(len(time), 0.3),
        "white noise": white,
        "rumble": signal.lfilter([1], [1, -0.99], white),
        "hum": signal.sawtooth(2 * np.pi * 100 * time),
        "beeps": np.sin(2 * np.pi * 440 * time) * (time % 1 < 0.4),
        "melody": signal.sawtooth(2 * np.pi * np.cumsum(notes) / RATE) * np.exp(-4 * (time % 0.4)),
    }


@pytest.mark.parametrize("name", sounds_without_speech())
def test_no_fillers_without_speech(name):
    assert detect(sounds_without_speech()[name], RATE).events == ()


def test_labels_and_threshold_only_filter(speech, clean):
    assert detect(speech, RATE, labels="UM").events == tuple(event for event in clean if event.label == "um")
    assert set(clean) <= set(detect(speech, RATE, labels="all", threshold=0).events)
    middle = sorted(event.confidence for event in clean)[2]
    assert detect(speech, RATE, threshold=middle).events == tuple(
        event for event in clean if event.confidence >= middle
    )


@pytest.mark.parametrize("length", [1, 159, 321, 4000])
def test_a_few_samples_are_a_recording(speech, length):
    assert detect(speech[RATE : RATE + length], RATE).events == ()


@pytest.mark.parametrize(
    ("arguments", "options", "cause"),
    [
        ((np.zeros(RATE),), {}, "needs its rate"),
        ((np.zeros(0), RATE), {}, "no samples"),
        ((np.zeros((2, 2, 2)), RATE), {}, "dimensions"),
        ((np.zeros(RATE), 44.1), {}, "sample rate"),
        ((np.zeros((100, RATE)), RATE), {}, "channels"),
        ((np.zeros(RATE), RATE), {"labels": "like"}, "does not know like"),
        ((np.zeros(RATE), RATE), {"threshold": 80}, "between 0 and 1"),
        ((np.zeros(RATE), RATE), {"model": "nowhere"}, "not a model folder"),
    ],
)
def test_bad_arguments_name_their_cause(arguments, options, cause):
    with pytest.raises(FillerdetError, match=cause):
        detect(*arguments, **options)
