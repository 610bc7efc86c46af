"""Each recipe from start to end, on tiny data and for a few steps. Its models go to a temporary folder."""

import json
import re
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

from fillerdet import SAMPLE, Model, clean, detect, hesitation, train
from fillerdet.core.words import Word
from fillerdet.runtime.files import ASSETS
from fillerdet.runtime.onnx_sessions import open_graph
from tests.recipes.data import write_speech_data, write_text_data
from tests.spoken import timed

RUN_SCRIPT = Path(__file__).parents[2] / "experiments/recipes/fillers/run.sh"


@pytest.fixture
def assets(tmp_path):
    return shutil.copytree(ASSETS, tmp_path / "assets")


@pytest.fixture
def recipe(tmp_path, assets, monkeypatch):
    """Import a recipe's module, with other constants, and with its paths into the package led to the copy."""
    monkeypatch.setattr(sys, "argv", ["recipe", str(tmp_path / "data"), str(tmp_path / "work")])
    before = {path: path.stat().st_mtime_ns for path in ASSETS.rglob("*")}

    def recipe(name, **constants):
        module = import_module(f"experiments.recipes.{name}")
        for key, value in list(vars(module).items()):
            if isinstance(value, Path) and value.is_relative_to(ASSETS):
                monkeypatch.setattr(module, key, assets / value.relative_to(ASSETS))
        for key, value in constants.items():
            monkeypatch.setattr(module, key, value)
        return module

    yield recipe
    assert before == {path: path.stat().st_mtime_ns for path in ASSETS.rglob("*")}


@pytest.fixture
def speech_recipe(recipe, tmp_path):
    pytest.importorskip("pyworld", reason="needs the experiments extra, whose vocoder is compiled on installing")
    write_speech_data(tmp_path / "data")
    # One loaded encoder serves all recordings.
    recipe("fillers.encode", ProcessPoolExecutor=lambda *_: ThreadPoolExecutor(1), RECORDINGS_TO_FIT=2)
    return recipe


def is_new(assets, name):
    return (assets / name).read_bytes() != (ASSETS / name).read_bytes()


def test_the_filler_recipe(speech_recipe, assets, monkeypatch):
    monkeypatch.setattr("fillerdet.train", partial(train, batch_size=2, workers=0))
    counts = {kind: {"interview": 1} for kind in speech_recipe("fillers.copies").COUNTS}
    constants = {
        "copies": {"COUNTS": counts, "HOST_FRAMES": 400},
        "whisper_classifier": {"ROUNDS_OF_STEPS": (2, 2)},
        "crnn": {"STEPS": 2},
        "polish": {"RUNS": {1: 1, 2: 1}, "SETTLING_STEPS": 1},
        "gaps": {"STEPS": 2},
    }
    for stage in re.search("for stage in (.*);", RUN_SCRIPT.read_text())[1].split():
        speech_recipe(f"fillers.{stage}", **constants.get(stage, {})).main()
    made = ["model/model.onnx", *(f"candidates/{name}" for name in ("whisper.onnx", "gaps.onnx", "projection.npz"))]
    assert all(is_new(assets, name) for name in made)
    assert detect(SAMPLE, model=assets / "model", scores=True).scores.labels == ("uh", "um", "nonverbal")
    assert len(json.loads((assets / "candidates/fusion.json").read_text())) == 3


def test_the_verifier_and_music_recipes(speech_recipe, assets):
    """The second teacher is a download of 2.5 GB, so a stand-in answers for it."""
    training = speech_recipe("verifier.train")
    tiny = training.EncoderSettings("openai/whisper-tiny", "main", taps=(1, 2))
    speech_recipe("verifier.transcribe", recognised=lambda excerpts: [[Word(1.9, 2.2, "um")]] * len(excerpts))
    speech_recipe("verifier.bundle")
    settings = partial(training.Settings, tiny, steps=30, batch_size=1)
    speech_recipe("verifier.__main__", Settings=settings, current_commit=lambda: "abc").main()
    verifier = Model(assets / "model").settings.verifier
    assert (verifier.recipe["commit"], verifier.recipe["steps"], verifier.head["inputs"]) == ("abc", 30, 768)
    assert is_new(assets, "candidates/fusion.json")
    assert len(detect(SAMPLE, model=assets / "model").events) == 4

    speech_recipe("music", STEPS=2, BATCH=2, SPEECH_CLIPS=4, NOISE_CLIPS=4, MUSIC_CLIPS=4).main()
    (probability,) = open_graph(assets / "music.onnx").run(None, {"features": np.zeros((1, 9, 384), "f")})
    assert is_new(assets, "music.onnx") and 0 < probability.item() < 1


def test_the_hesitation_recipe(recipe, assets, tmp_path):
    write_speech_data(tmp_path / "data")
    recipe("hesitation", BOOKS=1).main()
    assert is_new(assets, "hesitation/committee.npz")
    assert all(-3 <= chunk["hesitation"] <= 3 for chunk in hesitation(SAMPLE, model=assets / "hesitation"))


@pytest.mark.parametrize(("name", "language"), [("english", "en"), ("french", "fr")])
def test_a_tagger_recipe(recipe, assets, tmp_path, name, language):
    """The real start is in the git history. The bundled French tagger has its architecture, and stands in for it."""
    fluent = write_text_data(tmp_path / "data/text")
    (speeches := tmp_path / "work/nltk_data/corpora/inaugural").mkdir(parents=True)
    (speeches / "a.txt").write_text(" ".join(map(" ".join, fluent)))
    steps = {"FIRST_STEPS": 1, "SECOND_STEPS": 1, "THIRD_STEPS": 1} if language == "en" else {"STEPS": 1, "SPLICED": 20}

    def starting_tagger(_, work):
        return shutil.copytree(ASSETS / "taggers/fr", work / "start")

    recipe(f"text.{name}", starting_tagger=starting_tagger, SENTENCES=60, COMMANDS=30, **steps).main()
    assert is_new(assets, f"taggers/{language}/model.onnx")
    assert clean("Il est, euh, parti.", model=assets / "taggers" / language) == "Il est parti."


def test_the_recognition_recipe(speech_recipe, assets, tmp_path):
    pytest.importorskip("pocketsphinx", reason="needs the experiments extra")
    from experiments.recipes.fillers.work import Work
    from fillerdet.recognition.tdt import TdtRecogniser

    class StandIn(TdtRecogniser):
        def __init__(self, name):
            pass

        def coarse_words(self, samples):
            doubled = [Word(10.3, 10.4, "no,"), Word(10.4, 10.5, "no."), Word(10.5, 10.7, "The"), Word(10.7, 11, "the")]
            return [*timed("This voice is synthesized. So,", 0.4), *doubled, Word(11, 11.4, "rain.")]

    speech_recipe("recognition.hearing", load_recogniser=StandIn)
    work = Work(tmp_path / "data", tmp_path / "work")
    speech_recipe("recognition.word_edges", STEPS=3).train_word_edges(work)
    speech_recipe("recognition.fusion").fit_fusion(work)
    speech_recipe("recognition.repeats").fit_repeats(work)
    assert all(is_new(assets, name) for name in ("word_edges.onnx", "candidates/fusion.json", "repeats.json"))
    # The teacher finds the sample's first word where the voice begins.
    assert np.load(work.array("edges", "interview-train"))[0, 0] == pytest.approx(0.2, abs=0.15)
