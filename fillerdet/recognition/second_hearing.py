"""Taking a filler out of the word that it runs into, if the recogniser still hears that word without it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fillerdet.core.clock import SAMPLE_RATE
from fillerdet.core.intervals import Interval, gaps
from fillerdet.core.words import Word
from fillerdet.language.vocabulary import spelling
from fillerdet.language.written_fillers import is_filler_spelling
from fillerdet.recognition.windows import Recogniser

CONTEXT_SECONDS, NEAR_SECONDS = 2.5, 0.6
# Aligned edges are off by about this much, so a smaller overlap needs no second hearing.
LEAST_OVERLAP_SECONDS = 0.04
# With less left of a word, the recogniser only guesses it from its neighbours.
SHORTEST_WORD_SECONDS = 0.1


def freed_of_fillers(
    recogniser: Recogniser, samples: np.ndarray, words: Sequence[Word], fillers: Sequence[Interval]
) -> list[Word]:
    """Return the words of some mono samples, with their edges moved off the `fillers` where that is safe.

    The recogniser writes "uh-and" as one long "and", and then no cut may touch it.
    """
    freed = list(words)
    for filler in fillers:
        shortened = {
            at: replace(word, start=rest.start, end=rest.end)
            for at, word in enumerate(freed)
            if word.is_aligned and word.overlap(filler) > LEAST_OVERLAP_SECONDS and not is_filler_spelling(word.text)
            for rest in [max(gaps([filler], word), key=lambda part: part.duration, default=Interval(0, 0))]
        }
        if not shortened or min(word.duration for word in shortened.values()) < SHORTEST_WORD_SECONDS:
            continue
        trial = [shortened.get(at, word) for at, word in enumerate(freed)]
        again = heard_without(recogniser, samples, filler)
        if all(namesakes(word, again) >= namesakes(word, trial) for word in shortened.values()):
            freed = trial
    return freed


def heard_without(recogniser: Recogniser, samples: np.ndarray, filler: Interval) -> list[Word]:
    """Recognise the seconds around a filler with the filler cut out. The words have their times in `samples`."""
    around = filler.widened(CONTEXT_SECONDS)
    first, start, end, stop = (
        round(time * SAMPLE_RATE) for time in (around.start, filler.start, filler.end, around.end)
    )
    heard = (
        word.shifted(around.start) for word in recogniser(np.concatenate([samples[first:start], samples[end:stop]]))
    )
    return [word.shifted(filler.duration * (word.middle > filler.start)) for word in heard]


def namesakes(word: Word, words: Sequence[Word]) -> int:
    """Count the nearby words that are spelt as `word` is."""
    return sum(spelling(other.text) == spelling(word.text) and other.overlap(word) > -NEAR_SECONDS for other in words)
