"""`train --task fillers`: read the corpus, train, and compare the models. Only the training itself imports torch."""

from collections.abc import Mapping, Sequence
from typing import Any

from fillerdet.core.labels import group_of
from fillerdet.corpus.reader import open_corpus
from fillerdet.corpus.split import with_splits
from fillerdet.corpus.summary import summarise
from fillerdet.corpus.types import Recording
from fillerdet.detection.detector import Detector
from fillerdet.evaluation.mistakes import members
from fillerdet.evaluation.results import evaluate_recordings, total
from fillerdet.evaluation.scoring import f1
from fillerdet.methods.crnn.model import Model
from fillerdet.runtime.files import StrPath
from fillerdet.runtime.progress import OnNote, OnProgress, ignore
from fillerdet.training.common.result import Gain, TrainingResult, check_can_train
from fillerdet.training.common.settings import TrainingSettings, is_first_process


def train_fillers(
    corpus: StrPath,
    run: TrainingSettings,
    reading: Mapping[str, Any],
    dry_run: bool,
    on_progress: OnProgress,
    on_note: OnNote,
) -> TrainingResult:
    """Train a filler detector. `reading` has the options `mapping`, `classes` and `tiers`."""
    before = Model(run.start) if run.start else None
    if not dry_run:
        check_can_train(run)
    on_note = on_note if is_first_process() else ignore
    classes = (*reading["classes"], *(before.settings.labels if before else ()))
    read = with_splits(open_corpus(corpus, reading["mapping"], classes, reading["tiers"]))
    on_note((summary := summarise(read)) + "\n")
    if dry_run:
        return TrainingResult(summary)
    from fillerdet.training.common.hardware import share_cores
    from fillerdet.training.fillers.data.datamodule import FillerDataModule
    from fillerdet.training.fillers.fit import fit

    data = FillerDataModule(
        read,
        batch_size=run.batch_size,
        num_workers=share_cores(run),
        augmentation=run.augmentation,
        background=run.background,
        teacher=run.teacher,
        cache=run.run_folder / "audio",
        on_progress=on_progress,
    )
    if not fit(data, read, run, on_progress, on_note):
        return TrainingResult(summary)
    held_out = [recording.labelled for recording in data.held_out.recordings]
    groups = list(dict.fromkeys(map(group_of, read.labels)))
    old, new = (
        held_out_f1(held_out, groups, model, on_progress) if model else {} for model in (before, Model(run.output))
    )
    gains = {group: Gain(events, old[group][1] if old else None, after) for group, (events, after) in new.items()}
    return TrainingResult(summary, run.output, gains)


def held_out_f1(
    recordings: Sequence[Recording], groups: Sequence[str], model: Model, on_progress: OnProgress
) -> dict[str, tuple[int, float]]:
    """Return the number of reference events and the F1 with the 200 ms collar, for each label group."""
    detector = Detector("all", 0, model)
    thresholds = {group: rule.threshold for group, rule in detector.method.settings.rules.items()}
    evaluated = evaluate_recordings(recordings, detector, thresholds, on_progress)
    totals = {group: total(evaluated, members(group, model.settings.labels) or [group]) for group in groups}
    return {
        group: (counts["reference"], round(f1(counts["right 200ms"], counts["false 200ms"], counts["reference"]), 3))
        for group, counts in totals.items()
    }
