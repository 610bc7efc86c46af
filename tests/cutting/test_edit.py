"""`edit`, on recordings whose words are stored. The recogniser itself is tested in `tests/recognition`."""

import math
import os
import shlex
import stat
from dataclasses import replace

import numpy as np
import pysubs2
import pytest
import soundfile

import fillerdet
from fillerdet.detection.word_store import WordStore
from fillerdet.formats.stored.words import words_path
from fillerdet.language.vocabulary import spelling
from fillerdet.methods.candidates.method import DEFAULT_RECOGNISER
from tests.conversations import recorded, saved, turns
from tests.media import RATE, encode
from tests.spoken import FLUENT, raw_talk, store


@pytest.fixture
def talk(tmp_path, speech, words):
    return raw_talk(tmp_path / "my talk.wav", speech, words)


def spelt(text):
    return [*map(spelling, text.split())]


def test_one_command_makes_the_episode_and_its_captions(run, tmp_path, talk):
    lines = run("edit", talk.name, "-o", "episode.wav", "--labels", "marker").stdout.splitlines()
    assert lines[0].startswith("Cut 4 fillers, 1 repeat, 3.")
    assert lines[1] == "Wrote episode.wav, episode.srt"
    assert shlex.split(lines[2].partition(": ")[2]) == ["fillerdet", "review", talk.name, "--edit", "--labels=marker"]
    cues, (samples, _) = pysubs2.load(tmp_path / "episode.srt"), soundfile.read(tmp_path / "episode.wav")
    assert spelt(" ".join(cue.plaintext for cue in cues)) == spelt(f"{FLUENT} This voice is synthesized.")
    assert not fillerdet.detect(samples, RATE).events
    # The last sentence begins 0.2 s into the last 2.3 s.
    assert cues[-1].start / 1000 == pytest.approx(len(samples) / RATE - 2.1, abs=0.02)


def test_labels_add_to_the_default_ones_unless_they_name_a_filler(talk):
    def labels(**options):
        return {edit.label for edit in fillerdet.edit(talk, dry_run=True, **options).edits}

    assert labels(labels="retake") == {"uh", "um", "repeat", "pause"}
    assert labels(labels="um", max_pause=math.inf) == {"um"}
    assert labels(mode="mute") == {"uh", "um", "repeat"}


def test_a_timeline_gets_captions_too(tmp_path, talk):
    result = fillerdet.edit(talk, tmp_path / "episode.fcpxml")
    assert [path.name for path in result.outputs] == ["episode.fcpxml", "episode.srt"]


def test_captions_that_exist_are_not_replaced_and_nothing_is_written(run, tmp_path, talk):
    (tmp_path / "episode.srt").write_text("mine")
    assert "--overwrite" in run("edit", talk, "-o", "episode.wav", status=1).stderr
    assert (tmp_path / "episode.srt").read_text() == "mine"
    assert not (tmp_path / "episode.wav").exists()


def test_two_tracks_share_captions_that_name_each_speaker_and_ignore_bleed(tmp_path, speech, words):
    guest = [fillerdet.Word(16.1 + word.start / 0.88, 16.1 + word.end / 0.88, word.text) for word in words]
    tracks = [store(path, words + guest) for path in saved(tmp_path, recorded(turns(speech), bleed=20))]
    fillerdet.edit(tracks, tmp_path / "episode")
    cues = [cue.plaintext.partition(": ") for cue in pysubs2.load(tmp_path / "episode/episode.srt")]
    for speaker in ("host", "guest"):
        assert spelt(" ".join(text for name, _, text in cues if name == speaker)) == spelt(FLUENT)
    assert len({soundfile.info(tmp_path / "episode" / path.name).frames for path in tracks}) == 1


def test_a_corrected_spelling_reaches_the_captions_and_the_transcript(run, tmp_path, talk):
    words_path(talk).write_text(words_path(talk).read_text().replace("umbrella", "Ombrelle"))
    fillerdet.edit(talk, tmp_path / "episode.wav")
    assert "Ombrelle" in (tmp_path / "episode.srt").read_text()
    assert "Ombrelle" in run("transcribe", talk).stdout
    assert "Ombrelle" in run("transcribe", talk, "--transcript", words_path(talk)).stdout


def test_stored_words_are_of_one_recording_and_one_recogniser(talk):
    default = WordStore(DEFAULT_RECOGNISER, False, None)
    os.utime(talk, (0, 0))
    assert default.read(str(talk))
    assert not WordStore("openai/whisper-tiny", True, None).read(str(talk))
    talk.write_bytes(talk.read_bytes()[:-2] + b"\1\1")
    assert not default.read(str(talk))


def test_damaged_words_are_not_replaced(run, talk):
    words_path(talk).write_text(broken := words_path(talk).read_text().replace("},", "}", 1))
    assert "mend it" in run("edit", talk, "-o", "episode.wav", status=1).stderr
    assert words_path(talk).read_text() == broken


def test_the_words_of_a_private_recording_are_private(tmp_path, speech, words):
    (audio := encode(tmp_path / "talk.wav", speech)).chmod(0o600)
    assert stat.S_IMODE(words_path(store(audio, words)).stat().st_mode) == 0o600


def test_no_speech_is_named_and_nothing_is_written(run, tmp_path):
    audio = store(encode(tmp_path / "hum.wav", np.zeros(3 * RATE)), [])
    assert "no speech" in run("edit", audio, "-o", "out/episode.wav", status=1).stderr
    assert not (tmp_path / "out").exists()


def test_a_pause_that_a_knock_splits_is_shortened_and_the_knock_stays(tmp_path, speech, words):
    random, sentence = np.random.default_rng(0), speech[: round(2.3 * RATE)]
    tone, knock = random.normal(0, 1e-4, round(1.7 * RATE)), random.normal(0, 0.1, RATE // 10) * np.hanning(RATE // 10)
    said = [replace(word, end=min(word.end, 2.1)) for word in words[:4]]
    audio = encode(tmp_path / "talk.wav", np.concatenate([sentence, tone, knock, tone, sentence]))
    times = fillerdet.edit(store(audio, said + [word.shifted(5.8) for word in said]), dry_run=True).time_map
    assert times(6) - times(2.1) == pytest.approx(2.1, abs=0.2)
    assert times(4.1) - times(4) == pytest.approx(0.1)
