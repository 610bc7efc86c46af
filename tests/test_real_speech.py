"""The bundled model on real speech. docs/model-card.md has the figures."""

import csv
import json
import subprocess
import sys
from dataclasses import replace

import pytest
import soundfile

from fillerdet import LiveDetector, detect, evaluate, export
from fillerdet.conversation.conversation import Conversation
from fillerdet.core.labels import FILLERS
from fillerdet.corpus.reader import read_corpus
from fillerdet.evaluation.scoring import Comparison, figures


def test_evaluate_agrees_with_the_corpus_scorer_and_meets_the_floors(real_corpus, tmp_path, monkeypatch):
    detections, made = [], Conversation.detections

    def kept(conversation):
        """The scorer gets the same events, which saves detecting them twice."""
        detections.extend(found := made(conversation))
        return found

    monkeypatch.setattr(Conversation, "detections", kept)
    report = evaluate(real_corpus, split="dev")
    least, ours = report["thresholds"]["filler"], report["sources"]
    listed = [
        replace(own, events=[event for event in own.events if event.label in FILLERS and event.confidence >= least])
        for own in detections
    ]
    export(listed, tmp_path / "found.csv")
    scorer = [sys.executable, "-B", real_corpus.parent / "score.py", real_corpus, "--split", "dev"]
    theirs = json.loads(subprocess.check_output([*scorer, tmp_path / "found.csv", "--json"]))
    assert ours == {source: pytest.approx(row, rel=1e-3, abs=1.1e-3) for source, row in theirs.items()}
    assert ours["spontaneous"]["f1 200ms"] >= 0.9
    assert ours["spontaneous"]["written"] >= 0.8


def score_cut(corpus, command, split):
    scorer = [sys.executable, "-B", corpus.parent / "score_cut.py", corpus, "--split", split, "--json", "--"]
    return json.loads(subprocess.check_output([*scorer, *command, "cut"]))


def test_a_default_cut_takes_most_fillers_and_few_words(real_corpus, command):
    """Floors against regression. They are on `test`, as `dev` chose the thresholds."""
    english = score_cut(real_corpus, command, "test")
    assert english["spontaneous"]["gone"] >= 0.85 and english["spontaneous"]["right"] >= 0.95
    assert english["read"]["wrong"] <= 1


def test_no_fillers_in_noise_or_music(real_corpus, run):
    done = run("detect", real_corpus / "background/noise", real_corpus / "background/music", "--format", "csv")
    assert list(csv.DictReader(done.stdout.splitlines())) == []


def test_live_detection_scores_as_the_crnn_does_offline(real_corpus):
    recording = next(
        recording for recording in read_corpus(real_corpus).in_split("dev") if recording.source == "interview"
    )
    samples, rate = soundfile.read(recording.path, 240 * 16_000, dtype="float32")
    live = list(LiveDetector(rate).listen(samples[at : at + 1600] for at in range(0, len(samples), 1600)))
    scores = [
        figures(Comparison([span for span in recording.spans if span.end < 240], events).tally(240))["f1 200ms"]
        for events in (live, detect(samples, rate, method="crnn").events)
    ]
    assert scores[0] == pytest.approx(scores[1], abs=0.02)
