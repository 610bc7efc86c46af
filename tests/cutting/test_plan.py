from dataclasses import replace

import numpy as np
import pytest
import soundfile

import fillerdet
from fillerdet.core.errors import FillerdetError
from fillerdet.core.events import Event
from fillerdet.core.intervals import Interval, bounds
from fillerdet.formats.stored.review import Review, review_path, write_review
from tests.voices import RATE, vowel

WORD = vowel(0.5, (150, 120), (400, 2000))


@pytest.fixture
def planned(tmp_path):
    def planned(samples, spans, **options):
        noisy = samples + np.random.default_rng(0).normal(0, 1e-4, len(samples))
        soundfile.write(path := tmp_path / "a.wav", noisy, RATE, "FLOAT")
        events = [span if isinstance(span, Event) else Event(*span, 1) for span in spans]
        write_review(Review(str(path), len(samples) / RATE, tuple(events), ("uh", "um")), review_path(path))
        return fillerdet.cut(path, events=review_path(path), dry_run=True, **options)

    return planned


def quiet(seconds):
    return np.zeros(round(seconds * RATE))


def filler_between_words(before, after):
    return np.concatenate([quiet(1), WORD, quiet(before), vowel(0.4, (120, 120), (650, 1250)), quiet(after), WORD])


def test_edges_move_to_the_quiet_around_a_loosely_marked_filler(planned):
    (edit,) = planned(filler_between_words(0.3, 0.3), [(1.83, 2.17, "uh")]).edits
    assert bounds(edit) == pytest.approx((1.79, 2.21), abs=0.025)


def test_an_edge_that_a_person_set_is_final(planned):
    item = Event(1.83, 2.12, "uh", 0.3, status="accepted", end_is_final=True)
    result = planned(filler_between_words(0.3, 0.3), [item])
    assert (result.edits[0].start < 1.82, result.edits[0].end) == (True, 2.12)
    assert not result.time_map.is_removed(2.14)


def test_no_part_of_a_word_goes_where_a_filler_runs_into_it(planned):
    (edit,) = planned(
        np.concatenate([quiet(1), vowel(2, (120, 120), (650, 1250))]), [(1.8, 2.2, "uh")], force=True
    ).edits
    assert 1.82 <= edit.start < edit.end <= 2.18


@pytest.mark.parametrize(
    ("before", "after", "left"), [(0, 0, 0.05), (0.08, 0.08, 0.25), (0.3, 0.3, 0.3), (1.5, 2, 2), (2, 0.1, 2)]
)
def test_the_pause_that_is_left_is_natural_and_no_longer_than_any_that_stood(planned, before, after, left):
    result = planned(filler_between_words(before, after), [(1.5 + before, 1.9 + before, "uh")])
    assert before + after + 0.4 - result.seconds_removed == pytest.approx(left, abs=0.06)
    assert all(1.49 <= start < end <= 1.91 + before + after for start, end in result.time_map.removed)


def test_long_pauses_are_shortened_but_where_they_are_protected(planned):
    samples = np.concatenate([WORD, quiet(3), WORD, quiet(0.6), WORD, quiet(2), WORD])
    assert planned(samples, []).seconds_removed == 0
    assert planned(samples, [], max_pause=1).seconds_removed == pytest.approx(3, abs=0.06)
    assert planned(samples, [], max_pause=1, protect=["-0:04"]).seconds_removed == pytest.approx(1, abs=0.04)


def test_a_pause_stays_while_another_track_has_sound(tmp_path):
    for name, parts in {"a": [WORD, quiet(3), WORD], "b": [quiet(0.6), *[WORD] * 5, quiet(0.9)]}.items():
        soundfile.write(tmp_path / f"{name}.wav", np.concatenate(parts), RATE)
    assert (
        fillerdet.cut(
            sorted(tmp_path.iterdir()), dry_run=True, max_pause=0.5, conversation=True, threshold=1
        ).seconds_removed
        == 0
    )


def test_the_users_own_stretches_go_exactly(planned, tmp_path):
    (tmp_path / "gone.txt").write_text("0.25\t0.5\tcough\n")
    result = planned(filler_between_words(0.3, 0.3), [], remove=["0:01,0 - 1.25", tmp_path / "gone.txt", "2.75-"])
    assert result.time_map.removed == [Interval(0.25, 0.5), Interval(1, 1.25), Interval(2.75, 3)]
    with pytest.raises(FillerdetError, match="past the end"):
        planned(filler_between_words(0.3, 0.3), [], remove=["1:00-1:10"])


def chords(length):
    time = np.arange(length) / RATE
    roots = 220 * 2 ** (np.array([0, 5, 7, 3]) / 12)
    return sum(np.sin(2 * np.pi * ratio * roots[(time % 4).astype(int)] * time) for ratio in (1, 1.26, 1.5, 2, 3)) / 1.6


@pytest.mark.parametrize("decibels", [12, 26])
def test_a_filler_over_music_is_kept_unless_a_person_accepted_it(planned, speech, clean, decibels):
    samples = speech + chords(len(speech)) * speech.std() * 10 ** (-decibels / 20)
    items = list(clean)
    assert [edit.reason for edit in planned(samples, items, threshold=0).kept] == ["over music"] * 4
    assert planned(samples, [replace(item, status="accepted") for item in items]).kept == []


@pytest.mark.parametrize("kind", ["hiss", "hum"])
def test_steady_noise_is_no_music(planned, speech, clean, kind):
    time = np.arange(len(speech)) / RATE
    noise = np.random.default_rng(0).normal(0, 0.01, len(speech)) if kind == "hiss" else 0.005 * (50 * time % 1 - 0.5)
    assert planned(speech + noise, clean, threshold=0).kept == []


def test_a_stretch_that_is_both_protected_and_removed_is_refused(planned):
    with pytest.raises(FillerdetError, match=r"both cover 0:01\.50 to 0:02\.00"):
        planned(filler_between_words(0.3, 0.3), [], protect=["1-2"], remove=["1.5-2.5"])
