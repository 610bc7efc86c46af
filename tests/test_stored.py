"""Files that earlier releases wrote. They must open, whole, in every later one; never rewrite them."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from fillerdet import Detection, Event, FillerdetError, Model, Word, detect
from fillerdet.core.media import Video
from fillerdet.formats.stored.ratings import read_ratings
from fillerdet.formats.stored.result import read_result
from fillerdet.formats.stored.review import read_review, write_review
from fillerdet.formats.stored.words import StoredWords, read_words
from fillerdet.prosody.committee import read_committee
from fillerdet.prosody.features import FEATURES
from fillerdet.text.tagging.features import Lexicon
from fillerdet.text.tagging.tagger import Tagger

STORED = Path(__file__).parent / "stored"
CHIRP = np.sin(np.arange(4000) ** 2 / 9000).astype(np.float32)
VIDEO = Video("30000/1001", 1920, 1080, "01:00:00;00")


def test_result_version_1():
    events = (Event(1.5, 1.9, "um", 0.93), Event(7.0, 7.3, "uh", 0.6))
    assert read_result(STORED / "result-1.json") == [Detection("talk.mov", 12.5, events, ("uh", "um"), video=VIDEO)]


def test_transcript_version_1():
    stored = read_words(STORED / "talk-1.mov.words.json")
    assert stored == StoredWords(
        "00ff", "nvidia/parakeet-tdt-0.6b-v3", None, [[Word(1.5, 1.9, "Um,"), Word(2, 2.4, "más")], []]
    )
    assert [(word.is_aligned, word.is_guess) for word in stored.streams[0]] == [(True, False), (False, True)]


def test_review_version_1():
    """It did not note which edges a person had set, so those of all that they accepted are final."""
    review = read_review(STORED / "talk-1.mov.review.json")
    assert (review.path, review.duration, review.video) == (str(STORED / "talk.mov"), 12.5, VIDEO)
    assert review.events == (
        Event(1.5, 1.9, "um", 0.93, id="1", status="accepted", start_is_final=True, end_is_final=True),
        Event(7.0, 7.3, "uh", 0.6, id="2", status="rejected"),
    )


def test_review_version_2(tmp_path):
    review = read_review(STORED / "talk-2.mov.review.json")
    assert review.events[0] == Event(1.5, 1.9, "um", 0.93, id="a", status="accepted", end_is_final=True)
    assert (review.events[1].speaker, review.cut_thresholds, review.video.rotation) == ("Ana", {"filler": 0.85}, 90)
    write_review(review, tmp_path / "again.json")
    assert read_review(tmp_path / "again.json") == review


def test_result_version_1_with_speakers():
    (detection,) = read_result(STORED / "result-1-speakers.json")
    assert (detection.speakers, detection.events[0].speaker, detection.words[0].speaker) == (
        ("Ana", "Ben"),
        "Ana",
        "Ana",
    )
    assert (detection.events[1].text, detection.channels, detection.time_reference) == ("we", (2,), 36_000)
    assert detection.is_doubtful(detection.events[0])


def test_model_version_1_scores_as_it_did():
    """A tiny network with random weights."""
    model, expected = Model(STORED / "model-1"), np.loadtxt(STORED / "model-1-scores.txt")
    assert model.score(CHIRP) == pytest.approx(expected, abs=1e-4)


def test_model_version_2_has_its_calibration():
    """The same network, with 8-bit convolutions."""
    model = Model(STORED / "model-2")
    assert model.score(CHIRP) == pytest.approx(np.loadtxt(STORED / "model-1-scores.txt"), abs=0.02)
    assert model.settings.rules["filler"].calibration == (-1.5, 1.25, 2.0)
    assert Model(STORED / "model-1").settings.rules["filler"].confidence(0.8, seconds=0.1) == 0.8


def test_model_version_3_scores_with_its_verifier():
    """The same CRNN, and a tiny verifier with random weights."""
    scores = detect(CHIRP, 16_000, model=STORED / "model-3", scores=True).scores.values
    assert scores == pytest.approx(np.loadtxt(STORED / "model-3-scores.txt"), abs=0.02)
    assert Model(STORED / "model-3").settings.verifier.fusion.rule.cut_threshold == 0.7


def test_result_version_1_with_words():
    (event,) = read_result(STORED / "result-1-words.json")[0].events
    assert (event.before, event.label, event.after) == ("so", "um", "we tried")


@pytest.mark.parametrize(
    ("name", "read"),
    [
        ("result-1.json", read_result),
        ("talk-1.mov.review.json", read_review),
        ("model-1/model.json", lambda path: Model(path.parent)),
    ],
)
def test_a_later_version_is_refused(tmp_path, name, read):
    path = shutil.copytree(STORED, tmp_path / "stored") / name
    path.write_text(path.read_text().replace('"version": 1', '"version": 99'))
    with pytest.raises(FillerdetError, match="needs a newer fillerdet"):
        read(path)


def test_committee_version_1():
    """It learned fillers minus spectral change."""
    rows = np.array(
        [[float(name == "fillers") for name in FEATURES], [float(name == "spectral_change") for name in FEATURES]]
    )
    assert read_committee(STORED / "committee-1").rate(rows)[0] == pytest.approx([1, -1], abs=0.01)


def test_ratings_version_1():
    assert read_ratings(STORED / "talk-1.mov.ratings.json").ratings == {(1.5, 3.25): -2, (7, 9): 1}


def test_a_tagger_of_version_1_gets_the_inputs_that_it_learned_from():
    lexicon = Lexicon(["", "so", "we", "went"], np.arange(8, dtype=np.int8).reshape(4, 2), {"um"})
    inputs = np.column_stack([rows[0] for rows in lexicon.inputs(["So, we we- um we went to 2 ER?".split()]).values()])
    assert inputs == pytest.approx(np.loadtxt(STORED / "tagger-1-inputs.txt"), rel=1e-3)


@pytest.mark.parametrize("version", [1, 2])
def test_a_tagger_scores_as_it_did(version):
    tagger, words = Tagger(STORED / f"tagger-{version}"), "So, we um we went".split()
    stored = pytest.approx(np.loadtxt(STORED / f"tagger-{version}-scores.txt"), abs=1e-3)
    assert tagger.scores([words])[0] == stored
    assert [tag.label for tag in tagger.tags([words], threshold=1)[0]] == ["keep", "keep", "filler", "keep", "keep"]


def test_a_review_with_a_forced_cut_and_its_words_opens():
    review = read_review(STORED / "talk-2-with-words.mov.review.json")
    (forced,) = (event for event in review.events if event.is_forced)
    assert forced.moved_from == (1.55, 1.9)
    assert [(word.text, word.is_aligned) for word in review.words] == [("So,", True)]
