"""Real pretrained models, which the first run downloads."""

import csv
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile
from huggingface_hub import hf_hub_download

from fillerdet import SAMPLE, FillerdetError, detect
from fillerdet.corpus.reader import read_corpus
from fillerdet.evaluation.scoring import Comparison, figures
from fillerdet.language.vocabulary import spelling
from fillerdet.recognition.loading import load_recogniser
from tests.checks import assert_same_fillers

pytestmark = pytest.mark.slow

SMALL_CTC = "facebook/wav2vec2-base-960h"


@pytest.mark.parametrize("recogniser", [SMALL_CTC, "openai/whisper-tiny"])
def test_a_recogniser_finds_the_fillers_and_their_neighbours(recogniser, speech, clean):
    across_a_window_edge = np.pad(speech, (13 * 16_000, 0))
    events = detect(across_a_window_edge, 16_000, recogniser=recogniser).events
    assert_same_fillers(events, clean, shift=13, within=0.1)
    assert [spelling(event.after) for event in events[:2]] == ["wetried", "itsounded"]


@pytest.mark.parametrize("cached", ["config.json", "[!g]*"])
def test_the_files_that_a_cached_model_lacks_are_fetched(run, tmp_path, cached):
    """A download may have stopped, and other programs do not fetch generation_config.json."""
    load_recogniser(name := "openai/whisper-tiny")
    snapshot = Path(hf_hub_download(name, "config.json")).parent
    partial = tmp_path / "hub" / snapshot.relative_to(snapshot.parents[2])
    shutil.copytree(snapshot.parents[1] / "refs", partial.parents[1] / "refs")
    partial.mkdir(parents=True)
    for file in snapshot.glob(cached):
        shutil.copy(file, partial)
    environment = os.environ | {"HF_HUB_CACHE": str(tmp_path / "hub")}
    assert (
        "microphone" in run("transcribe", shutil.copy(SAMPLE, tmp_path), "--recogniser", name, env=environment).stdout
    )


def test_a_wrong_name_is_told_from_a_missing_connection(run):
    assert "no model of that name" in run("detect", SAMPLE, "--recogniser", "no/model", status=1).stderr


def test_another_whisper_cannot_listen():
    with pytest.raises(FillerdetError, match="Whisper small"):
        detect(SAMPLE, recogniser=SMALL_CTC, listener="openai/whisper-tiny")


def test_it_beats_the_crnn_on_a_stranger(real_corpus):
    recording = next(
        recording for recording in read_corpus(real_corpus).in_split("dev") if recording.source == "lecture"
    )
    samples, rate = soundfile.read(recording.path, 176 * 16_000, dtype="float32")
    spans = [span for span in recording.spans if span.end < 176]
    alone, with_words = (
        figures(Comparison(spans, detect(samples, rate, recogniser=name).events).tally(176))["f1 200ms"]
        for name in (None, SMALL_CTC)
    )
    assert with_words > alone


def test_label_writes_a_corpus_that_train_reads(run, tmp_path, speech, clean):
    (tmp_path / "raw/dev").mkdir(parents=True)
    for name in ("=one.wav", "dev/two.flac"):
        soundfile.write(tmp_path / "raw" / name, speech, 16_000)
    (tmp_path / "raw/=one.txt").write_text("A: This voice is synthesized. So, um, we tried the new microphone.")
    (tmp_path / "raw/broken.wav").write_text("no sound")
    command = ["label", "raw", "-o", "out", "--recogniser", SMALL_CTC]
    done = run(*command, status=1)
    assert "broken.wav" in done.stderr
    assert "2 recordings, model-labelled" in done.stdout

    one, two = read_corpus(tmp_path / "out").recordings
    assert (one.split, two.split) == ("", "dev")
    assert_same_fillers([span for span in one.spans if span.label in ("uh", "um")], clean, within=0.1)
    assert one.written[0].start < clean[0].start < clean[0].end < one.written[0].end
    assert "um" in run("train", "out", "-o", "model", "--dry-run").stderr
    assert "--overwrite" in run(*command, status=1).stderr
    assert next(csv.reader((tmp_path / "out/events.csv").open())) == ["file", "start", "end", "label", "confidence"]
