"""Count the fillers that `cut` removes through a music bed, and those that it keeps for music where there is none.

    python -m experiments.benchmarks.music CORPUS --split test

The tracks, noises and rooms are those that no training used.
"""

import argparse
from collections import defaultdict
from collections.abc import Sequence
from itertools import product
from pathlib import Path

import numpy as np

from experiments.benchmarks.robustness import in_rooms, read, under
from experiments.recipes.fillers.prepare import split_backgrounds
from fillerdet.core.clock import SAMPLE_RATE
from fillerdet.core.labels import FILLERS, Span
from fillerdet.corpus.reader import read_corpus
from fillerdet.cutting.plan.music import is_over_music

BEDS = (12, 18, 24, 30)


def music_heard(samples: np.ndarray, fillers: Sequence[Span]) -> list[bool]:
    def read(start: float, end: float) -> np.ndarray:
        return samples[round(start * SAMPLE_RATE) : round(end * SAMPLE_RATE)]

    return [is_over_music(read, len(samples) / SAMPLE_RATE, filler.middle) for filler in fillers]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--split", default="dev")
    args = parser.parse_args()
    noise, music, rooms = (
        [read(path) for path in split_backgrounds(args.corpus, kind)[1]] for kind in ("noise", "music", "rooms")
    )
    plain = {
        "as recorded": lambda speech, _: speech,
        "in a room": in_rooms(rooms),
        "noise 20 dB down": under(noise, 20),
    }
    heard: dict[str, list[bool]] = defaultdict(list)
    for number, recording in enumerate(read_corpus(args.corpus).in_split(args.split)):
        if fillers := [span for span in recording.spans if span.label in FILLERS]:
            speech = read(recording.path)
            for name, change in plain.items():
                heard[f"kept for music, {name}"] += music_heard(change(speech, number), fillers)
            for decibels, track in product(BEDS, range(len(music))):
                found = music_heard(under(music, decibels)(speech, track), fillers[track :: len(music)])
                heard[f"cut through music {decibels} dB down"] += [not is_music for is_music in found]
    for name, outcomes in heard.items():
        print(f"{name}: {sum(outcomes)} of {len(outcomes)}, {np.mean(outcomes):.1%}")


if __name__ == "__main__":
    main()
