"""Decode `train` and `dev` of both corpora, with the labels that they have and `nonverbal` by rule."""

import shutil
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soundfile

from experiments.recipes.fillers.nonverbal import derive, derive_isolated
from experiments.recipes.fillers.work import ORIGINALS, Item, Work, work_from_arguments
from experiments.tables import read_rows, read_spans
from fillerdet.core.clock import FRAME_SAMPLES, SAMPLE_RATE
from fillerdet.core.labels import MAYBE, NONVERBAL, Span

HELD_OUT_EVERY = 5
# A held vowel is no sound that people make in speech, so it only lends its colour to copies.
SOURCES_OF_SOUNDS = {"counting": "counting", "vowel": "vowel"}


def split_backgrounds(corpus: Path, kind: str) -> tuple[list[Path], list[Path]]:
    """Split the background files into those to train with and those held out to measure robustness."""
    every = sorted((corpus / "background" / kind).iterdir())
    held_out = every[2::HELD_OUT_EVERY]
    return [path for path in every if path not in held_out], held_out


def decoded(work: Work, path: Path) -> np.ndarray:
    samples, _ = soundfile.read(path, dtype="float32")
    work.write_audio(path.stem, samples)
    return samples[: len(samples) // FRAME_SAMPLES * FRAME_SAMPLES]


def from_corpus(work: Work) -> Iterator[Item]:
    corpus = work.data / "corpus"
    fillers, words, utterances = (read_spans(corpus / f"{name}.csv") for name in ("events", "words", "transcripts"))
    for row in read_rows(corpus / "recordings.csv"):
        if row["split"] != "test":
            file = row["file"]
            derived = derive(decoded(work, corpus / file), words[file], fillers[file], utterances[file])
            yield Item(Path(file).stem, row["split"], row["source"], sorted(fillers[file] + derived))
    for path in sorted((corpus / "background" / "sneeze").iterdir()):
        yield Item(path.stem, "train", "sound", derive_isolated(decoded(work, path)))


def from_voices(work: Work) -> Iterator[Item]:
    voices = work.data / "voices"
    fillers, clips = read_spans(voices / "events.csv"), read_rows(voices / "clips.csv")
    for row in read_rows(voices / "raw.csv") + read_rows(voices / "recordings.csv"):
        path, source = voices / row["file"], row["source"]
        if row["split"] == "test" or (row["split"], source) == ("dev", "reader"):
            continue
        samples, spans = decoded(work, path), fillers[row["file"]]
        if source == "sound":
            source = SOURCES_OF_SOUNDS.get(path.stem.split("-")[1], source)
        if source == "sound":
            for start, end in (
                (float(clip["start"]), float(clip["end"])) for clip in clips if clip["file"] == row["file"]
            ):
                clip = samples[round(start * SAMPLE_RATE) : round(end * SAMPLE_RATE)]
                spans += [Span(start + a, min(start + b, end), label) for a, b, label in derive_isolated(clip)]
        elif source == "counting":
            spans = derive(samples, [], [], [])
        elif row["split"] == "dev":
            spans = [*spans, Span(0, len(samples) / SAMPLE_RATE, MAYBE + NONVERBAL)]
        yield Item(path.stem, row["split"], source, spans)


def main() -> None:
    work = work_from_arguments(__doc__)
    if work.has_items(ORIGINALS):
        return
    for kind in ("noise", "music", "rooms"):
        folder = work.folder / "background" / kind
        folder.mkdir(parents=True, exist_ok=True)
        for path in split_backgrounds(work.data / "corpus", kind)[0]:
            shutil.copyfile(path, folder / path.name)
    work.write_items(ORIGINALS, [*from_corpus(work), *from_voices(work)])


if __name__ == "__main__":
    main()
