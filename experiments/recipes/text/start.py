"""The taggers that the recipes start from: LSTMs that were distilled from RoBERTa and from XLM-R.

They are those of release 0.5.0, whose commit has their recipe. Its teachers take an hour each to train again.
"""

import subprocess
from pathlib import Path

import numpy as np

from fillerdet.runtime.files import write_whole
from fillerdet.runtime.stored import GRAPH_FILE, SETTINGS_FILE, WEIGHTS_FILE
from fillerdet.text.tagging.encoder import TextEncoder
from fillerdet.text.tagging.features import Lexicon
from fillerdet.text.tagging.tagger import VECTORS_FILE, WORDS_FILE

COMMIT, VECTOR_STEP = "3836d74", 14


def starting_tagger(language: str, work: Path) -> Path:
    """Copy it out of the repository's history, and return its folder."""
    for name in (GRAPH_FILE, SETTINGS_FILE, WEIGHTS_FILE, WORDS_FILE, VECTORS_FILE):
        if not (path := work / "start" / name).exists():
            stored = f"{COMMIT}:fillerdet/assets/taggers/{language}/{name}"
            write_whole(path, subprocess.check_output(["git", "show", stored], cwd=Path(__file__).parent))
    return work / "start"


def compact(lexicon: Lexicon, encoder: TextEncoder | None = None) -> Lexicon:
    """Return the lexicon with its vectors rounded to 4 bits, which halves their room in the wheel."""
    vectors = (np.round(lexicon.vectors / VECTOR_STEP) * VECTOR_STEP).astype(np.int8)
    return Lexicon(lexicon.words, vectors, lexicon.fillers, encoder)
