"""Measure how retakes are found, on read speech into which abandoned takes are spliced.

    python -m experiments.benchmarks.retakes CORPUS WORK --split test

Before every third sentence come one or two takes of it: its first part or all of it, at another speed and pitch, and
in half the cases with one word left out. The result is recognised anew, so the takes' words differ as they would. The
takes are copies, which makes them more alike than a person's. In an echo, another voice says the sentence first: it
is the same one, five semitones lower. Every other sentence, and all of the unchanged interviews, should have no retake.
"""

import argparse
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import soundfile
import soxr
from numpy.random import Generator

import fillerdet
from fillerdet.core.clock import SAMPLE_RATE
from fillerdet.core.labels import RETAKE, Span
from fillerdet.core.words import Word
from fillerdet.corpus.reader import read_corpus
from fillerdet.language.punctuation import ends_sentence

FEWEST_WORDS, MOST_WORDS, LONGEST_SECONDS = 6, 40, 100
ECHO, ECHO_SPEED = "echo", 0.75


def sentences(words: Sequence[Word]) -> Iterator[Sequence[Word]]:
    first = 0
    for stop, word in enumerate(words, start=1):
        if ends_sentence(word.text):
            yield from [words[first:stop]] if FEWEST_WORDS <= stop - first <= MOST_WORDS else []
            first = stop


def part_of(samples: np.ndarray, start: float, end: float) -> np.ndarray:
    return samples[max(0, round(start * SAMPLE_RATE)) : round(end * SAMPLE_RATE)]


def take_of(random: Generator, samples: np.ndarray, sentence: Sequence[Word]) -> np.ndarray:
    said = sentence if random.random() < 0.4 else sentence[: int(random.integers(4, len(sentence)))]
    times = [said[0].start - 0.03, said[-1].end]
    if random.random() < 0.5 and len(said) > FEWEST_WORDS:
        skipped = said[int(random.integers(1, len(said) - 1))]
        times[1:1] = [skipped.start, skipped.end]
    take = np.concatenate([part_of(samples, *span) for span in np.reshape(times, (-1, 2))])
    return soxr.resample(take, SAMPLE_RATE * random.uniform(0.94, 1.06), SAMPLE_RATE)


def with_takes(random: Generator, samples: np.ndarray, words: Sequence[Word]) -> tuple[np.ndarray, list[Span]]:
    parts, spans, reached = [], [], 0.0
    for sentence in list(sentences(words))[::3]:
        parts.append(part_of(samples, reached, reached := max(0, sentence[0].start - 0.03)))
        if random.random() < 0.2:
            echo = part_of(samples, reached, sentence[-1].end)
            takes = [(ECHO, soxr.resample(echo, SAMPLE_RATE * ECHO_SPEED, SAMPLE_RATE))]
        else:
            takes = [(RETAKE, take_of(random, samples, sentence)) for _ in range(random.integers(1, 3))]
        for label, take in takes:
            start = sum(map(len, parts)) / SAMPLE_RATE
            spans.append(Span(start, start + len(take) / SAMPLE_RATE, label))
            parts += [take, random.normal(0, 3e-4, round(random.uniform(0.5, 2) * SAMPLE_RATE))]
    return np.concatenate([*parts, part_of(samples, reached, len(samples) / SAMPLE_RATE)]), spans


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--split", default="dev")
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    counts: Counter[str] = Counter()
    for number, recording in enumerate(read_corpus(args.corpus).in_split(args.split)):
        if recording.source not in ("read", "interview"):
            continue
        path, spans = args.work / f"{recording.path.stem}.wav", list[Span]()
        samples = soundfile.read(recording.path, LONGEST_SECONDS * SAMPLE_RATE if recording.source == "read" else -1)[0]
        if not path.exists():
            soundfile.write(path, samples, SAMPLE_RATE)
        words = fillerdet.transcribe(path).words
        if recording.source == "read":
            samples, spans = with_takes(np.random.default_rng(number), samples, words)
            soundfile.write(path := path.with_stem(f"{path.stem}-takes"), samples, SAMPLE_RATE)
            fillerdet.transcribe(path)
        cuts = [edit for edit in fillerdet.edit(path, labels=RETAKE, dry_run=True).edits if edit.label == RETAKE]
        for span in spans:
            counts[span.label] += 1
            counts[f"{span.label} cut"] += sum(max(0, span.overlap(cut)) for cut in cuts) > 0.8 * span.duration
        for cut in cuts:
            outside = cut.duration - sum(max(0, span.widened(0.2).overlap(cut)) for span in spans)
            counts[f"other {recording.source} speech cut"] += outside > 0.3
        counts[f"{recording.source} minutes"] += round(len(samples) / SAMPLE_RATE / 60)
    print(*(f"{name}: {count}" for name, count in sorted(counts.items())), sep="\n")


if __name__ == "__main__":
    main()
