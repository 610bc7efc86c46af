import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fillerdet import Event
from fillerdet.editing import splice
from fillerdet.editing.plan import Mute, Target, Track, plan_tracks, removals
from fillerdet.editing.profile import profile_of_blocks
from fillerdet.editing.timemap import TimeMap
from tests.voices import RATE, talk, vowel

SPEECH, SPANS = talk(seed=1)


def track(*channels, spans=SPANS, accepted=False):
    profile = profile_of_blocks([np.array(channels, np.float32)])
    return Track("a.wav", profile, [Target(Event(*span, 1), accepted) for span in spans])


def filler_between_words(pause):
    word, quiet = vowel(0.5, (150, 120), (400, 2000)), np.zeros(int(pause * RATE))
    samples = np.concatenate([np.zeros(RATE), word, quiet, vowel(0.4, (120, 120), (650, 1250)), quiet, word])
    return samples + np.random.default_rng(0).normal(0, 1e-4, len(samples))


def test_edges_move_to_the_quiet_around_a_loosely_marked_filler():
    (plan,) = plan_tracks([track(filler_between_words(0.3), spans=[(1.83, 2.17, "uh")])])
    assert (plan.mutes[0].start, plan.mutes[0].end) == pytest.approx((1.79, 2.21), abs=0.025)


def test_no_part_of_a_word_goes_where_a_filler_runs_into_it():
    samples = np.concatenate([np.zeros(RATE), vowel(2, (120, 120), (650, 1250))])
    (plan,) = plan_tracks([track(samples, spans=[(1.8, 2.2, "uh")])])
    assert 1.82 <= plan.mutes[0].start < plan.mutes[0].end <= 2.18


@pytest.mark.parametrize(("pause", "left"), [(0, 0.05), (0.08, 0.25), (0.3, 0.6)])
def test_a_pause_is_left_between_phrases(pause, left):
    plans = plan_tracks([track(filler_between_words(pause), spans=[(1.5 + pause, 1.9 + pause, "uh")])])
    assert 2 * pause + 0.4 - TimeMap(removals(plans)).seconds_removed == pytest.approx(left, abs=0.06)


def chords(length):
    time = np.arange(length) / RATE
    roots = 220 * 2 ** (np.array([0, 5, 7, 3]) / 12)
    return sum(np.sin(2 * np.pi * ratio * roots[(time % 4).astype(int)] * time) for ratio in (1, 1.26, 1.5, 2, 3))


def test_a_filler_over_music_is_kept_unless_a_person_accepted_it():
    over_music = SPEECH + 0.01 * chords(len(SPEECH))
    assert [reason for _, reason in plan_tracks([track(over_music)])[0].kept] == ["over music"] * len(SPANS)
    assert plan_tracks([track(over_music, accepted=True)])[0].kept == []


def test_steady_noise_is_no_music():
    assert plan_tracks([track(SPEECH + np.random.default_rng(0).normal(0, 0.02, len(SPEECH)))])[0].kept == []


def interruption():
    """Another voice with only an echo of ours, but for a word over the second filler."""
    other, at = 0.03 * np.roll(SPEECH, 60), int((SPANS[1][0] + 0.25) * RATE)
    other[at : at + RATE // 2] += vowel(0.5, (220, 180), (400, 2000))
    return other


def test_a_filler_under_another_tracks_voice_is_only_muted():
    plans = plan_tracks([track(SPEECH), track(interruption(), spans=[])])
    assert [mute.alone for mute in plans[0].mutes] == [True, False, True, True, True, True]
    assert len(removals(plans)) == len(SPANS) - 1


def test_a_filler_beside_another_channels_voice_is_kept():
    (plan,) = plan_tracks([track(SPEECH, interruption())])
    assert [event.start for event, _ in plan.kept] == [SPANS[1][0]]


def test_the_speakers_own_track_decides_about_an_echo():
    plans = plan_tracks([track(SPEECH, spans=SPANS[1:]), track(0.03 * SPEECH)])
    assert len(removals(plans)) == len(plans[0].done + plans[1].done) == len(SPANS) - 1
    assert [reason for _, reason in plans[1].kept] == ["only an echo of another track"]


@given(st.lists(st.integers(0, 100), max_size=12, unique=True), st.sampled_from([97, 1000, 10**6]))
def test_the_splice_has_the_right_length_and_leaves_the_rest_alone(marks, block):
    rate, samples = 1000, np.random.default_rng(0).normal(size=(3000, 2))
    times = [0.03 * mark for mark in sorted(marks)]
    removed = list(zip(times[::2], times[1::2], strict=False))
    mutes = [Mute(start, end, (1.0, 1.1), 0, 0, True) for start, end in removed]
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
    cut = np.concatenate(list(splice.Splicer([tone], RATE, 1, []).spliced(TimeMap([(0.3, 0.5046)]))))
    assert np.abs(np.diff(cut[:, 0])).max() <= 1.1 * np.abs(np.diff(tone[:, 0])).max()
