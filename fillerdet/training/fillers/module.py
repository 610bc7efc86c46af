"""The filler detector as a Lightning module: its losses, its validation metrics, and its export."""

import warnings
from collections import defaultdict
from collections.abc import Iterable
from copy import deepcopy
from dataclasses import replace
from itertools import groupby, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import numpy as np
import torch
from pytorch_lightning.utilities import rank_zero_only, rank_zero_warn
from torch import Tensor, nn
from torchmetrics import MeanMetric
from torchmetrics.classification import BinaryAveragePrecision

from fillerdet.core.clock import HOPS_PER_FRAME
from fillerdet.core.errors import FillerdetError
from fillerdet.core.labels import FILLER_GROUP, group_of
from fillerdet.corpus.reader import listed
from fillerdet.corpus.split import recording_key
from fillerdet.corpus.types import TRAIN
from fillerdet.methods.crnn.model import BUNDLED_MODEL, ENCODER_FILE, Model, read_settings
from fillerdet.runtime.files import StrPath
from fillerdet.runtime.stored import WEIGHTS_FILE
from fillerdet.training.common.losses import (
    allowed_classes,
    feature_distillation_loss,
    retention_loss,
    score_distillation_loss,
    set_loss,
)
from fillerdet.training.common.result import check_holds_no_model
from fillerdet.training.common.scheduling import ScheduledModule
from fillerdet.training.common.settings import TrainingSettings
from fillerdet.training.fillers.data.crops import Crops
from fillerdet.training.fillers.data.held_out import HeldOutWindow, event_count
from fillerdet.training.fillers.fusion import with_tuned_fusion
from fillerdet.training.fillers.metrics import EventF1
from fillerdet.training.fillers.network import CRNN
from fillerdet.training.fillers.saving import (
    OWN_NETWORK,
    checked_graph,
    load_network,
    network_files,
    new_network,
    new_settings,
    save_model,
    verifier_files,
    with_labels,
    with_weights,
)
from fillerdet.training.fillers.tuning import FEWEST_EVENTS_TO_TUNE, Scored, with_tuned_rules
from fillerdet.training.fillers.verifier import VerifierTuner

LEARNING_RATE, FINE_TUNING_RATE = 5e-3, 2e-4
EVENT_FRAME_WEIGHT = 2.0
# In fine-tuning, weight decay is toward the original weights, or a few voices would undo what many taught.
# The decay is this strong up to so many training events, and weaker on a larger corpus.
PULL, FEW_EVENTS = 70, 150
CROPS_TO_QUANTISE_ON = 50


