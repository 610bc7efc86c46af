"""The Lightning wrapper: losses, held-out metrics, and the best weights so far."""

import gc
from collections import defaultdict
from copy import deepcopy
from typing import Any

import numpy as np
import torch
from pytorch_lightning import LightningModule
from torch import Tensor, nn
from torch.utils.data import DataLoader
from torchmetrics.classification import BinaryAveragePrecision

from fillerdet.core.labels import group_of
from fillerdet.methods.crnn.spans import SpanRule
from fillerdet.training.common.muon import Muon
from fillerdet.training.common.settings import TrainingSettings
from fillerdet.training.fillers.data.crops import Crops
from fillerdet.training.fillers.data.held_out import HeldOutWindows
from fillerdet.training.fillers.targets import allowed_classes, retention_loss, set_loss
from fillerdet.training.fillers.tuning import f1_curve
from fillerdet.training.start import Start

WEIGHT_DECAY = 0.05
EVENT_FRAME_WEIGHT = 2.0

# Fine-tuned weights decay toward the original's, or a few voices would undo what many taught.
# The pull weakens as the corpus grows past this many events.
PULL, FEW_EVENTS = 70, 150


class FillerModule(LightningModule):
    """`group` is the one whose held-out score picks the best weights."""

    def __init__(
        self, start: Start, crops: Crops, held_out: HeldOutWindows, group: str, run: TrainingSettings, workers: int
    ) -> None:
        super().__init__()
        network, settings, original, verifier = start
        self.verifier = verifier
        self.original = original.requires_grad_(False) if original else None
        self.network, self.settings, self.crops, self.held_out = network, settings, crops, held_out
        self.group, self.run, self.workers = group, run, workers
        self.columns = [1 + index for index, label in enumerate(settings.labels) if group_of(label) == group]
        width = network.classify.in_features
        self.imitate = None
        if crops.teacher.feature_count and run.feature_weight:
            self.imitate = nn.Sequential(
                nn.Linear(2 * width, 2 * width), nn.ReLU(), nn.Linear(2 * width, crops.teacher.feature_count)
            )
        self.average_precision = BinaryAveragePrecision(sync_on_compute=False)
        self.scores: dict[int, list[np.ndarray]] = defaultdict(list)
        self.best_score = -1.0
        self.best_weights = deepcopy(self.state_dict())
        self.best_scores: dict[int, Tensor] = {}
        if original:
            learns_new_class = network.classify.out_features > original.classify.out_features
            self.pull = PULL * FEW_EVENTS / max(FEW_EVENTS, crops.events.count) / (4 if learns_new_class else 1)
            # A small corpus would drag the normalisation to its own few voices.
            for layer in (original, *(layer for layer in network.modules() if isinstance(layer, nn.BatchNorm2d))):
                layer.eval()

    def configure_optimizers(self) -> Muon:
        trained = (parameter for parameter in self.parameters() if parameter.requires_grad)
        return Muon(trained, lr=0, weight_decay=0 if self.original else WEIGHT_DECAY)  # `Budget` sets the rate.

    def train_dataloader(self) -> DataLoader[Any]:
        # A resumed run must not see its first crops again, nor one process another's.
        self.crops.seed = (torch.initial_seed(), self.global_step, self.global_rank)
        # A forked worker that collected a discarded PyAV resampler would wait forever for its threads.
        gc.collect()
        return DataLoader(self.crops, self.run.batch_size, num_workers=self.workers)

    def val_dataloader(self) -> DataLoader[Any]:
        return DataLoader(self.held_out, batch_size=None)

    def training_step(self, batch: tuple[Tensor, Tensor, Tensor]) -> Tensor:
        features, targets, teacher = batch
        middle, top = self.network.encode(features)
        weights = torch.where(targets & self.crops.vague == 0, EVENT_FRAME_WEIGHT, 1.0)
        logits = self.network.classify(top)
        loss = set_loss(logits, targets, weights)
        self.log("train_loss", loss)
        if self.original:
            loss = loss + retention_loss(logits, self.original(features), targets)
        if self.verifier:
            loss = loss + self.verifier(features, targets, weights)
        scores, heard = teacher.float().tensor_split([logits.shape[-1]], dim=-1)
        loss = loss - self.run.score_weight * (weights * (scores * logits.float().log_softmax(-1)).sum(-1)).mean()
        if self.imitate:
            errors = (self.imitate(torch.cat([middle, top], dim=-1)).float() - heard).square().mean(dim=-1)
            loss = loss + self.run.feature_weight * (errors * (heard[..., 0] != 0)).mean()
        return loss

    def optimizer_step(self, *arguments: Any, **options: Any) -> None:
        super().optimizer_step(*arguments, **options)
        if self.original:
            rate = self.trainer.optimizers[0].param_groups[0]["lr"]
            pairs: list[tuple[nn.Module, nn.Module]] = [(self.network, self.original)]
            pairs += [(self.verifier.head, self.verifier.original)] if self.verifier else []
            for network, original in pairs:
                for weight, anchor in zip(network.parameters(), original.parameters(), strict=True):
                    if weight.shape == anchor.shape:
                        weight.detach().lerp_(anchor, rate * self.pull)

    def on_validation_epoch_start(self) -> None:
        self.scores.clear()
        self.average_precision.reset()

    def validation_step(self, window: tuple[int, Tensor, tuple[int, int], Tensor]) -> None:
        index, features, core, targets = window
        with torch.autocast(self.device.type, enabled=False):  # Thresholds are chosen on these scores.
            scores = self.network(features[None])[0, slice(*core)].softmax(dim=-1)
        self.scores[index].append(scores[:, 1:].cpu().numpy())
        allowed = allowed_classes(targets, scores.shape[-1]).sum(dim=-1)
        in_group = allowed_classes(targets, scores.shape[-1])[:, self.columns].sum(dim=-1)
        known = (in_group == 0) | (in_group == allowed)
        if known.any():
            self.average_precision.update(scores[known][:, self.columns].sum(dim=-1).clamp(max=1), in_group[known] > 0)

    def on_validation_epoch_end(self) -> None:
        score = float(self.average_precision.compute())
        scores = {index: np.concatenate(pieces) for index, pieces in self.scores.items()}
        scored = [(self.held_out.recordings[index].labelled, found) for index, found in scores.items()]
        event_f1 = f1_curve(scored, self.settings.labels, self.group, SpanRule()).max()
        self.log_dict({"dev_average_precision": score, "dev_f1": float(event_f1)})
        if score >= self.best_score:
            self.best_score, self.best_weights = score, deepcopy(self.state_dict())
            self.best_scores = {index: torch.from_numpy(found) for index, found in scores.items()}

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["best"] = (self.best_score, self.best_weights, self.best_scores)

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self.best_score, self.best_weights, self.best_scores = checkpoint["best"]
