"""Training a committee on a user's ratings."""

from collections import Counter
from collections.abc import Collection
from pathlib import Path

import numpy as np

from fillerdet.core.errors import FillerdetError
from fillerdet.corpus.ratings import read_rated_corpus, with_rating_splits
from fillerdet.corpus.types import DEV, TRAIN
from fillerdet.evaluation.hesitation import rating_figures, with_features
from fillerdet.formats.escaping import aligned
from fillerdet.runtime.extras import require_extra
from fillerdet.runtime.files import StrPath
from fillerdet.runtime.progress import OnNote, OnProgress
from fillerdet.training.common.result import TrainingResult, check_holds_no_model

# A smaller gain over guessing the mean comes by chance on a few held-out ratings.
USEFUL_ERROR_SHARE = 0.9


def train_hesitation(
    corpus: StrPath,
    output: Path,
    names: Collection[str],
    overwrite: bool,
    dry_run: bool,
    on_progress: OnProgress,
    on_note: OnNote,
) -> TrainingResult:
    rated = with_rating_splits(read_rated_corpus(corpus, names, on_note), on_note)
    counts = Counter(item.split for item in rated)
    speakers = {split: len({item.speaker for item in rated if item.split == split}) for split in counts}
    summary = aligned([["split", "stretches", "speakers"], *([name, counts[name], speakers[name]] for name in counts)])
    on_note(summary + "\n")
    if dry_run:
        return TrainingResult(summary)
    require_extra("rate", "sklearn")
    check_holds_no_model(output, overwrite)
    from fillerdet.prosody.learning import FEWEST_RATINGS, fit_committee

    kept, rows = with_features([item for item in rated if item.split in (TRAIN, DEV)], on_progress, on_note)
    trains = np.array([item.split == TRAIN for item in kept])
    ratings = np.array([item.rating for item in kept])
    if trains.sum() < FEWEST_RATINGS or trains.all() or not ratings[trains].std():
        raise FillerdetError(f"{corpus}: training needs {FEWEST_RATINGS} ratings that differ, and more to hold out")
    given = [rating for item in kept for rating in item.ratings]
    speakers_of = [item.speaker for item in kept if item.split == TRAIN]
    committee = fit_committee(rows[trains], ratings[trains], speakers_of, (min(given), max(given)))
    committee.save(output)
    figures = rating_figures(committee, [item for item in kept if item.split == DEV], rows[~trains])
    errors = {name: own["rmse"] for name, own in figures["figures"].items()}
    if errors["committee"] > USEFUL_ERROR_SHARE * errors["always the mean"]:
        on_note(
            "This model is no better than always guessing the mean, on the held-out ratings. "
            "Rate more chunks, or check that the ratings are consistent."
        )
    return TrainingResult(summary, output, figures=figures)
