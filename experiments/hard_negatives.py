"""Mark in a prepared corpus what sounds like a filler and is none, for training to visit more often.

    python -m experiments.hard_negatives CORPUS PREPARED --model DIR

Lookalikes are short words that were drawn out, and words that the model mistakes once the voice is
shifted. Background sounds that it comes close to mistaking are added as recordings.
"""

import argparse
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import soundfile

from experiments.tables import read_rows, read_spans, read_words, write_events, write_rows
from fillerdet import Model, detect
from fillerdet.clock import SAMPLE_RATE
from fillerdet.labels import FILLERS, LOOKALIKE, UNSURE, Span

SOURCE = "mistaken"
CLOSE = 0.1
SPEEDS = (0.8, 1.25)
DRAWN_OUT_SECONDS = 0.4
SHORT_WORDS = "a the i oh and then an am on or are of some from them that to i'm"
# A token's time can come this long before the end of its word.
WORD_REACH_SECONDS = 0.3


def drawn_out(words: Sequence[Span]) -> Iterator[Span]:
    for word, following in pairwise(words):
        if word.label in SHORT_WORDS.split() and following.start - word.start >= DRAWN_OUT_SECONDS:
            yield Span(word.start, word.end, LOOKALIKE)


def mistaken(path: Path, speed: float, model: Model, words: Sequence[Span]) -> Iterator[Span]:
    """Only at words, if any are known: elsewhere the model may be right and the labels wrong."""
    samples, _ = soundfile.read(path, dtype="float32")
    for event in detect(samples, SAMPLE_RATE * speed, threshold=CLOSE, model=model).events:
        start, end = event.start * speed, min(event.end * speed, len(samples) / SAMPLE_RATE)
        if not words or any(start - WORD_REACH_SECONDS < word.start < end for word in words):
            yield Span(start, end, LOOKALIKE)


def background_excerpts(corpus: Path, prepared: Path, model: Model) -> Iterator[str]:
    for kind in ("music", "noise"):
        for path in sorted((corpus / "background" / kind).iterdir()):
            for event in detect(path, threshold=CLOSE, model=model).events:
                first = max(0, round((event.start - 2) * SAMPLE_RATE))
                name = f"audio/{SOURCE}-{path.stem}-{first}.wav"
                soundfile.write(prepared / name, soundfile.read(path, 5 * SAMPLE_RATE, first)[0], SAMPLE_RATE)
                yield name


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("prepared", type=Path)
    parser.add_argument("--model", required=True)
    args = parser.parse_args()
    model, listing = Model(args.model), args.prepared / "recordings.csv"
    words = read_words(args.corpus)
    events, rows = read_spans(args.prepared / "events.csv"), read_rows(listing)

    for number, row in enumerate(rows):
        if row["split"] == "train" and row["source"] in ("interview", "phone", "read"):
            path, spans = args.prepared / row["file"], [each for each in events[row["file"]] if each.label != LOOKALIKE]
            said = words[path.stem]
            marked = [each for each in spans if each.label in (*FILLERS, UNSURE)]
            for found in [*drawn_out(said), *mistaken(path, SPEEDS[number % 2], model, said)]:
                if not any(each.start < found.end and found.start < each.end for each in marked):
                    spans.append(found)
            events[row["file"]] = sorted(spans)
    write_events(args.prepared / "events.csv", events)

    listed = {row["file"]: list(row.values()) for row in rows}
    listed |= {name: [name, "train", SOURCE] for name in background_excerpts(args.corpus, args.prepared, model)}
    write_rows(listing, ("file", "split", "source"), listed.values())


if __name__ == "__main__":
    main()
