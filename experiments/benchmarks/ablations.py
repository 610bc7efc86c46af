"""Measure what each part of the CRNN's recipe gains, by short runs that each leave one part out.

    python -m experiments.benchmarks.ablations DATA WORK

WORK is the recipe's, from its stage `assemble` on. The figure is average precision over events on the held-out
voices, with the 200 ms collar. Events of equal confidence enter together, so their order flatters nothing.
"""

import os
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from multiprocessing.queues import Queue

import numpy as np

from experiments.recipes.fillers.assemble import CORPUS
from experiments.recipes.fillers.copies import ALONE, GRAFTED, HURRIED
from experiments.recipes.fillers.crnn import train_crnn
from experiments.recipes.fillers.work import UNLABELLED, Work, work_from_arguments
from experiments.tables import read_rows, read_spans, write_events, write_rows
from fillerdet.core.events import Event
from fillerdet.corpus.reader import read_corpus
from fillerdet.detection.detector import Detector
from fillerdet.evaluation.results import evaluate_recordings
from fillerdet.evaluation.scoring import Comparison, right_and_false
from fillerdet.language.vocabulary import spelling
from fillerdet.runtime.parallel import core_count
from fillerdet.runtime.progress import ignore

STEPS = 1000
# The sources that are left out, and the settings.
VARIANTS: dict[str, tuple[tuple[str, ...], dict[str, float]]] = {
    "nothing": ((), {}),
    "synthesized sounds": ((GRAFTED, ALONE), {}),
    "the teacher's scores": ((), {"score_weight": 0}),
    "the teacher's features": ((), {"feature_weight": 0}),
    "hurried copies": ((HURRIED,), {}),
    "unlabelled voices": (UNLABELLED, {}),
}
SETS = {"parliament": ("parliament",), "English": ("lecture", "phone", "read", "sound", "counting")}


def average_precision(right: Sequence[Event], false: Sequence[Event], reference: int) -> float:
    hits, misses = (np.array([event.confidence for event in events]) for events in (right, false))
    return float(
        sum((hits >= least).sum() / ((hits >= least).sum() + (misses >= least).sum()) for least in hits) / reference
    )


def ablated(work: Work, name: str) -> list[str]:
    (sources, settings), folder = VARIANTS[name], "without-" + spelling(name)
    rows = [
        row
        for row in read_rows(work.folder / CORPUS / "recordings.csv")
        if row["split"] != "train" or not row["source"].startswith(sources)
    ]
    events = read_spans(work.folder / CORPUS / "events.csv")
    (work.folder / folder).mkdir(exist_ok=True)
    write_rows(work.folder / folder / "recordings.csv", list(rows[0]), (list(row.values()) for row in rows))
    write_events(work.folder / folder / "events.csv", {row["file"]: events[row["file"]] for row in rows})
    train_crnn(work, work.folder / folder / "model", STEPS, folder, workers=0, **settings)

    held_out = read_corpus(work.folder / folder).in_split("dev")
    evaluated = evaluate_recordings(
        held_out, Detector("all", 0, work.folder / folder / "model"), defaultdict(float), ignore
    )
    compared = (
        [Comparison(result.recording.spans, result.events) for result in evaluated if result.recording.source in kept]
        for kept in SETS.values()
    )
    return [name, *(f"{average_precision(*right_and_false(comparisons, '200ms')):.3f}" for comparisons in compared)]


def own_core(cores: "Queue[int]") -> None:
    os.sched_setaffinity(0, [cores.get()])


def main() -> None:
    work, context = work_from_arguments(__doc__), get_context("spawn")
    cores = context.Queue()
    for core in os.sched_getaffinity(0):
        cores.put(core)
    with ProcessPoolExecutor(core_count(), context, own_core, (cores,)) as pool:
        for row in pool.map(partial(ablated, work), VARIANTS):
            print(
                ", ".join(f"{name}: {value}" for name, value in zip(("left out", *SETS), row, strict=True)), flush=True
            )


if __name__ == "__main__":
    main()
