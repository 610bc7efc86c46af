"""Models that earlier releases wrote can still be fine-tuned."""

import numpy as np
import pytest
import torch

from fillerdet import Model
from fillerdet.audio.log_mel import log_mel
from fillerdet.text.tagging.tagger import Tagger
from fillerdet.training.common.export import LabelScores
from fillerdet.training.fillers.module import FillerModule
from fillerdet.training.text.module import load_tagger_network, network_scores
from tests.test_stored import CHIRP, STORED


def test_model_version_1():
    network = LabelScores(FillerModule.from_pretrained(STORED / "model-1").network).eval()
    features = torch.from_numpy(log_mel(CHIRP, Model(STORED / "model-1").settings.features))[None]
    assert network(features)[0].detach().numpy() == pytest.approx(np.loadtxt(STORED / "model-1-scores.txt"), abs=1e-4)


def test_model_version_3():
    assert FillerModule.from_pretrained(STORED / "model-3").verifier.head.enter.in_features == 6


@pytest.mark.parametrize("version", [1, 2])
def test_a_tagger(version, monkeypatch):
    monkeypatch.setattr("fillerdet.training.text.module.has_fast_bfloat16", lambda: False)
    tagger, words = Tagger(STORED / f"tagger-{version}"), "So, we um we went".split()
    scores = network_scores(load_tagger_network(tagger.folder, tagger.lexicon), tagger.lexicon, [words])[0]
    assert scores == pytest.approx(np.loadtxt(STORED / f"tagger-{version}-scores.txt"), abs=1e-3)
