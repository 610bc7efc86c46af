"""Converting Parakeet's token times to the styles of other recognisers and aligners."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from fillerdet.core.clock import FRAME_SECONDS, to_frames
from fillerdet.core.intervals import bounds
from fillerdet.core.words import Word
from fillerdet.methods.candidates.acoustic_features import BANDS

LONGEST_TAIL_FRAMES = 35


def aligned(random: Generator, words: Sequence[Word], spoken: np.ndarray) -> list[Word]:
    """Imitate a forced aligner: each word lasts while `spoken` is true, up to the next word."""
    starts = [max(0, word.start - random.uniform(0, 0.08)) for word in words]
    stretched = []
    for word, start, limit in zip(words, starts, [*starts[1:], np.inf], strict=True):
        tail = np.append(spoken[to_frames(word.end) :][:LONGEST_TAIL_FRAMES], False).argmin() * FRAME_SECONDS
        stretched.append(Word(start, max(start, min(limit, word.end + tail)), word.text))
    return stretched


def swallowing(random: Generator, words: Sequence[Word]) -> list[Word]:
    """Imitate Whisper: most gaps are given to a neighbouring word, and all edges are jittered."""
    closed, to_earlier, lead = random.uniform(0.3, 1), random.random(), random.uniform(0, 0.12)
    edges = np.array([bounds(word) for word in words])
    for index in range(1, len(words)):
        end, start = edges[index - 1, 1], edges[index, 0]
        if start - end < 0.15 or (random.random() < closed and start - end < 3):
            share = random.random() if random.random() < 0.3 else float(random.random() < to_earlier)
            edges[index - 1, 1] = edges[index, 0] = end + share * (start - end)
    times = np.unique(edges)
    edges = np.sort(times + random.normal(-lead, 0.05, len(times)))[np.searchsorted(times, edges)].clip(min=0)
    return [Word(start, end, word.text) for (start, end), word in zip(edges.tolist(), words, strict=True)]


def restyled(random: Generator, words: Sequence[Word], sound: np.ndarray, in_event: np.ndarray) -> list[Word]:
    level = sound[:, -BANDS:].max(axis=1)
    audible = level > max(0.2, np.quantile(level, 0.1) + 0.25)
    style, lost = random.random(), random.choice([0, 0, 0.03, 0.15])
    gone = random.uniform(0, len(audible) * FRAME_SECONDS) if random.random() < 0.15 else np.inf
    if words and style > 0.4:
        # Some aligners stretch a word over the filler that follows it.
        words = aligned(random, words, audible if random.random() < 0.3 else audible & ~in_event)
    if words and style > 0.7:
        words = swallowing(random, words)
    return [word for word in words if random.random() >= lost and not gone < word.start < gone + 8]
