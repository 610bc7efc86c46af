from itertools import islice

import numpy as np
import pytest
import soundfile
import torch

from fillerdet.audio.log_mel import FeatureSettings
from fillerdet.core.errors import FillerdetError
from fillerdet.core.labels import LABELS, Span
from fillerdet.corpus.types import Recording
from fillerdet.training.common.losses import allowed_classes, retention_loss, set_loss
from fillerdet.training.common.settings import Augmentation
from fillerdet.training.fillers.augmentation.background import Backgrounds
from fillerdet.training.fillers.data import crops
from fillerdet.training.fillers.data.cache import cached_clip
from fillerdet.training.fillers.data.teacher import Teacher
from fillerdet.training.fillers.targets import frame_targets


def test_each_frame_allows_what_the_labels_leave_open():
    spans = [Span(0.02, 0.04, "um"), Span(0.04, 0.06, "filler"), Span(0.06, 0.08, "unsure")]
    targets = torch.from_numpy(frame_targets(spans, 4, LABELS, unmarked=["nonverbal"]))
    assert allowed_classes(targets, 4).int().tolist() == [[1, 0, 0, 1], [0, 0, 1, 0], [0, 1, 1, 0], [1, 1, 1, 1]]


def test_unsure_frames_teach_nothing():
    logits = torch.randn(10, 4, generator=torch.Generator().manual_seed(0), requires_grad=True)
    targets = torch.from_numpy(frame_targets([Span(0, 0.1, "unsure")], 10, LABELS, unmarked=[]))
    set_loss(logits, targets, torch.ones(10)).backward()
    assert (logits.grad.abs().sum(dim=1) > 1e-6).tolist() == [False] * 5 + [True] * 5


def test_fine_tuning_keeps_a_class_that_the_corpus_never_marks():
    targets = torch.from_numpy(frame_targets([], 1, LABELS, unmarked=["nonverbal"]))
    breath, speech = torch.tensor([[0.0, -5, -5, 3]]), torch.tensor([[3.0, -5, -5, 0]])
    assert retention_loss(breath, breath, targets) == pytest.approx(0)
    assert retention_loss(speech, breath, targets) > 1


def test_targets_follow_the_sound_through_changes_of_speed_and_tempo(tmp_path, monkeypatch):
    monkeypatch.setattr(Backgrounds, "around", lambda _, random, speech: speech)
    monkeypatch.setattr(crops, "recoloured", lambda random, power, settings: power)
    time = np.arange(20 * 16_000) / 16_000
    soundfile.write(path := tmp_path / "a.wav", 0.5 * np.sin(2 * np.pi * 500 * time) * (time % 1 < 0.4), 16_000)
    spans = tuple(Span(second, second + 0.4, "uh") for second in range(20))
    take = crops.TrainingRecording(
        Recording(path, 20, spans), cached_clip(path, tmp_path), frame_targets(spans, 1000, LABELS, [])
    )
    agreement = []
    for crop in islice(
        crops.Crops(
            [take], LABELS, FeatureSettings(), Backgrounds(), Teacher(None, [], 3), Augmentation(without_speech=0)
        ),
        60,
    ):
        agreement.append(np.mean((crop.signal[::2].max(axis=1) > 1.3) == (crop.targets == 2)))
    assert np.median(agreement) > 0.95


def test_a_teachers_scores_become_probabilities_and_zeros_stay_unknown(tmp_path):
    np.save(tmp_path / "a.scores.npy", np.array([[0.5, 0.25, 0], [0, 0, 0]]))
    np.save(tmp_path / "a.npy", np.ones((2, 2)))
    rows = Teacher(tmp_path, ["a", "b"], labels=3).rows("a", np.arange(3))
    assert rows.tolist() == [[0.25, 0.5, 0.25, 0, 1, 1], [0, 0, 0, 0, 1, 1], [0] * 6]
    with pytest.raises(FillerdetError, match="4 columns"):
        Teacher(tmp_path, ["a"], labels=4)
