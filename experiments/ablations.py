"""Short training runs that each leave out one part of the recipe, scored on `dev`.

    python -m experiments.ablations PREPARED WORK --teacher DIR --steps 600

Average precision needs no threshold, and is steadier than F1 on so few events.
"""

import argparse
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np

from experiments.grafts import SOURCE as GRAFTED
from fillerdet import Model
from fillerdet.corpus import Corpus, read_corpus
from fillerdet.evaluation.tables import confidences
from fillerdet.evaluation.trial import Trial, run_trials, thresholds_of
from fillerdet.labels import FILLERS
from fillerdet.training import budget, crops
from fillerdet.training.fit import fit
from fillerdet.training.plan import Plan

VARIANTS = ("everything", "no-teacher", "no-grafts", "no-lookalikes", "no-voice-changes")
PATCHES: dict[str, dict[str, float | Callable[..., object]]] = {
    "no-lookalikes": {"SHARE_AT_A_LOOKALIKE": 0},
    "no-voice-changes": {
        "SHARE_SOFTENED": 0,
        "SHARE_RETIMED": 0,
        "SHARE_WITH_OTHER_VOWELS": 0,
        "recoloured": lambda _, power, __: power,
    },
}


def average_precision(trials: Sequence[Trial]) -> float:
    right, false, reference = confidences(trials, FILLERS)
    ranked = np.argsort(-np.array(right + false), kind="stable") < len(right)
    return float((np.cumsum(ranked) / np.arange(1, len(ranked) + 1))[ranked].sum() / reference)


def trained(variant: str, corpus: Corpus, plan: Plan) -> Model:
    if variant == "no-grafts":
        corpus = replace(corpus, recordings=tuple(each for each in corpus.recordings if each.source != GRAFTED))
    with ExitStack() as patches:
        patches.enter_context(patch.object(budget, "VALIDATIONS", 1))
        for name, value in PATCHES.get(variant, {}).items():
            patches.enter_context(patch.object(crops, name, value))
        fit(corpus, replace(plan, teacher=None) if variant == "no-teacher" else plan, lambda *_: None, lambda _: None)
    return Model(plan.output)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prepared", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--teacher", type=Path, required=True)
    parser.add_argument("--steps", type=int, default=600)
    parser.add_argument("--variants", nargs="+", choices=VARIANTS, default=VARIANTS)
    args = parser.parse_args()
    corpus = read_corpus(args.prepared)
    for variant in args.variants:
        model = trained(variant, corpus, Plan(args.work / variant, None, np.inf, args.steps, teacher=args.teacher))
        trials = run_trials(corpus.in_split("dev"), model, thresholds_of(model.settings), lambda *_: None)
        known, strangers = (
            average_precision([each for each in trials if (each.recording.source == "interview") == is_known])
            for is_known in (True, False)
        )
        print(f"{variant:18} interviews {known:.3f}   lecture, calls and read speech {strangers:.3f}", flush=True)


if __name__ == "__main__":
    main()
