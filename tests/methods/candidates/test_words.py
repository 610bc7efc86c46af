"""Repeats as events, cutting them, and transcripts."""

import json

import pytest
import soundfile
from praatio import textgrid

from fillerdet import SAMPLE, FillerdetError, cut, detect, stats, transcribe
from tests.media import encode
from tests.spoken import stumbled


@pytest.fixture
def stumbling(tmp_path, speech, words, transcript):
    samples, said = stumbled(speech, words)
    return encode(tmp_path / "talk.wav", samples), transcript(said)


def test_words_are_events_only_when_asked_for(stumbling):
    audio, said = stumbling
    assert {event.label for event in detect(audio, labels="all", transcript=said).events} <= {"uh", "um", "nonverbal"}
    repeats = [event for event in detect(audio, labels="words", transcript=said).events if event.label == "repeat"]
    assert [(event.start, event.text) for event in repeats] == [(3.8, "we tried the")]
    assert stats(audio, labels="repeat", transcript=said)[0]["repeat"] == 1
    with pytest.raises(FillerdetError, match="add --transcript"):
        detect(audio, labels="repeat")


def test_a_repeat_is_cut_from_one_take_to_the_same_point_in_the_other(stumbling, tmp_path, speech):
    audio, said = stumbling
    result = cut(audio, tmp_path / "cut.wav", labels="repeat", transcript=said)
    assert [edit.action for edit in result.edits] == ["removed"]
    assert soundfile.read(tmp_path / "cut.wav")[0] == pytest.approx(speech, abs=0.01)


def test_words_with_no_clean_edge_are_kept(tmp_path, speech):
    (tmp_path / "talk.txt").write_text("3.2\t3.3\tmarker\n")
    result = cut(encode(tmp_path / "talk.wav", speech), events=tmp_path / "talk.txt", labels="words", dry_run=True)
    assert [edit.reason for edit in result.kept] == ["no clean place to cut"]


def test_a_transcript_gains_its_fillers_or_loses_its_repeats(stumbling):
    audio, said = stumbling
    verbatim, fluent = (
        " ".join(word.text for word in transcribe(audio, transcript=said, clean=clean).words) for clean in (False, True)
    )
    assert "So, um we tried the we tried the new" in verbatim
    assert "we tried the new" in fluent.lower()
    assert fluent.count("tried") == 1
    assert " um " not in fluent


def test_each_format_of_a_transcript_is_read_back(run, tmp_path, transcript, words):
    for name in ("a.srt", "a.json", "a.TextGrid"):
        run("transcribe", SAMPLE, "--transcript", transcript(), "-o", name)
    tier = textgrid.openTextgrid(str(tmp_path / "a.TextGrid"), False).getTier("words")
    assert [entry.label for entry in tier.entries] == json.loads((tmp_path / "a.json").read_text())["text"].split()
    assert len(tier.entries) == len(words) + 4
    assert "--> " in (tmp_path / "a.srt").read_text()
