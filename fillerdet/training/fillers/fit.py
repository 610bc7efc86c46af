"""One training run, from a corpus to a saved model."""

import shutil
import warnings
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

import torch
from pytorch_lightning import Trainer
from pytorch_lightning.utilities import rank_zero_only
from pytorch_lightning.utilities.exceptions import SIGTERMException
from threadpoolctl import threadpool_limits

from fillerdet.core.errors import FillerdetError
from fillerdet.core.labels import FILLER_GROUP, group_of
from fillerdet.corpus.split import recording_key
from fillerdet.corpus.types import DEV, TRAIN, Corpus, Recording
from fillerdet.methods.crnn.model import ENCODER_FILE, Model, ModelSettings
from fillerdet.runtime.progress import OnNote, OnProgress
from fillerdet.training.budget import Budget
from fillerdet.training.common.hardware import quieten_lightning, share_cores, speed_up_cpu, trainer_settings
from fillerdet.training.common.settings import TrainingSettings
from fillerdet.training.fillers.curves import Curves
from fillerdet.training.fillers.data.crops import Crops
from fillerdet.training.fillers.data.held_out import HeldOutWindows
from fillerdet.training.fillers.fusion import with_tuned_fusion
from fillerdet.training.fillers.module import FillerModule
from fillerdet.training.fillers.saving import crnn_files, save_model, verifier_files
from fillerdet.training.fillers.teacher import Teacher
from fillerdet.training.fillers.tuning import Scored, tuned_rule
from fillerdet.training.material import held_out_sample, scene_of, training_recordings
from fillerdet.training.resume import Checkpoints, checkpoint_to_resume
from fillerdet.training.start import starting_point

LEARNING_RATE = 5e-3
FINE_TUNING_RATE = 2e-4
# A threshold chosen on fewer would be luck.
FEWEST_EVENTS_TO_TUNE = 50
CROPS_TO_QUANTISE_ON = 50


def is_main_process() -> bool:
    """Several devices each run the whole command. Only one of them speaks and saves."""
    return rank_zero_only.rank == 0  # type: ignore[attr-defined]


def event_count(recordings: Sequence[Recording], group: str) -> int:
    return sum(group_of(span.label) == group for recording in recordings for span in recording.spans)


def deciding_group(corpus: Corpus, held_out: Sequence[Recording]) -> str:
    """Fillers pick the best weights, unless the corpus is about something else."""
    groups = list(dict.fromkeys(map(group_of, corpus.labels)))
    if not groups:
        raise FillerdetError(f"{corpus.folder}: no label names a class; see --map, --classes and --tier")
    for group in groups:
        if not event_count(corpus.in_split(TRAIN), group):
            raise FillerdetError(f"{corpus.folder}: no recording that trains has a {group} event")
    best = max(
        groups,
        key=lambda label: (label == FILLER_GROUP and event_count(held_out, label) > 0, event_count(held_out, label)),
    )
    if not event_count(held_out, best):
        raise FillerdetError(
            f"{corpus.folder}: no held-out recording has an event; training needs at least two recordings with events"
        )
    return best


def with_tuned_rules(settings: ModelSettings, scored: Scored) -> ModelSettings:
    rules = dict(settings.rules)
    for group, rule in settings.rules.items():
        if event_count([recording for recording, _ in scored], group) >= FEWEST_EVENTS_TO_TUNE:
            rules[group] = tuned_rule(scored, settings.labels, group, rule)
    return replace(settings, rules=rules)


def fit(corpus: Corpus, run: TrainingSettings, on_progress: OnProgress, on_note: OnNote) -> list[Recording]:
    """Trains, and saves the best model. Returns the held-out recordings that chose it."""
    held_out = held_out_sample(corpus.in_split(DEV), corpus.labels)
    group = deciding_group(corpus, held_out)
    torch.manual_seed(run.seed)
    start = starting_point(run.start, corpus.labels)
    if run.retrain:
        start = start._replace(original=None)
    hardware, workers = trainer_settings(run), share_cores(run)
    speed_up_cpu()

    checkpoint = checkpoint_to_resume(corpus, run)
    recordings = training_recordings(
        [*held_out, *corpus.in_split(TRAIN)], corpus.labels, start.settings.labels, run, on_progress
    )
    labels, learned_from = start.settings.labels, recordings[len(held_out) :]
    teacher = Teacher(run.teacher, [recording.labelled.path.stem for recording in learned_from], len(labels))
    scene = scene_of(corpus, run, on_progress)
    crops = Crops(learned_from, labels, start.settings.features, scene, teacher, run.augmentation)
    module = FillerModule(
        start, crops, HeldOutWindows(recordings[: len(held_out)], start.settings), group, run, workers
    )

    rate = run.learning_rate or (FINE_TUNING_RATE if start.original else LEARNING_RATE)
    budget = Budget(rate, run.max_minutes, run.max_steps)
    doing = "Resuming" if checkpoint else "Training"
    on_note(f"{doing} on {hardware['accelerator']}, for up to {run.max_minutes:g} minutes in all")
    quieten_lightning()
    with warnings.catch_warnings(), threadpool_limits(1, "blas"):
        warnings.filterwarnings("ignore", module="pytorch_lightning|lightning_fabric|torchmetrics|torch")
        trainer = Trainer(
            **hardware,
            callbacks=[budget, Curves(run.output, budget, on_progress), Checkpoints(run.run_folder, budget)],
            default_root_dir=run.run_folder,
            max_epochs=-1,
            gradient_clip_val=1.0,
            num_sanity_val_steps=0,
            logger=False,
            enable_checkpointing=False,
            enable_progress_bar=False,
            enable_model_summary=False,
        )
        try:
            trainer.fit(module, ckpt_path=checkpoint)
        except (SystemExit, SIGTERMException) as stop:  # How Lightning ends on Ctrl-C or a signal.
            on_note("Stopped. The same command resumes from the last checkpoint.")
            raise KeyboardInterrupt from stop

    if is_main_process():
        module.load_state_dict(module.best_weights)
        scored = [(recordings[index].labelled, scores.numpy()) for index, scores in module.best_scores.items()]
        trained_on = " ".join(sorted(map(recording_key, corpus.in_split(TRAIN))))
        settings = replace(with_tuned_rules(start.settings, scored), trained_on=trained_on)
        files = crnn_files(module.network, settings, (crop.signal for crop in islice(crops, CROPS_TO_QUANTISE_ON)))
        if verifier := module.verifier:
            files |= verifier_files(verifier.model.graphs[ENCODER_FILE], verifier.head, verifier.head.enter.in_features)
            if event_count(held_out, FILLER_GROUP) >= FEWEST_EVENTS_TO_TUNE:
                save_model(files, settings, draft := run.run_folder / "draft")
                settings = with_tuned_fusion(Model(draft), recordings[: len(held_out)])
        save_model(files, settings, run.output)
        shutil.rmtree(run.run_folder)
    return held_out
