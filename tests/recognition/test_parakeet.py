"""The default recogniser, which the first run downloads. One test holds all, so that one worker loads it."""

import os

import numpy as np
import pysubs2
import pytest

import fillerdet
from fillerdet.formats.stored.words import read_words, words_path
from fillerdet.language.vocabulary import spelling
from fillerdet.recognition.tdt import TdtRecogniser
from tests.media import RATE, encode
from tests.spoken import FLUENT, stumbled

pytestmark = pytest.mark.slow


def test_a_raw_recording_becomes_an_episode_and_is_recognised_once(run, tmp_path, speech, words, clean, monkeypatch):
    # The border between two windows, at 22 s, falls inside a sentence.
    talk = encode(tmp_path / "talk.wav", np.pad(stumbled(speech, words)[0], (13 * RATE, 0)))
    assert "4 fillers, 1 repeat" in run("edit", talk, "-o", "episode.wav").stdout
    captions = " ".join(cue.plaintext for cue in pysubs2.load(tmp_path / "episode.srt"))
    # No word is lost or doubled. With or without a border, it mishears this voice's "lot better" and "record".
    pairs = zip(map(spelling, captions.split()), map(spelling, FLUENT.split()), strict=True)
    assert {said for heard, said in pairs if heard != said} <= {"lot", "better", "record"}
    assert captions.startswith("This voice is synthesized.")
    (heard,) = read_words(words_path(talk)).streams
    um = next(word for word in heard if spelling(word.text) == "um")
    assert um.start - 13 == pytest.approx(clean[0].start, abs=0.04)

    backwards = encode(tmp_path / "backwards.wav", speech[::-1])
    assert "language" in run("edit", backwards, "-o", "other.wav", status=1).stderr
    noise = encode(tmp_path / "noise.wav", np.random.default_rng(0).normal(0, 0.01, 5 * RATE))
    assert "no speech" in run("edit", noise, "-o", "other.wav", status=1).stderr
    assert not [*tmp_path.glob("other.*"), *tmp_path.glob("[bn]*.json")]

    monkeypatch.setattr(TdtRecogniser, "__call__", lambda *_: [fillerdet.Word(1, 2, "Again.")])
    assert "microphone" in run("transcribe", talk).stdout
    encode(talk, speech[: 2 * RATE])
    assert run("transcribe", talk).stdout == "Again.\n"


def test_a_first_run_with_no_network_says_so_and_writes_nothing(run, tmp_path, speech):
    offline = os.environ | {
        "HF_HUB_OFFLINE": "1",
        "HF_HOME": str(tmp_path / "hub"),
        "HF_HUB_CACHE": str(tmp_path / "hub"),
    }
    said = run("edit", encode(tmp_path / "talk.wav", speech), "-o", "episode.wav", status=1, env=offline).stderr
    assert "needs a download, but HF_HUB_OFFLINE is set" in said
    assert "hf download nvidia/parakeet-tdt-0.6b-v3 --revision" in said
    assert {path.name for path in tmp_path.iterdir()} <= {"talk.wav", "hub"}
