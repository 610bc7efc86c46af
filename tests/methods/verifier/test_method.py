import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest

from fillerdet import SAMPLE, FillerdetError, Model, detect
from fillerdet.methods.crnn.model import BUNDLED_MODEL
from fillerdet.methods.crnn.spans import find_events

OLD_MODEL = Path(__file__).parents[2] / "stored/model-2"


def test_the_default_is_the_verifier():
    assert detect(SAMPLE) == detect(SAMPLE, method="verifier") != detect(SAMPLE, method="crnn")


def test_the_crnn_alone_never_starts_the_verifier(speech):
    model = Model()
    found = detect(speech, 16_000, model=model, method="crnn").events
    assert list(model.sessions) == ["model.onnx"]
    assert list(found) == find_events(
        model.score(speech), model.settings.labels, model.settings.rules_for(["uh"], None)
    )


def test_a_model_without_a_verifier_is_its_crnn():
    default, alone = (detect(SAMPLE, model=OLD_MODEL, method=method, scores=True) for method in (None, "crnn"))
    assert np.array_equal(default.scores.values, alone.scores.values)
    with pytest.raises(FillerdetError, match="has no verifier"):
        detect(SAMPLE, model=OLD_MODEL, method="verifier")


def test_a_pickled_model_needs_no_folder(tmp_path, speech, clean):
    pickled = pickle.dumps(Model(shutil.copytree(BUNDLED_MODEL, tmp_path / "model")))
    shutil.rmtree(tmp_path / "model")
    assert detect(speech, 16_000, model=pickle.loads(pickled)).events == clean


@pytest.mark.parametrize("name", ["encoder.onnx", "verifier.onnx"])
def test_a_damaged_or_missing_graph_is_named(run, tmp_path, name):
    path = shutil.copytree(BUNDLED_MODEL, tmp_path / "model") / name
    path.write_bytes(path.read_bytes()[:5000])
    assert f"{name}: damaged" in run("detect", SAMPLE, "--model", "model", status=1).stderr
    path.unlink()
    assert name in run("detect", SAMPLE, "--model", "model", status=1).stderr
