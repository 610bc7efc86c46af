import zlib
from dataclasses import replace

import numpy as np
import onnxruntime
import pytest
import soundfile
import torch

from fillerdet import Model
from fillerdet.audio.log_mel import log_mel, mel_power, normalise
from fillerdet.core.clock import HOPS_PER_FRAME
from fillerdet.core.labels import Span
from fillerdet.corpus.types import Recording
from fillerdet.methods.crnn.model import BUNDLED_MODEL
from fillerdet.runtime.files import ASSETS
from fillerdet.training.common.export import LabelScores, exported
from fillerdet.training.common.settings import Augmentation
from fillerdet.training.fillers.augmentation.background import Backgrounds
from fillerdet.training.fillers.data.cache import Clip, cached_clip
from fillerdet.training.fillers.data.crops import Crops, TrainingRecording
from fillerdet.training.fillers.data.held_out import HeldOutWindows
from fillerdet.training.fillers.data.teacher import Teacher
from fillerdet.training.fillers.module import FillerModule
from fillerdet.training.fillers.saving import load_network, network_files, save_model


@pytest.fixture(scope="module")
def model():
    return Model()


@pytest.fixture
def network(model):
    return load_network(BUNDLED_MODEL, model.settings).eval().requires_grad_(False)


@pytest.mark.parametrize("length", [500, 50_001, 200_000])
def test_the_exported_graph_scores_as_torch_does(model, network, speech, tmp_path, length):
    samples = speech[40_000:][:length]
    expected = LabelScores(network)(torch.from_numpy(log_mel(samples, model.settings.features))[None])[0].numpy()
    session = onnxruntime.InferenceSession(exported(network, model.settings.features.bands))
    features = log_mel(samples, model.settings.features)
    assert session.run(None, {"features": features[None]})[0][0] == pytest.approx(expected, abs=1e-4)
    features_of_speech = log_mel(speech, model.settings.features)
    save_model(
        network_files(network, model.settings, [features_of_speech]), replace(model.settings, verifier=None), tmp_path
    )
    for quantised in (model, Model(tmp_path)):
        errors = np.abs(quantised.score(samples) - expected)
        assert errors.mean() < 0.01
        assert errors.max() < 0.2


def test_training_and_detection_compute_the_same_features(model, speech, tmp_path):
    settings = model.settings
    samples = speech[:160_000]
    soundfile.write(path := tmp_path / "a.wav", samples, 16_000, "FLOAT")
    take = TrainingRecording(Recording(path, 10, ()), cached_clip(path, tmp_path), np.ones(500, np.int32))
    crop = Crops([take], settings.labels, settings.features, Backgrounds(), Teacher(None, [], 3), Augmentation()).piece(
        take, 0, 500
    )
    (window,) = HeldOutWindows([take], settings)
    detected = log_mel(samples, settings.features)
    assert np.array_equal(normalise(mel_power(crop.signal, settings.features), settings.features), detected)
    assert np.array_equal(window.features, detected)


def test_the_network_looks_no_further_ahead_than_its_windows(model, network):
    features = torch.randn(1, 400, model.settings.features.bands, generator=torch.Generator().manual_seed(0))
    changed = features.clone()
    changed[:, (100 + model.settings.windows.lookahead_frames) * HOPS_PER_FRAME :] = 0
    assert torch.allclose(network(features)[:, :100], network(changed)[:, :100], atol=1e-5)
    assert model.settings.windows.lookahead_frames <= 32


def test_a_new_class_leaves_the_old_scores(model, network, speech):
    start = FillerModule.from_pretrained()
    start.add_labels(["um", "like"])
    assert start.settings.labels == (*model.settings.labels, "like")
    features = torch.from_numpy(log_mel(speech, model.settings.features))[None]
    assert torch.allclose(
        LabelScores(start.network).eval()(features)[..., :3], LabelScores(network)(features), atol=0.01
    )


def test_all_that_is_bundled_fits_a_wheel_of_forty_megabytes():
    assert sum(len(zlib.compress(path.read_bytes())) for path in ASSETS.rglob("*") if path.is_file()) <= 39e6


def test_a_lookalike_is_visited_more_often_than_other_speech(model, tmp_path):
    take = TrainingRecording(
        Recording(tmp_path, 2000, (Span(1000, 1000.3, "lookalike"),)), Clip(tmp_path, 0), np.ones(100_000, "i")
    )
    crops = Crops(
        [take], model.settings.labels, model.settings.features, Backgrounds(), Teacher(None, [], 3), Augmentation()
    )
    random = np.random.default_rng(0)
    firsts = np.array([crops.place(random, 250)[1] for _ in range(1000)])
    assert np.mean(np.abs(firsts - 49_900) < 150) == pytest.approx(0.2, abs=0.04)
