"""Train the CRNN a little more, on the reference labels alone where there are any, and with more of their weight.

The teacher's features and scores make it general, but blur where exactly those labels put an edge.
"""

import math
import shutil
from zlib import crc32

import fillerdet
from experiments.recipes.fillers.assemble import CORPUS, TEACHER
from experiments.recipes.fillers.crnn import MODEL
from experiments.recipes.fillers.work import UNLABELLED, work_from_arguments
from experiments.tables import read_rows, write_rows
from fillerdet.core.stored import SETTINGS_FILE
from fillerdet.training.teacher import SCORES_SUFFIX

POLISHED = "polished"
STEPS, LEARNING_RATE, INTERVIEW_PARTS = 1300, 1e-3, 40


def main() -> None:
    work = work_from_arguments(__doc__)
    if (work.folder / POLISHED / SETTINGS_FILE).exists():
        return
    corpus, teacher = work.folder / f"{POLISHED}-{CORPUS}", work.folder / f"{POLISHED}-{TEACHER}"
    shutil.copytree(work.folder / CORPUS, corpus, dirs_exist_ok=True)
    teacher.mkdir(exist_ok=True)
    rows = read_rows(corpus / "recordings.csv")
    for row in (row for row in rows if row["split"] == "train"):
        if row["source"] == "interview":
            row["source"] += f"-{crc32(row['file'].encode()) % INTERVIEW_PARTS}"
        elif row["source"].startswith(UNLABELLED):
            name = (corpus / row["file"]).stem + SCORES_SUFFIX
            shutil.copyfile(work.folder / TEACHER / name, teacher / name)
    write_rows(corpus / "recordings.csv", list(rows[0]), (list(row.values()) for row in rows))
    fillerdet.train(
        corpus,
        work.folder / POLISHED,
        start=work.folder / MODEL,
        retrain=True,
        max_minutes=math.inf,
        max_steps=STEPS,
        learning_rate=LEARNING_RATE,
        teacher=teacher,
        background=work.folder / "background",
    )


if __name__ == "__main__":
    main()
