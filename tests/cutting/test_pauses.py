"""A pause is where nobody speaks, at any level."""

from itertools import pairwise

import numpy as np
import pytest
import soundfile

import fillerdet
from fillerdet.core.intervals import Interval, intersection, total_duration
from tests.voices import RATE

PAUSE_SECONDS = 3


def written(path, speech, decibels, noise):
    """The sample once at each level, with a long pause after each."""
    samples = np.concatenate([np.pad(speech * 10 ** (-down / 20), (0, PAUSE_SECONDS * RATE)) for down in decibels])
    soundfile.write(path, samples + np.random.default_rng(0).normal(0, noise, len(samples)), RATE, "FLOAT")
    return path


@pytest.mark.parametrize(
    ("decibels", "noise"), [((0, 20), 1e-5), ((0, 30), 1e-5), ((0, 30), 6e-4), ((45, 0), 1e-5), ((0, 30, 60), 1e-6)]
)
def test_a_quiet_speaker_is_no_pause(tmp_path, speech, decibels, noise):
    (none := tmp_path / "none.txt").write_text("0\t0.1\tnonverbal\n")
    result = fillerdet.cut(written(tmp_path / "a.wav", speech, decibels, noise), events=none, max_pause=1, dry_run=True)
    turn = len(speech) / RATE + PAUSE_SECONDS
    said = [Interval(0.3, 15.7).shifted(number * turn) for number in range(len(decibels))]
    assert intersection(result.time_map.removed, said) == []
    assert result.seconds_removed > (PAUSE_SECONDS - 1) * len(decibels)


def test_a_quiet_speakers_fillers_go_as_a_loud_ones_do(tmp_path, speech, clean):
    turn = len(speech) / RATE + PAUSE_SECONDS
    events = [event.shifted(shift) for shift in (0, turn) for event in clean]
    (labels := tmp_path / "a.txt").write_text("".join(f"{e.start}\t{e.end}\t{e.label}\n" for e in events))
    removed = fillerdet.cut(written(tmp_path / "a.wav", speech, (0, 30), 1e-5), events=labels, dry_run=True).time_map
    loud, quiet = (total_duration(intersection(removed.removed, [Interval(at, at + turn)])) for at in (0, turn))
    assert quiet == pytest.approx(loud, abs=0.3)


def test_real_speech_30_decibels_down_loses_the_same_pauses(tmp_path, real_corpus):
    samples = soundfile.read(real_corpus / "audio/interview-GAS0004.opus", 60 * RATE)[0]
    removed = []
    for gain in (1, 10 ** (-30 / 20)):
        soundfile.write(tmp_path / "a.wav", samples * np.repeat([1, gain], 30 * RATE), RATE, "FLOAT")
        removed.append(fillerdet.cut(tmp_path / "a.wav", max_pause=1, dry_run=True).seconds_removed)
    assert removed[1] == pytest.approx(removed[0], abs=1)


def test_no_sliver_is_left_between_two_removals(real_corpus):
    removed = fillerdet.cut(real_corpus / "audio/interview-RES0202.opus", max_pause=2, dry_run=True).time_map.removed
    assert min(later.start - earlier.end for earlier, later in pairwise(removed)) > 0.035
