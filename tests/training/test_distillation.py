import math

import numpy as np
import pytest
import torch
from pytorch_lightning import Trainer

from fillerdet.training import FillerDataModule, FillerModule
from fillerdet.training.common.losses import feature_distillation_loss, score_distillation_loss


def test_the_score_loss_is_the_cross_entropy_and_is_least_at_the_teachers_scores():
    teacher = torch.tensor([[0.5, 0.25, 0.25]])
    assert score_distillation_loss(torch.zeros(1, 3), teacher) == pytest.approx(math.log(3))
    assert score_distillation_loss(torch.zeros(1, 3), teacher, torch.tensor([2.0])) == pytest.approx(2 * math.log(3))
    score_distillation_loss(logits := teacher.log().requires_grad_(), teacher).backward()
    assert logits.grad.abs().max() < 1e-6


def test_the_feature_loss_is_the_mean_squared_error():
    assert feature_distillation_loss(torch.zeros(1, 2), torch.tensor([[0.0, 4]])) == 8


@pytest.mark.parametrize("loss", [score_distillation_loss, feature_distillation_loss])
def test_frames_that_the_teacher_did_not_see_give_no_gradient(loss):
    ours = torch.tensor([[1.0, 2], [1, 2]], requires_grad=True)
    loss(ours, torch.tensor([[0.9, 0.1], [0, 0]])).backward()
    assert ours.grad.any(dim=1).tolist() == [True, False]


def test_a_student_follows_its_teachers_scores_and_predicts_its_features(toy_corpus, tmp_path):
    """The teacher calls every frame um, and its features are constant."""
    for path in toy_corpus.glob("*.wav"):
        np.save(tmp_path / f"{path.stem}.scores.npy", np.tile([0.0, 1], (600, 1)))
        np.save(tmp_path / f"{path.stem}.npy", np.tile([2.0, -1], (600, 1)))

    def student(**weights):
        torch.manual_seed(0)
        module, data = FillerModule(**weights), FillerDataModule(toy_corpus, teacher=tmp_path, batch_size=2)
        quiet = {"logger": False, "enable_checkpointing": False, "enable_progress_bar": False}
        Trainer(max_steps=25, limit_val_batches=0, **quiet).fit(module, datamodule=data)
        features = next(iter(data.train_dataloader())).signal
        return module, features, module(features).softmax(-1)[..., 2].mean()

    taught, features, um = student(score_weight=10, feature_weight=1)
    assert um > 0.5 > student(score_weight=0, feature_weight=0)[2]
    predicted = taught.predict_features(torch.cat(taught.network.encode(features), dim=-1))
    assert predicted.mean(dim=(0, 1)).tolist() == pytest.approx([2, -1], abs=0.5)
