import csv

import librosa
import numpy as np
import pympi
import pytest
from praatio import textgrid

from fillerdet import SAMPLE, FillerdetError, evaluate, hesitation, train
from fillerdet.audio.contours import contours_of
from fillerdet.core.intervals import Interval
from fillerdet.corpus.ratings import read_rated_corpus
from fillerdet.prosody.committee import read_committee
from fillerdet.prosody.features import FEATURES, Prosody
from fillerdet.prosody.learning import fit_committee
from tests.label_files import write_textgrid
from tests.media import RATE, encode
from tests.voices import vowel


def contours(samples):
    padded = np.pad(samples, RATE).astype(np.float32)
    return contours_of(
        lambda start, end: padded[round((start + 1) * RATE) : round((end + 1) * RATE)], len(samples) / RATE
    )


@pytest.mark.slow
def test_pitch_agrees_with_librosa(speech):
    ours = contours(speech[: 6 * RATE])
    theirs, is_voiced, _ = librosa.pyin(
        speech[160 : 6 * RATE], fmin=65, fmax=500, sr=RATE, frame_length=768, hop_length=320
    )
    both = is_voiced[: len(ours.pitch)] & (ours.periodicity > 0.7)
    assert both.sum() > 50
    assert np.mean(np.abs(12 * np.log2(ours.pitch / theirs[: len(both)])[both]) < 1) > 0.9


