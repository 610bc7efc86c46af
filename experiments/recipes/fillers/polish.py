"""Train the CRNN a little more, on the reference labels alone where there are any, and with more of their weight.

The teacher's features and scores make it general, but blur where exactly those labels put an edge. Two such runs are
averaged, and a few more steps settle the average's normalisation, calibration and thresholds.
"""

import math
import shutil
from pathlib import Path
from zlib import crc32

from torch.optim.swa_utils import AveragedModel

import fillerdet
from experiments.recipes.fillers.assemble import CORPUS, TEACHER
from experiments.recipes.fillers.crnn import MODEL
from experiments.recipes.fillers.work import UNLABELLED, Work, work_from_arguments
from experiments.tables import read_rows, write_rows
from fillerdet.methods.crnn.model import read_settings
from fillerdet.runtime.files import write_whole
from fillerdet.runtime.stored import SETTINGS_FILE, WEIGHTS_FILE
from fillerdet.training.fillers.data.teacher import SCORES_SUFFIX
from fillerdet.training.fillers.saving import load_network, weights_of

POLISHED = "polished"
# The steps of each run, by the sources that the interviews are split into. A source counts by the root of its size.
RUNS, LEARNING_RATE = {9: 1000, 40: 1300}, 1e-3
SETTLING_STEPS, SETTLING_RATE = 39, 2e-5


def polished(work: Work, start: Path, name: str, parts: int, steps: int, rate: float) -> Path:
    if (work.folder / name / SETTINGS_FILE).exists():
        return work.folder / name
    corpus, teacher = work.folder / f"{POLISHED}-{CORPUS}", work.folder / f"{POLISHED}-{TEACHER}"
    shutil.copytree(work.folder / CORPUS, corpus, dirs_exist_ok=True)
    teacher.mkdir(exist_ok=True)
    rows = read_rows(corpus / "recordings.csv")
    for row in (row for row in rows if row["split"] == "train"):
        if row["source"] == "interview":
            row["source"] += f"-{crc32(row['file'].encode()) % parts}"
        elif row["source"].startswith(UNLABELLED):
            scores = (corpus / row["file"]).stem + SCORES_SUFFIX
            shutil.copyfile(work.folder / TEACHER / scores, teacher / scores)
    write_rows(corpus / "recordings.csv", list(rows[0]), (list(row.values()) for row in rows))
    fillerdet.train(
        corpus,
        work.folder / name,
        start=start,
        retrain=True,
        max_minutes=math.inf,
        max_steps=steps,
        learning_rate=rate,
        teacher=teacher,
        background=work.folder / "background",
    )
    return work.folder / name


def main() -> None:
    work = work_from_arguments(__doc__)
    first, second = (
        polished(work, work.folder / MODEL, f"{POLISHED}-{parts}", parts, steps, LEARNING_RATE)
        for parts, steps in RUNS.items()
    )
    average = shutil.copytree(second, work.folder / "average", dirs_exist_ok=True)
    networks = [load_network(folder, read_settings(folder)) for folder in (first, second)]
    averaged = AveragedModel(networks[0], use_buffers=True)
    for network in networks:
        averaged.update_parameters(network)
    write_whole(average / WEIGHTS_FILE, weights_of(averaged.module))
    polished(work, average, POLISHED, max(RUNS), SETTLING_STEPS, SETTLING_RATE)


if __name__ == "__main__":
    main()
