"""Inputs that could make a figure silently wrong."""

import csv

import numpy as np
import pytest

import fillerdet
from fillerdet import SAMPLE, stats
from fillerdet.core.labels import Span
from fillerdet.corpus.ratings import read_rated_corpus
from fillerdet.formats.transcripts.speakers import read_turns
from tests.conversations import recorded, turns
from tests.media import RATE, encode


def test_a_folder_of_two_track_episodes_counts_each_filler_once(tmp_path, speech):
    for episode, (said, lost) in {"1": (speech, 0), "2": (np.roll(speech, 2 * RATE), 8000)}.items():
        host, guest = recorded(turns(said), 12)
        encode(tmp_path / f"host-{episode}.wav", host)
        encode(tmp_path / f"guest-{episode}.wav", guest[: len(guest) - lost])
    rows = stats(tmp_path)
    assert [(row["speaker"], row["fillers"]) for row in rows] == [
        (f"{name}-{episode}", 4) for episode in "12" for name in ("guest", "host")
    ]
    times = fillerdet.cut(tmp_path, dry_run=True).time_maps
    assert times[str(tmp_path / "host-1.wav")] is times[str(tmp_path / "guest-1.wav")]


def test_a_folders_copies_and_edits_of_one_recording_stay_separate(tmp_path, speech):
    talk = np.concatenate([np.tile(speech[: round(2.4 * RATE)], 6), speech])
    encode(tmp_path / "a.wav", talk)
    encode(tmp_path / "b.wav", np.tanh(8 * np.diff(talk, prepend=0)) / 4)
    fillerdet.cut(tmp_path / "a.wav", tmp_path / "c.wav")
    assert [row["speaker"] for row in stats(tmp_path)] == [None] * 3


@pytest.mark.parametrize("weeks", [1, 2])
def test_a_silent_week_is_no_speaker_of_another(tmp_path, speech, weeks):
    paths = [encode(tmp_path / f"{week}.wav", np.roll(speech, week * 5 * RATE)) for week in range(weeks)]
    paths.append(encode(tmp_path / "silent.wav", np.random.default_rng(0).normal(0, 1e-4, len(speech))))
    assert [row["speaker"] for row in stats(paths)] == [None] * len(paths)


def test_fillers_outside_the_given_turns_have_no_speaker(tmp_path):
    (turns := tmp_path / "turns.csv").write_text("start,end,speaker\n0,4.3,Ana\n")
    ana, rest = stats(SAMPLE, speakers=turns)
    assert (ana["speaker"], ana["fillers"], rest["speaker"], rest["fillers"]) == ("Ana", 1, None, 3)
    assert rest["speech_seconds"] == pytest.approx(9.6, abs=1)


@pytest.mark.parametrize("name", ["my talk", "talk 2", "talk 1 2", "my long talk"])
@pytest.mark.parametrize("speaker", ["Ana", "Ana Lee", "7"])
def test_an_rttm_with_spaces_in_its_names(tmp_path, name, speaker):
    (path := tmp_path / "a.rttm").write_text(f"SPEAKER {name} 1 0.500 12.000 <NA> <NA> {speaker} <NA> <NA>\n")
    assert read_turns(path) == {name: [Span(0.5, 12.5, speaker)]}


@pytest.mark.parametrize("command", ["stats", "hesitation"])
def test_the_extension_picks_the_format_or_is_refused(run, tmp_path, command):
    run(command, SAMPLE, "-o", "a.tsv")
    assert next(csv.DictReader((tmp_path / "a.tsv").open(), delimiter="\t"))["file"] == str(SAMPLE)
    assert "cannot write .xlsx" in run(command, SAMPLE, "-o", "a.xlsx", status=1).stderr


@pytest.mark.parametrize("option", ["--spans", "--speakers"])
def test_a_table_without_ends_is_refused(run, tmp_path, option):
    (tmp_path / "a.csv").write_text("start,speaker,label\n1,Ana,x\n")
    assert "no column end" in run("hesitation", SAMPLE, option, "a.csv", status=1).stderr


def test_a_speakers_name_is_shown_as_it_is_spelt(run, tmp_path):
    (tmp_path / "a.vtt").write_text("WEBVTT\n\n00:01.000 --> 00:03.000\n<v Q&amp;A>So, um, R&amp;D is next.\n")
    assert "&amp;amp;" not in run("clean", "a.vtt", "--format", "html").stdout
    run("clean", "a.vtt", "-o", "b.srt")
    assert "&amp;" not in (tmp_path / "b.srt").read_text()
    (tmp_path / "a.csv").write_text("start,end,speaker\n0,16,Q&A\n")
    run("report", SAMPLE, "--speakers", "a.csv", "-o", "a.html")
    assert ">Q&amp;A<" in (tmp_path / "a.html").read_text()


def test_the_models_own_scores_are_no_ratings_and_noise_is_not_called_learned(run, tmp_path, speech):
    (folder := tmp_path / "talks").mkdir()
    encode(folder / "talk.wav", np.tile(speech, 6))
    for name in ("talk.TextGrid", "talk.eaf", "scores.csv"):
        run("hesitation", folder / "talk.wav", "--features", "-o", folder / name)
    train = ["train", "talks", "--task", "hesitation", "-o", "model"]
    assert "no person's ratings" in run(*train, status=1).stderr
    chunks, random = fillerdet.hesitation(folder / "talk.wav")[:25], np.random.default_rng(0)
    rows = [f"talk.wav,{chunk['start']},{chunk['end']},{random.integers(1, 6)}\n" for chunk in chunks]
    (folder / "mine.csv").write_text("file,start,end,hesitation\n" + "".join(rows))
    for named in ([], ["--column", "hesitation"]):
        rated = read_rated_corpus(folder, named[1:], print)
        assert sum(len(item.ratings) for item in rated) == 25
    assert "no better than always guessing the mean" in run(*train).stderr

    run("report", SAMPLE, "--hesitation-model", "model", "-o", "a.html")
    assert "by your model, from 1 to 5" in (tmp_path / "a.html").read_text()
    assert (
        stats(SAMPLE, hesitation_model=tmp_path / "model")[0]["mean_hesitation"]
        > 1
        > stats(SAMPLE)[0]["mean_hesitation"]
    )