@pytest.mark.parametrize("rate", [2, 4, 6])
@pytest.mark.slow
def test_syllables_are_counted_as_librosa_finds_their_onsets(rate):
    syllable = vowel(1 / rate, (130, 120), (650, 1250))
    samples = np.pad(np.tile(syllable * np.hanning(len(syllable)), 12), RATE // 2)
    strength = np.diff(librosa.feature.rms(y=samples, frame_length=640, hop_length=160)[0]).clip(min=0)
    onsets = librosa.onset.onset_detect(
        onset_envelope=strength, sr=RATE, hop_length=160, wait=80 // rate, pre_max=4, post_max=4
    )
    assert len(Prosody(contours(samples), [Interval(0, 10)], ()).vowels.intervals) == len(onsets) == 12


def test_a_pace_is_near_the_spoken_one():
    """That phrase has 10 syllables in 2.7 s."""
    (record,) = (row for row in hesitation(SAMPLE, features=True) if row["start"] < 4.5 < row["end"])
    assert 3 < record["articulation_rate"] < 6


def test_chunks_with_a_filler_rate_higher_and_say_why():
    records = hesitation(SAMPLE, features=True)
    hesitant, fluent = ([row for row in records if bool(row["fillers"]) == has] for has in (True, False))
    assert np.mean([row["hesitation"] for row in hesitant]) > np.mean([row["hesitation"] for row in fluent]) + 0.5
    assert "fillers" in max(records, key=lambda row: row["hesitation"])["causes"]


def test_level_changes_no_rating(tmp_path, speech):
    loud, quiet = (hesitation(encode(tmp_path / f"{gain}.wav", speech / gain, codec="pcm_f32le")) for gain in (1, 30))
    assert [row["hesitation"] for row in quiet] == pytest.approx([row["hesitation"] for row in loud], abs=0.05)


def test_the_users_spans_come_back_in_their_order(run, tmp_path, speech):
    encode(tmp_path / "a.wav", np.pad(speech, (0, 2 * RATE)))
    (tmp_path / "spans.csv").write_text("File;Start;End\na.wav;7,2;10,2\na.wav;0;3,7\na.wav;17;18\n")
    rows = list(
        csv.DictReader(run("hesitation", "a.wav", "--spans", "spans.csv", "--format", "csv").stdout.splitlines())
    )
    assert list(rows[0])[:5] == ["file", "start", "end", "hesitation", "doubt"]
    assert [(row["start"], bool(row["hesitation"])) for row in rows] == [("7.2", True), ("0.0", True), ("17.0", False)]
    (tmp_path / "spans.csv").write_text("file,start,end\na.wav,1000,3000\n")
    assert "lasts 18.1 s" in run("hesitation", "a.wav", "--spans", "spans.csv", status=1).stderr


def test_its_tier_joins_those_that_are_there(run, tmp_path):
    write_textgrid(tmp_path / "a.TextGrid", {"words": [(1, 2, "voice")]})
    for name in ("a.TextGrid", "a.eaf"):
        run("hesitation", SAMPLE, "-o", name)
    assert "may hold edits" in run("hesitation", SAMPLE, "-o", "a.TextGrid", status=1).stderr
    grid = textgrid.openTextgrid(str(tmp_path / "a.TextGrid"), False)
    assert grid.tierNames == ("words", "hesitation")
    in_elan = pympi.Eaf(str(tmp_path / "a.eaf")).get_annotation_data_for_tier("hesitation")
    assert [text for *_, text in in_elan] == [entry.label for entry in grid.getTier("hesitation").entries]


@pytest.mark.parametrize(
    ("table", "names"),
    [
        ("file,start,end,rater1,rater2,age\na.wav,1,2,-1,2.5,31\n", ()),
        ("Ratings\n\nFile;Start;End;Rater;Rating\na.wav;1;2;1;\N{MINUS SIGN}1\na.wav;1;2;2;2,5\na.wav;3;4;2;NA\n", ()),
        ("file,start,end,arousal_ana,arousal_ben,valence_ana\na.wav,1,2,-1,2.5,9\n", ["Arousal"]),
    ],
)
def test_raters_may_be_columns_or_rows(tmp_path, table, names):
    (tmp_path / "a.wav").touch()
    (tmp_path / "ratings.csv").write_text(table, "utf-8")
    assert [item.ratings for item in read_rated_corpus(tmp_path, names, print)] == [[-1, 2.5]]


def test_raters_may_be_tiers_and_two_dimensions_are_never_mixed(tmp_path):
    (tmp_path / "a.wav").touch()
    tiers = {"words": [(1, 2, "so")], "arousal 1": [(1, 2, "3")], "arousal 2": [(1, 2, "4")], "valence": [(1, 2, "1")]}
    write_textgrid(tmp_path / "a.TextGrid", tiers)
    assert [item.ratings for item in read_rated_corpus(tmp_path, ["arousal"], print)] == [[3, 4]]
    with pytest.raises(FillerdetError, match="one of arousal 1, arousal 2, valence"):
        read_rated_corpus(tmp_path, (), print)


def test_training_learns_a_dimension_on_the_users_scale(tmp_path, speech):
    """Here, how loud each second is."""
    random, rows = np.random.default_rng(0), ["file,start,end,arousal"]
    for speaker in range(4):
        levels = random.uniform(0, 20, 8)
        encode(
            tmp_path / f"{speaker}.wav",
            np.concatenate([speech[RATE // 4 :][: 2 * RATE] / 10 ** (1 - level / 20) for level in levels]),
        )
        rows += [f"{speaker}.wav,{2 * nth},{2 * nth + 2},{100 + level:.1f}" for nth, level in enumerate(levels)]
    (tmp_path / "ratings.csv").write_text("\n".join(rows))
    result = train(tmp_path, tmp_path / "model", task="hesitation")
    figures = result.figures["figures"]
    assert result.figures["speakers"] == 1
    assert figures["committee"]["rmse"] < figures["always the mean"]["rmse"] / 2
    assert evaluate(tmp_path, task="hesitation", model=tmp_path / "model")["figures"] == figures


def test_forward_selection_finds_the_columns_that_matter(tmp_path):
    rows = np.random.default_rng(0).normal(size=(200, len(FEATURES)))
    committee = fit_committee(rows, 2 * rows[:, 7] - rows[:, 30], range(200), (-9, 9))
    committee.save(tmp_path)
    assert committee.columns[:2] == [7, 30]
    assert read_committee(tmp_path).rate(rows)[0] == pytest.approx(2 * rows[:, 7] - rows[:, 30], abs=0.6)


def test_real_readers_are_rated_as_their_raters_did(real_corpus):
    report = evaluate(real_corpus.parent / "voices" / "ratings.csv", task="hesitation", split="dev")
    assert report["figures"]["committee"]["r"] > 0.7