class FillerModule(ScheduledModule):
    """A network that labels each frame of 20 ms. Fit it with a `FillerDataModule`, and then `export` it.

    `FillerModule()` is our CRNN with random weights, and `FillerModule.from_pretrained()` the bundled model.
    It logs `train_loss` at each step, and `epoch_loss`, `dev_f1` and `dev_average_precision` at each validation.

    network: a `torch.nn.Module` of your own. It maps log-mel features (batch, hops, 64) to logits
        (batch, hops // 2, 1 + labels), for any even number of hops. Class 0 is everything unlabelled.
    labels: the classes of its outputs from 1 on. By default those that the corpus marks, as in ("uh", "um").
    learning_rate: the peak rate. By default 0.005, or 0.0002 in fine-tuning.
    score_weight, feature_weight: the weights of the distillation losses, if the data has a teacher.
    """

    def __init__(
        self,
        network: nn.Module | None = None,
        labels: Iterable[str] = (),
        *,
        learning_rate: float | None = None,
        score_weight: float = TrainingSettings.score_weight,
        feature_weight: float = TrainingSettings.feature_weight,
    ) -> None:
        super().__init__()
        self.settings = new_settings(network)
        self.network: nn.Module = new_network(self.settings) if network is None else network
        self.learning_rate = learning_rate or LEARNING_RATE
        self.score_weight, self.feature_weight = score_weight, feature_weight
        # In fine-tuning: a frozen copy of the starting network, and the starting model's verifier.
        self.original: nn.Module | None = None
        self.verifier: VerifierTuner | None = None
        self.predict_features: nn.Module | None = None
        self.add_labels(listed(labels))
        self.epoch_loss = MeanMetric()
        # Every process validates on all held-out recordings, so there is nothing to gather.
        self.average_precision = BinaryAveragePrecision(sync_on_compute=False)
        self.window_scores: dict[int, list[np.ndarray]] = defaultdict(list)

    @classmethod
    def from_pretrained(
        cls,
        folder: StrPath | None = None,
        *,
        network: nn.Module | None = None,
        retrain: bool = False,
        learning_rate: float | None = None,
        **options: float,
    ) -> Self:
        """Load the bundled model, or the one in `folder`, to fine-tune both of its stages.

        network: a new instance of your own network, if the model was exported from one. It gets the saved weights.
        retrain: train as from random weights: at a high rate, and without staying near the original.
        """
        folder = Path(folder or BUNDLED_MODEL)
        settings = read_settings(folder)
        loaded = load_network(folder, settings) if network is None else with_weights(network, folder / WEIGHTS_FILE)
        module = cls(loaded, learning_rate=learning_rate or (None if retrain else FINE_TUNING_RATE), **options)  # type: ignore[arg-type]
        module.settings = settings
        module.verifier = VerifierTuner(Model(folder)) if settings.verifier else None
        if not retrain:
            module.original, module.weight_decay = deepcopy(loaded).requires_grad_(False), 0
        return module.train()

    @property
    def data(self) -> Any:
        """The `FillerDataModule` of the trainer, or None before there is one."""
        data = getattr(self._trainer, "datamodule", None)
        return data if hasattr(data, "crops") else None

    def add_labels(self, labels: Iterable[str]) -> None:
        """Add the labels that the model lacks. A user's network cannot grow, so its first labels are final."""
        before = self.settings.labels
        if isinstance(self.network, CRNN):
            self.settings = with_labels(self.settings, labels)
            if (count := 1 + len(self.settings.labels) - self.network.classify.out_features) > 0:
                self.network.add_classes(count)
        elif not before:
            self.settings = with_labels(self.settings, labels)

    def prepare_losses(self, crops: Crops) -> None:
        """Make the parts that depend on the data, and check a user's network before any time is spent on it."""
        if OWN_NETWORK in self.settings.architecture:
            self.check_network()
        if crops.teacher.feature_count and self.feature_weight and not self.predict_features:
            if isinstance(self.network, CRNN):
                width = 2 * self.network.classify.in_features
                layers = nn.Linear(width, width), nn.ReLU(), nn.Linear(width, crops.teacher.feature_count)
                self.predict_features = nn.Sequential(*layers)
            else:
                rank_zero_warn("Only the CRNN learns from a teacher's features. Your network learns from its scores.")
        has_new_class = isinstance(self.original, CRNN) and self.original.classify.out_features <= len(crops.labels)
        self.pull = PULL * FEW_EVENTS / max(FEW_EVENTS, crops.events.count) / (4 if has_new_class else 1)

    def check_network(self) -> None:
        labels, given = self.settings.labels, (1, 100, self.settings.features.bands)
        wanted = (1, given[1] // HOPS_PER_FRAME, 1 + len(labels))
        if (found := tuple(deepcopy(self.network).cpu().eval()(torch.zeros(given)).shape)) != wanted:
            raise FillerdetError(
                f"for features of shape {given}, the network must give logits of shape {wanted}, not {found}: a row "
                f"for every two hops, with the background class and then {', '.join(labels)}; see `labels`"
            )
        try:
            checked_graph(self.network, self.settings)
        except FillerdetError as error:
            rank_zero_warn(f"`export` will fail after training: {error}")

    def setup(self, stage: str) -> None:
        if not self.data:
            raise FillerdetError("a FillerModule needs its data as: fit(module, datamodule=FillerDataModule(corpus))")
        if self.verifier or self.original is not None:  # `train` freezes parts on purpose.
            warnings.filterwarnings("ignore", r"Found \d+ module\(s\) in eval mode")

    def train(self, mode: bool = True) -> Self:
        """Set the mode. In fine-tuning batch normalisation stays frozen, or it would follow a small corpus's voices."""
        super().train(mode)
        frozen: list[nn.Module] = [self.verifier] if self.verifier else []
        if self.original is not None:
            kinds = nn.BatchNorm1d, nn.BatchNorm2d
            frozen += [self.original, *(layer for layer in self.network.modules() if isinstance(layer, kinds))]
        for part in frozen:
            part.eval()
        return self

    def forward(self, features: Tensor) -> Tensor:
        """Map log-mel features (batch, hops, 64) to logits (batch, hops // 2, 1 + labels)."""
        return self.network(features)

    def training_step(self, batch: tuple[Tensor, Tensor, Tensor]) -> Tensor:
        features, targets, teacher = batch
        teacher_scores, teacher_features = teacher.float().tensor_split([1 + len(self.settings.labels)], dim=-1)
        weights = torch.where(targets & self.data.crops.vague == 0, EVENT_FRAME_WEIGHT, 1.0)
        if self.predict_features and isinstance(self.network, CRNN):
            states = self.network.encode(features)
            logits, predicted = self.network.classify(states[-1]), self.predict_features(torch.cat(states, dim=-1))
            loss = self.feature_weight * feature_distillation_loss(predicted, teacher_features)
        else:
            logits, loss = self(features), torch.zeros((), device=self.device)
        label_loss = set_loss(logits, targets, weights)
        self.log("train_loss", label_loss, prog_bar=True)
        self.epoch_loss.update(label_loss.detach())
        loss = loss + label_loss + self.score_weight * score_distillation_loss(logits, teacher_scores, weights)
        if self.original is not None:
            loss = loss + retention_loss(logits, self.original(features), targets)
        return loss + self.verifier(features, targets, weights) if self.verifier else loss

    def optimizer_step(self, *arguments: Any, **options: Any) -> None:
        """Take a step, and in fine-tuning move each weight a little back toward the original's."""
        super().optimizer_step(*arguments, **options)
        if self.original is not None:
            rate = self.trainer.optimizers[0].param_groups[0]["lr"]
            pairs: list[tuple[nn.Module, nn.Module]] = [(self.network, self.original)]
            pairs += [(self.verifier.head, self.verifier.original)] if self.verifier else []
            for network, original in pairs:
                for weight, anchor in zip(network.parameters(), original.parameters(), strict=True):
                    if weight.shape == anchor.shape:
                        weight.detach().lerp_(anchor, min(1, rate * self.pull))

    def on_train_batch_end(self, *_: Any, **__: Any) -> None:
        # Lightning validates when it is told to stop, but not when `max_steps` falls inside an epoch.
        self.trainer.should_stop |= 0 < self.trainer.max_steps <= self.trainer.global_step

    def probabilities(self, window: HeldOutWindow) -> Tensor:
        """Return the probability of each class in each frame of the window's core, as (frames, 1 + labels)."""
        with torch.no_grad(), torch.autocast(self.device.type, enabled=False):  # Detection runs in full precision.
            return self(window.features[None].to(self.device))[0, slice(*window.core)].softmax(dim=-1)

    def validation_step(self, window: HeldOutWindow) -> None:
        scores = self.probabilities(window)
        self.window_scores[window.recording].append(scores[:, 1:].cpu().numpy())
        columns = [1 + index for index, label in enumerate(self.settings.labels) if group_of(label) == self.data.group]
        allowed = allowed_classes(window.targets, scores.shape[-1])
        in_group = allowed[:, columns].sum(dim=-1)
        # A frame counts only if the labels say for sure that it is in the group, or that it is not.
        if (known := (in_group == 0) | (in_group == allowed.sum(dim=-1))).any():
            self.average_precision.update(scores[known][:, columns].sum(dim=-1).clamp(max=1), in_group[known] > 0)

    def on_validation_epoch_end(self) -> None:
        event_f1 = EventF1(self.settings.labels, self.data.group, sync_on_compute=False)
        for index, pieces in self.window_scores.items():
            event_f1.update(self.data.held_out.recordings[index].labelled, np.concatenate(pieces))
        self.log("dev_f1", event_f1.compute().to(self.device), prog_bar=True)
        for name, metric in {"dev_average_precision": self.average_precision, "epoch_loss": self.epoch_loss}.items():
            if metric.update_called:
                self.log(name, metric.compute())
            metric.reset()
        self.window_scores.clear()

    @rank_zero_only
    def export(self, folder: StrPath, *, checkpoint: StrPath | None = None, overwrite: bool = False) -> None:
        """Write a folder for `fillerdet detect --model`, with thresholds and calibration from the held-out recordings.

        checkpoint: a Lightning checkpoint to load first, such as a `ModelCheckpoint`'s `best_model_path`.
        overwrite: replace a model that the folder holds.
        """
        check_holds_no_model(folder := Path(folder), overwrite)
        if not self.settings.labels:
            raise FillerdetError("this FillerModule has no labels yet; fit it before you export it")
        if checkpoint:
            self.load_state_dict(torch.load(checkpoint, "cpu", weights_only=True)["state_dict"])
        data, settings = self.data, self.settings
        examples = [crop.signal for crop in islice(data.crops, CROPS_TO_QUANTISE_ON)] if data else []
        files = network_files(self.network, settings, examples)
        if verifier := self.verifier:
            files |= verifier_files(verifier.model.graphs[ENCODER_FILE], verifier.head, verifier.head.enter.in_features)
        if data:
            trained_on = " ".join(sorted(map(recording_key, data.corpus.in_split(TRAIN))))
            settings = replace(with_tuned_rules(settings, self.held_out_scores()), trained_on=trained_on)
            held_out = data.held_out.recordings
            if verifier and event_count((own.labelled for own in held_out), FILLER_GROUP) >= FEWEST_EVENTS_TO_TUNE:
                with TemporaryDirectory() as draft:
                    save_model(files, settings, Path(draft))
                    settings = with_tuned_fusion(Model(draft), held_out)
        save_model(files, settings, folder)

    def held_out_scores(self) -> Scored:
        """Return each held-out recording with the network's scores of it, as (frames, labels)."""
        was_training, held_out = self.training, self.data.held_out
        self.eval()
        scored = [
            (held_out.recordings[index].labelled, torch.cat([*map(self.probabilities, windows)])[:, 1:].cpu().numpy())
            for index, windows in groupby(held_out, lambda window: window.recording)
        ]
        self.train(was_training)
        return scored
