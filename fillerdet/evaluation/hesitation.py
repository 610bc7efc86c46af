"""Scoring a committee against people's ratings."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from fillerdet.core.errors import FillerdetError
from fillerdet.corpus.ratings import RatedStretch, read_rated_corpus, with_rating_splits
from fillerdet.corpus.split import split_named
from fillerdet.corpus.types import DEV, TEST
from fillerdet.detection.detector import Detector
from fillerdet.detection.recordings import Recordings
from fillerdet.formats.escaping import aligned
from fillerdet.prosody.committee import Committee, load_committee
from fillerdet.prosody.hesitation import chunks_of, feature_rows
from fillerdet.runtime.files import StrPath
from fillerdet.runtime.progress import OnNote, OnProgress
from fillerdet.runtime.stored import StoredFormat


def with_features(
    rated: Sequence[RatedStretch], on_progress: OnProgress, on_note: OnNote
) -> tuple[list[RatedStretch], np.ndarray]:
    """Return the rated intervals that hold speech, and their features as (intervals, features)."""
    by_audio = defaultdict(list)
    for item in rated:
        by_audio[item.audio].append(item)
    spans = {audio: [item.stretch for item in items] for audio, items in by_audio.items()}
    recordings = Recordings(list(spans), Detector(), conversation=False, follow_reviews=False)
    kept = []
    chunks = []
    for group in recordings.conversations(on_progress):
        chunks += (own := chunks_of(group, spans))
        pairs = zip(by_audio[group.tracks[0].path], own, strict=True)
        kept += [item for item, chunk in pairs if chunk.features is not None]
    if len(kept) < len(rated):
        on_note(f"Left out, as they hold no speech: {len(rated) - len(kept)} stretches")
    return kept, feature_rows(chunks)


def agreement(found: np.ndarray, wanted: np.ndarray) -> dict[str, float | None]:
    correlation = round(float(np.corrcoef(found, wanted)[0, 1]), 3) if found.std() > 1e-9 and wanted.std() else None
    return {"rmse": round(float(np.mean((found - wanted) ** 2) ** 0.5), 3), "r": correlation}


def raters_agreement(rated: Sequence[RatedStretch]) -> dict[str, dict[str, float | None]]:
    """Score each rater against the mean of the others, on the intervals that all of them rated."""
    raters = max(len(item.ratings) for item in rated)
    table = np.array([item.ratings for item in rated if len(item.ratings) == raters])
    return {
        f"rater {number} against the others": agreement(own, (table.sum(axis=1) - own) / (raters - 1))
        for number, own in enumerate(table.T if raters > 1 else (), start=1)
    }


def rating_figures(committee: Committee, rated: Sequence[RatedStretch], rows: np.ndarray) -> dict[str, Any]:
    wanted, found = np.array([item.rating for item in rated]), committee.rate(rows)[0]
    (low, high), line = committee.scale, np.array([1.0, 0.0])
    # On another scale, as where 10 is fluent, only a straight line between the two can be compared.
    is_foreign = wanted.max() > high + (high - low) / 2 or wanted.min() < low - (high - low) / 2
    if is_rescaled := bool(is_foreign and found.std()):
        line = np.polyfit(found, wanted, 1)
    opinions = dict(zip((member.name for member in committee.members), committee.opinions(rows), strict=True))
    figures = {name: agreement(np.polyval(line, own), wanted) for name, own in {"committee": found, **opinions}.items()}
    figures["always the mean"] = agreement(np.full(len(wanted), wanted.mean()), wanted)
    figures |= raters_agreement(rated)
    totals = {"stretches": len(rated), "speakers": len({item.speaker for item in rated}), "rescaled": is_rescaled}
    return StoredFormat("hesitation-evaluation", 1).header | totals | {"figures": figures}


def figures_text(report: dict[str, Any]) -> str:
    rows = [
        [name, *("" if value is None else f"{value:.3f}" for value in own.values())]
        for name, own in report["figures"].items()
    ]
    title = f"{report['stretches']} stretches of {report['speakers']} speakers"
    rescaled = "These ratings are on another scale than the model's, so a line was fitted between the two.\n"
    return aligned([[title, "RMSE", "r"], *rows]) + "\n" + rescaled * report["rescaled"]


def evaluate_hesitation(
    corpus: StrPath,
    split: str | None,
    model: StrPath | None,
    names: Collection[str],
    on_progress: OnProgress,
    on_note: OnNote,
) -> dict[str, Any]:
    committee, rated = load_committee(model), read_rated_corpus(corpus, names, on_note)
    named = {item.split for item in rated}
    # A model of the user's own has learned from all but what training held out.
    default = next((name for name in (DEV, TEST) if name in named), DEV if model else "all")
    name = split_named(split or "") or (split or default).lower()
    chosen = rated if name == "all" else [item for item in with_rating_splits(rated, on_note) if item.split == name]
    on_note(f"Scoring {name}")
    kept, rows = with_features(chosen, on_progress, on_note) if chosen else ([], np.zeros(0))
    if not kept:
        raise FillerdetError(f"{corpus}: no rated speech is in the split {name}")
    return rating_figures(committee, kept, rows)
