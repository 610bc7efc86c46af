"""Average two models of one lineage, and train the average briefly at a low rate.

    python -m experiments.settle PREPARED FIRST SECOND --teacher DIR -o DIR

Lookalikes are left out here: on `dev`, the settled model scored no better with them.
"""

import argparse
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
from safetensors.torch import load_file, save_file

from fillerdet.corpus import read_corpus
from fillerdet.model import SETTINGS_FILE, WEIGHTS_FILE
from fillerdet.training import budget, crops, fit
from fillerdet.training.plan import Plan

STEPS, LEARNING_RATE = 900, 6e-4


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prepared", type=Path)
    parser.add_argument("models", type=Path, nargs=2)
    parser.add_argument("--teacher", type=Path, required=True)
    parser.add_argument("-o", "--output", type=Path, required=True)
    args = parser.parse_args()
    first, second = (load_file(each / WEIGHTS_FILE) for each in args.models)
    with (
        TemporaryDirectory() as scratch,
        patch.object(fit, "LEARNING_RATE", LEARNING_RATE),
        patch.object(crops, "SHARE_AT_A_LOOKALIKE", 0),
        patch.multiple(budget, VALIDATIONS=1, DECAY_SHARE=1),
    ):
        average = {name: ((each + second[name]) / 2).to(each.dtype) for name, each in first.items()}
        save_file(average, Path(scratch, WEIGHTS_FILE))
        shutil.copy(args.models[1] / SETTINGS_FILE, scratch)
        plan = Plan(args.output, Path(scratch), np.inf, STEPS, retrain=True, teacher=args.teacher)
        fit.fit(read_corpus(args.prepared), plan, lambda *_: None, print)


if __name__ == "__main__":
    main()
