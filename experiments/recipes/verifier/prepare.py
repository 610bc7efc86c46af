"""Decode `train` and `dev`, and store the scores of the CRNN and of the first teacher, the Whisper classifier."""

import shutil
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from experiments.recipes.fillers.encode import encode_all, features_of
from experiments.recipes.fillers.work import ORIGINALS, UNLABELLED, Item, Work
from experiments.tables import read_rows, read_spans
from fillerdet.audio.media import MediaFile
from fillerdet.methods.candidates.classifiers import FOLDER, PROJECTION_FILE, WHISPER, classifier_scores
from fillerdet.methods.crnn.fusion import CRNN
from fillerdet.methods.crnn.model import Model
from fillerdet.runtime.parallel import core_count, threaded_map

TABLES = ("corpus/recordings.csv", "voices/raw.csv", "voices/recordings.csv")


def recordings(data: Path) -> Iterator[tuple[Path, Item]]:
    """Yield each recording of `train` and `dev`, with the labels that it came with."""
    for table in (data / name for name in TABLES):
        spans = read_spans(table.with_name("events.csv"))
        for row in read_rows(table):
            path = table.parent / row["file"]
            # A held vowel is neither a filler nor a word, and the readers of `dev` have no labels to score on.
            if row["split"] == "test" or "-vowel-" in path.name or (row["split"], row["source"]) == ("dev", "reader"):
                continue
            source = "counting" if "-counting-" in path.name else row["source"]
            yield path, Item(path.stem, row["split"], source, spans[row["file"]])


def prepare(work: Work) -> None:
    if not work.has_items(ORIGINALS):
        model = Model()

        def decode(recording: tuple[Path, Item]) -> Item:
            path, item = recording
            with MediaFile(path) as media:
                work.write_audio(item.name, np.concatenate([block[0] for block in media.blocks()]))
            work.write_array(CRNN, item.name, model.score(work.read_audio(item.name)))
            return item

        work.write_items(ORIGINALS, list(threaded_map(decode, recordings(work.data), core_count())))
    shutil.copyfile(FOLDER / PROJECTION_FILE, work.folder / PROJECTION_FILE)
    names = [item.name for item in work.read_items(ORIGINALS) if item.split == "train" and item.source in UNLABELLED]
    encode_all(work, names)
    for name in names:
        if not work.array(WHISPER, name).exists():
            work.write_array(WHISPER, name, classifier_scores(WHISPER, features_of(work, name)))
