"""Training a model on a user's corpus, and saying what that gained. Only the run itself imports torch."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

from fillerdet.core.errors import FillerdetError
from fillerdet.core.labels import checked_task, group_of
from fillerdet.corpus.reader import listed, open_corpus
from fillerdet.corpus.split import with_splits
from fillerdet.corpus.summary import summarise
from fillerdet.corpus.text import read_text_corpus
from fillerdet.corpus.types import Recording
from fillerdet.detection.detector import Detector
from fillerdet.evaluation.mistakes import members
from fillerdet.evaluation.results import evaluate_recordings, total
from fillerdet.evaluation.scoring import f1
from fillerdet.language.identification import language_code
from fillerdet.methods.crnn.model import BUNDLED_MODEL, Model
from fillerdet.runtime.files import StrPath
from fillerdet.runtime.progress import OnNote, OnProgress, ignore
from fillerdet.text.choosing import has_tagger
from fillerdet.text.tagging.tagger import BUNDLED_TAGGERS
from fillerdet.training.common.result import Gain, TrainingResult, check_can_train
from fillerdet.training.common.settings import TrainingSettings
from fillerdet.training.hesitation.train import train_hesitation
from fillerdet.training.text.train_rewriter import train_rewriter
from fillerdet.training.text.train_tagger import train_tagger

FINE_TUNING_MINUTES, FROM_NOTHING_MINUTES, TEXT_MINUTES = 10, 60, 2


def train(
    corpus: StrPath,
    output: StrPath,
    *,
    task: str = "fillers",
    start: StrPath | None = None,
    max_minutes: float | None = None,
    mapping: Mapping[str, str] | None = None,
    classes: str | Iterable[str] = (),
    tiers: str | Iterable[str] = (),
    language: str | None = None,
    fillers: str | Iterable[str] = (),
    rewrite: bool = False,
    dry_run: bool = False,
    on_progress: OnProgress = ignore,
    on_note: OnNote = ignore,
    **settings: Any,
) -> TrainingResult:
    """Fine-tune a model on a labelled corpus, or train one from nothing. Call it again to resume.

    task: "fillers" for recordings, "text" for tagged words or pairs of texts, or "hesitation" for rated stretches.
    start: the model's folder to begin from, or "none". By default the bundled model.
    max_minutes: by default 10, or 60 from nothing, or 2 for text.
    mapping, classes, tiers: as for `evaluate`.
    language, fillers: of text. A language with no bundled tagger can learn from fluent text alone.
    rewrite: of text. Fine-tune a sequence-to-sequence model, which `start` may name, so that words can also move.
    settings: the command's other options, such as `max_steps`, `retrain`, `teacher`, `seed` and `overwrite`, and
        `learning_rate`, `batch_size`, `feature_weight` and `score_weight`.
    """
    if unknown := settings.keys() - {field.name for field in fields(TrainingSettings)}:
        raise FillerdetError(f"there is no option named {min(unknown)}")
    if checked_task(task) != "text" and rewrite:
        raise FillerdetError("--rewrite needs --task text")
    if task == "hesitation":
        overwrite = bool(settings.get("overwrite"))
        return train_hesitation(corpus, Path(output), listed(tiers), overwrite, dry_run, on_progress, on_note)
    if rewrite:
        run = TrainingSettings(
            Path(output), starting_folder(start, None), max_minutes or FINE_TUNING_MINUTES, **settings
        )
        return train_rewriter(corpus, run, language, dry_run, on_progress, on_note)
    if task == "text":
        code = language_code(language)
        # Fine-tuning needs labels, so with none a named language begins anew.
        is_new = not has_tagger(code) or bool(language and not read_text_corpus(corpus, may_be_empty=True))
        first = starting_folder(start, None if is_new else BUNDLED_TAGGERS / code)
        minutes = max_minutes or (TEXT_MINUTES if first else FINE_TUNING_MINUTES)
        run = TrainingSettings(Path(output), first, minutes, **settings)
        return train_tagger(corpus, run, language, listed(fillers), dry_run, on_progress, on_note)
    folder = starting_folder(start, BUNDLED_MODEL)
    settings |= {name: Path(settings[name]) for name in ("background", "teacher") if settings.get(name)}
    run = TrainingSettings(
        Path(output), folder, max_minutes or (FINE_TUNING_MINUTES if folder else FROM_NOTHING_MINUTES), **settings
    )
    before = Model(folder) if folder else None
    if not dry_run:
        check_can_train(run)
    # Lightning starts a copy of the program for each further device.
    tell = on_note if os.environ.get("LOCAL_RANK", "0") == "0" else ignore
    read = with_splits(
        open_corpus(corpus, mapping, (*listed(classes), *(before.settings.labels if before else ())), tiers)
    )
    tell((summary := summarise(read)) + "\n")
    if dry_run:
        return TrainingResult(summary)

    from fillerdet.training.fillers.fit import fit, is_main_process

    held_out = fit(read, run, on_progress, tell)
    if not is_main_process():
        return TrainingResult(summary)
    groups = list(dict.fromkeys(map(group_of, read.labels)))
    scores = [
        held_out_scores(held_out, groups, model, on_progress) if model else {} for model in (before, Model(run.output))
    ]
    gains = {
        group: Gain(events, scores[0].get(group, (0, None))[1], after) for group, (events, after) in scores[1].items()
    }
    return TrainingResult(summary, run.output, gains)


def starting_folder(start: StrPath | None, bundled: Path | None) -> Path | None:
    return bundled if start is None else None if str(start).lower() == "none" else Path(start)


def held_out_scores(
    recordings: Sequence[Recording], groups: Sequence[str], model: Model, on_progress: OnProgress
) -> dict[str, tuple[int, float]]:
    detector = Detector("all", 0, model)
    thresholds = {group: rule.threshold for group, rule in detector.method.settings.rules.items()}
    evaluated = evaluate_recordings(recordings, detector, thresholds, on_progress)
    totals = {group: total(evaluated, members(group, model.settings.labels) or [group]) for group in groups}
    return {
        group: (counts["reference"], round(f1(counts["right 200ms"], counts["false 200ms"], counts["reference"]), 3))
        for group, counts in totals.items()
    }
