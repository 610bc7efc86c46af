"""The `train` function, which checks the options and calls the chosen task."""

from collections.abc import Iterable, Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

from fillerdet.core.errors import FillerdetError
from fillerdet.core.labels import checked_task
from fillerdet.corpus.reader import listed
from fillerdet.corpus.text import read_text_corpus
from fillerdet.language.identification import language_code
from fillerdet.methods.crnn.model import BUNDLED_MODEL
from fillerdet.runtime.files import StrPath
from fillerdet.runtime.progress import OnNote, OnProgress, ignore
from fillerdet.text.choosing import has_tagger
from fillerdet.text.tagging.tagger import BUNDLED_TAGGERS
from fillerdet.training.common.result import TrainingResult
from fillerdet.training.common.settings import TrainingSettings
from fillerdet.training.fillers.train import train_fillers
from fillerdet.training.hesitation.train import train_hesitation
from fillerdet.training.text.train_rewriter import train_rewriter
from fillerdet.training.text.train_tagger import train_tagger

FINE_TUNING_MINUTES, FROM_NOTHING_MINUTES, TEXT_MINUTES = 10, 60, 2
TASKS_OF_OPTION = {
    **dict.fromkeys(("start", "max_minutes", "max_steps", "seed"), ("fillers", "text")),
    **dict.fromkeys(("retrain", "background", "teacher"), ("fillers",)),
    **dict.fromkeys(("rewrite", "language", "fillers", "encoder"), ("text",)),
}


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
    settings = {name: value for name, value in settings.items() if value is not None}
    fillers = listed(fillers)
    given = {"start": start, "max_minutes": max_minutes, "language": language, "fillers": fillers}
    check_options(checked_task(task), {**given, "rewrite": rewrite, **settings})
    if task == "hesitation":
        overwrite = bool(settings.get("overwrite"))
        return train_hesitation(corpus, Path(output), listed(tiers), overwrite, dry_run, on_progress, on_note)
    if rewrite:
        if start is not None and not starting_folder(start, None):
            raise FillerdetError("--rewrite fine-tunes a pretrained model, so it cannot start --from none")
        run = TrainingSettings(
            Path(output), starting_folder(start, None), max_minutes or FINE_TUNING_MINUTES, **settings
        )
        return train_rewriter(corpus, run, language, dry_run, on_progress, on_note)
    if task == "text":
        code = language_code(language)
        # Fine-tuning needs labels, so without any a named language starts from random weights.
        is_new = not has_tagger(code) or bool(language and not read_text_corpus(corpus, may_be_empty=True))
        first = starting_folder(start, None if is_new else BUNDLED_TAGGERS / code)
        minutes = max_minutes or (TEXT_MINUTES if first else FINE_TUNING_MINUTES)
        run = TrainingSettings(Path(output), first, minutes, **settings)
        return train_tagger(corpus, run, language, fillers, dry_run, on_progress, on_note)
    first = starting_folder(start, BUNDLED_MODEL)
    minutes = max_minutes or (FINE_TUNING_MINUTES if first else FROM_NOTHING_MINUTES)
    run = TrainingSettings(Path(output), first, minutes, **settings)
    reading = {"mapping": mapping, "classes": listed(classes), "tiers": tiers}
    return train_fillers(corpus, run, reading, dry_run, on_progress, on_note)


def check_options(task: str, options: Mapping[str, Any]) -> None:
    """Refuse an option that was given, but that the task could only ignore."""
    for name, tasks in TASKS_OF_OPTION.items():
        value = options.get(name)
        if task not in tasks and value is not None and value is not False and value != []:
            option = "--from" if name == "start" else f"--{name.replace('_', '-')}"
            why = ", which fits its regressors anew in seconds, and always alike" if task == "hesitation" else ""
            raise FillerdetError(f"{option} needs --task {' or '.join(tasks)}; it does not apply to {task}{why}")


def starting_folder(start: StrPath | None, bundled: Path | None) -> Path | None:
    return bundled if start is None else None if str(start).lower() == "none" else Path(start)
