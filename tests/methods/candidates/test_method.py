"""With a transcript, so without any pretrained model."""

import json
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from fillerdet import SAMPLE, DamagedAudioError, Event, FillerdetError, detect
from fillerdet.core.labels import Span
from fillerdet.core.words import Word
from fillerdet.formats.stored.result import read_result
from fillerdet.methods.candidates import classifiers as experts
from fillerdet.methods.candidates.written_fillers import with_written
from tests.checks import assert_same_fillers
from tests.media import cut_short, encode


def test_fillers_come_with_their_neighbours(transcript, clean):
    events = detect(SAMPLE, transcript=transcript()).events
    assert_same_fillers(events, clean, within=0.1)
    assert (events[0].before, events[0].after) == ("synthesized. So,", "we tried")


def test_fillers_that_words_swallowed_are_found(transcript, words, clean):
    touching = [words[0], *(replace(word, start=before.end) for before, word in pairwise(words))]
    events = detect(SAMPLE, transcript=transcript(touching)).events
    assert_same_fillers(events, clean, within=0.1)
    assert events[0].after == "we tried"


def test_a_written_filler_is_surer_and_a_word_in_its_place_less_sure(words, speech, clean):
    """The filler is cut short, so that there is doubt to move."""
    filler, samples = clean[1], speech.copy()
    samples[round((filler.start + 0.2) * 16_000) : round((filler.end + 0.05) * 16_000)] = 0

    def confidence(*texts):
        added = [Word(filler.start, filler.start + 0.2, text) for text in texts]
        events = detect(samples, 16_000, transcript=sorted(words + added), threshold=0).events
        return max((event.confidence for event in events if event.overlap(filler) > 0), default=0)

    assert confidence("other") < confidence() < confidence("Uh,")


def test_a_written_filler_that_nothing_heard_needs_a_voice():
    voiced = np.arange(200) // 20 == 3
    assert with_written([], [Span(1, 2, "um"), Span(3, 3.5, "uh")], voiced) == [Event(1.2, 1.6, "um", 0.7)]


def test_level_and_channels_change_nothing(transcript, speech):
    noise = np.random.default_rng(0).normal(0, 0.01, len(speech))
    found = detect(np.stack([noise, speech / 500, speech / -500]), 16_000, transcript=transcript()).events
    assert_same_fillers(found, detect(speech, 16_000, transcript=transcript()).events)


def test_fillers_keep_their_times_in_later_windows(transcript, words, speech):
    late = [word.shifted(37) for word in words]
    found = detect(np.pad(speech, (37 * 16_000, 0)), 16_000, transcript=transcript(late)).events
    assert_same_fillers(found, detect(speech, 16_000, transcript=transcript()).events, shift=37, within=0.06)


@pytest.mark.parametrize("samples", [np.zeros(48_000), np.ones(5), np.random.default_rng(0).normal(size=400)])
def test_silence_and_scraps_have_no_events(transcript, samples):
    assert detect(samples, 16_000, transcript=transcript([]), labels="all").events == ()


def test_an_expert_scores_the_same_in_pieces(monkeypatch):
    tracks = np.random.default_rng(0).random((700, 19))
    whole = experts.classifier_scores(experts.GAPS, tracks)
    monkeypatch.setattr(experts, "FRAMES_AT_ONCE", 200)
    assert experts.classifier_scores(experts.GAPS, tracks) == pytest.approx(whole, abs=1e-5)


def test_a_transcript_in_milliseconds_is_refused(transcript, words):
    with pytest.raises(FillerdetError, match="in milliseconds"):
        detect(SAMPLE, transcript=transcript([(1000 * a, 1000 * b, text) for a, b, text, _ in words]))


def test_a_truncated_recording_is_not_blamed_on_its_transcript(transcript, speech, clean, tmp_path):
    with pytest.raises(DamagedAudioError, match="truncated") as raised:
        detect(cut_short(encode(tmp_path / "a.wav", speech), 0.55), transcript=transcript())
    assert_same_fillers(raised.value.detection.events, clean[:2], within=0.1)


def test_a_short_second_stream_does_not_refuse_the_transcript(transcript, speech, clean, tmp_path):
    path = encode(tmp_path / "a.mkv", speech, np.zeros(16_000), codec="flac")
    assert_same_fillers(detect(path, transcript=transcript()).events, clean, within=0.1)


def test_given_events_are_cut_without_a_recogniser(run):
    run("detect", SAMPLE, "-o", "found.json")
    options = "--events", "found.json", "--recogniser", "./none"
    assert "Cut 4" in run("cut", SAMPLE, *options, "-o", "cut.wav").stdout


def test_a_transcript_needs_no_torch_and_a_recogniser_says_how_to_get_it(transcript):
    hidden = "import sys; sys.modules.update(torch=None, transformers=None); from fillerdet.cli import main; main()"

    def without_torch(*options):
        return subprocess.run(
            [sys.executable, "-c", hidden, "detect", "--sample", *options], capture_output=True, text=True
        )

    assert "synthesized. So, ... um ... we tried" in without_torch("--transcript", transcript()).stdout
    assert re.search('pip install .*"torch>=.*"transformers>=', without_torch("--method", "candidates").stderr)


def test_the_other_commands_take_it(run, transcript, words, clean, tmp_path):
    """A written filler names its class, so this wrong one shows that the transcript was used."""
    option = ["--transcript", transcript(sorted([*words, Word(clean[0].start, clean[0].end, "uh")]))]
    assert clean[0].label == "um"
    run("detect", SAMPLE, *option, "-o", "found.json")
    assert read_result(tmp_path / "found.json")[0].events[0].after == "we tried"
    assert run("export", "found.json", "--format", "json").stdout == (tmp_path / "found.json").read_text()
    assert json.loads(run("cut", SAMPLE, *option, "--dry-run", "--format", "json").stdout)["edits"][0]["label"] == "uh"
    (row,) = json.loads(run("stats", SAMPLE, *option, "--format", "json").stdout)["rows"]
    assert (row["uh"], row["words"], row["fillers_per_100_words"]) == (3, len(words), round(400 / len(words), 3))
    run("report", SAMPLE, *option, "-o", "page.html")
    assert ">3 uh<" in (tmp_path / "page.html").read_text()


def test_words_in_memory(transcript, words):
    expected = detect(SAMPLE, transcript=transcript())
    for given in (json.loads(transcript().read_text()), words, [(word.start, word.end, word.text) for word in words]):
        assert detect(SAMPLE, transcript=given) == expected
    assert list(expected.words) == words


def test_several_recordings_need_a_folder_and_a_changed_transcript_is_read_again(run, transcript, words, tmp_path):
    for name in "ab":
        shutil.copy(SAMPLE, tmp_path / f"{name}.opus")
        transcript(name=f"words/{name}.json")
    command = ["detect", "a.opus", "b.opus", "-o", "out/", "--transcript"]
    assert "give a folder" in run(*command, "words/a.json", status=1).stderr
    run(*command, "words")
    assert "2 already done" in run(*command, "words").stderr
    transcript(words[:-1], "words/b.json")
    assert "2 written" in run(*command, "words").stderr
