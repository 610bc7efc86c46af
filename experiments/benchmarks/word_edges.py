"""Measure the error of word starts against a reference, before and after the words are aligned to the sound.

    python -m experiments.benchmarks.word_edges MEETINGS WORK

MEETINGS has `words.csv`, with the columns file, start, end and word. Only the words that were recognised rightly count.
"""

import argparse
from difflib import SequenceMatcher
from pathlib import Path

import numpy as np

from experiments.recipes.fillers.work import Work
from experiments.recipes.recognition.hearing import heard
from experiments.tables import read_rows
from fillerdet.corpus.reader import read_corpus
from fillerdet.language.vocabulary import spelling
from fillerdet.recognition.word_edges import aligned_words


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("meetings", type=Path)
    parser.add_argument("work", type=Path)
    args = parser.parse_args()
    rows, errors = sorted(read_rows(args.meetings / "words.csv"), key=lambda row: float(row["start"])), []
    for recording, samples, evidence in heard(Work(args.meetings, args.work), read_corpus(args.meetings).recordings):
        reference = [row for row in rows if Path(row["file"]).stem == recording.path.stem]
        both = evidence.words, aligned_words(evidence.words, samples)
        texts = [spelling(row["word"]) for row in reference], [spelling(word.text) for word in both[0]]
        for first, other, size in SequenceMatcher(None, *texts, autojunk=False).get_matching_blocks():
            errors += [
                [words[other + n].start - float(reference[first + n]["start"]) for words in both] for n in range(size)
            ]
    for name, own in zip(("the recogniser's", "aligned"), np.abs(errors).T, strict=True):
        print(f"{name}: median {1000 * np.median(own):.0f} ms, {np.mean(own <= 0.05):.0%} of {len(own)} within 50 ms")


if __name__ == "__main__":
    main()
