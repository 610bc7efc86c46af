"""Fine-tune the whole verifier, encoder and head, on augmented crops around fillers and their lookalikes."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from pytorch_lightning import LightningModule
from pytorch_lightning.callbacks import ModelCheckpoint
from torch import Tensor, nn
from torch.utils.data import DataLoader

from experiments.recipes.fillers.prepare import split_backgrounds
from experiments.recipes.fillers.work import Item, Work
from experiments.recipes.verifier.encoder import Encoder, EncoderSettings
from experiments.recipes.verifier.labels import LABELLED, TEACHER, TEACHER_FEATURES
from fillerdet.audio.log_mel import FeatureSettings
from fillerdet.core.clock import FRAME_SAMPLES, SAMPLE_RATE
from fillerdet.core.labels import FILLERS
from fillerdet.corpus.types import Recording
from fillerdet.training.common.hardware import quiet_trainer
from fillerdet.training.common.losses import OTHER, feature_distillation_loss, score_distillation_loss, set_loss
from fillerdet.training.common.settings import Augmentation
from fillerdet.training.fillers.augmentation.background import BACKGROUND_KINDS, Backgrounds
from fillerdet.training.fillers.data.cache import cached_clip
from fillerdet.training.fillers.data.crops import Crops, TrainingRecording
from fillerdet.training.fillers.data.teacher import Teacher
from fillerdet.training.fillers.module import EVENT_FRAME_WEIGHT
from fillerdet.training.fillers.targets import frame_targets
from fillerdet.training.fillers.verifier import VerifierHead

AUGMENTATION = Augmentation(
    without_speech=0.02,
    at_an_event=0.5,
    at_a_lookalike=0.42,
    with_another_talker=0.2,
    talker_decibels=(6, 26),
    retimed=0.6,
    shortest_event_frames=5,
    crop_seconds=2.6,
)
CHECKPOINT_STEPS, DECODED = 100, "decoded"


@dataclass(frozen=True)
class Settings:
    encoder: EncoderSettings = field(default_factory=EncoderSettings)
    augmentation: Augmentation = AUGMENTATION
    channels: int = 128
    dilations: tuple[int, ...] = (1, 2, 4, 8, 1)
    steps: int = 4400
    batch_size: int = 16
    encoder_rate: float = 1.2e-4
    head_rate: float = 2e-3
    feature_weight: float = 0.3
    seed: int = 0


def training_recording(work: Work, item: Item) -> TrainingRecording:
    clip = cached_clip(work.audio(item.name), work.folder / DECODED)
    labelled = Recording(work.audio(item.name), clip.samples / SAMPLE_RATE, tuple(item.spans), source=item.source)
    return TrainingRecording(labelled, clip, frame_targets(item.spans, clip.samples // FRAME_SAMPLES, FILLERS, ()))


def training_crops(work: Work, augmentation: Augmentation) -> Crops:
    recordings = [training_recording(work, item) for item in work.read_items(LABELLED)]
    files = (split_backgrounds(work.data / "corpus", kind)[0] for kind in BACKGROUND_KINDS)
    backgrounds = Backgrounds(*([cached_clip(path, work.folder / DECODED) for path in paths] for paths in files))
    teacher = Teacher(work.folder / TEACHER, [recording.labelled.path.stem for recording in recordings], len(FILLERS))
    return Crops(recordings, FILLERS, FeatureSettings(), backgrounds, teacher, augmentation)


class VerifierModule(LightningModule):
    def __init__(self, settings: Settings, crops: Crops) -> None:
        super().__init__()
        self.settings, self.crops = settings, crops
        clips = (recording.clip.read(0, 4 * SAMPLE_RATE) for recording in crops.recordings[::3])
        self.encoder = Encoder(settings.encoder, clips).train()
        self.head = VerifierHead(self.encoder.width, settings.channels, list(settings.dilations))
        self.imitate = nn.Linear(self.encoder.width, TEACHER_FEATURES)
        self.head.classify.bias.data = torch.tensor([0.0, -3, -3])

    def train_dataloader(self) -> DataLoader[Any]:
        self.crops.seed = (self.settings.seed, self.global_step)  # A resumed run must not see its first crops again.
        return DataLoader(self.crops, self.settings.batch_size)

    def configure_optimizers(self) -> Any:
        settings = self.settings
        parts = self.encoder, nn.ModuleList([self.head, self.imitate])
        groups = [{"params": part.parameters()} for part in parts]
        optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.05)
        rates = [settings.encoder_rate, settings.head_rate]
        schedule = torch.optim.lr_scheduler.OneCycleLR(
            optimiser, rates, settings.steps, pct_start=0.08, anneal_strategy="linear", cycle_momentum=False
        )
        return {"optimizer": optimiser, "lr_scheduler": {"scheduler": schedule, "interval": "step"}}

    def training_step(self, batch: tuple[Tensor, Tensor, Tensor]) -> Tensor:
        features, targets, teacher = batch
        encoded = self.encoder(features)
        logits = self.head(encoded).float()
        weights = torch.where(targets & OTHER == 0, EVENT_FRAME_WEIGHT, 1.0)
        scores, heard = teacher.float().tensor_split([logits.shape[-1]], dim=-1)
        # Where the Whisper classifier's scores are known, they and the labels made from them count half each.
        loss = set_loss(logits, targets, weights * (1 - scores.sum(-1) / 2))
        loss = loss + score_distillation_loss(logits, scores, weights) / 2
        # Predicting the larger encoder's features of the clean audio keeps what this one knows of speech sounds.
        return loss + self.settings.feature_weight * feature_distillation_loss(self.imitate(encoded), heard)


def trained(work: Work, settings: Settings, folder: Path) -> VerifierModule:
    """Train, or resume from the checkpoint in `folder`."""
    torch.manual_seed(settings.seed)
    module = VerifierModule(settings, training_crops(work, settings.augmentation))
    checkpoints = ModelCheckpoint(folder, "latest", every_n_train_steps=CHECKPOINT_STEPS, enable_version_counter=False)
    trainer = quiet_trainer(settings.steps, callbacks=[checkpoints], checkpoints=True, gradient_clip_val=1.0)
    trainer.fit(module, ckpt_path=next(folder.glob("latest.ckpt"), None))
    return module.eval()
