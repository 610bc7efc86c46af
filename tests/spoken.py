"""Recordings whose words are already stored, so that `edit` and `review` need no recogniser."""

from dataclasses import replace

import numpy as np

from fillerdet.core.words import Word
from fillerdet.detection.word_store import WordStore
from fillerdet.methods.candidates.method import DEFAULT_RECOGNISER
from fillerdet.runtime.files import file_identity
from tests.media import RATE, encode

# In the sample, "we tried the" lies between these times.
FIRST, STOP = 3.75, 4.5
FLUENT = (
    "This voice is synthesized. So, we tried the new microphone last week, and, it sounded a lot better. "
    "The only problem was, the rain on the umbrella. I think we should, record it again."
)


def store(path, words):
    aligned = [replace(word, start=round(word.start, 3), end=round(word.end, 3), is_aligned=True) for word in words]
    WordStore(DEFAULT_RECOGNISER, False, None).write(str(path), file_identity(path), [aligned])
    return path


def stumbled(speech, words):
    """The sample with "we tried the" said twice."""
    take = [word for word in words if word.start > FIRST][:3]
    said = [word for word in words if word.start < FIRST] + take
    said += [word.shifted(STOP - FIRST) for word in words if word.start > FIRST]
    return np.concatenate([speech[: round(STOP * RATE)], speech[round(FIRST * RATE) :]]), said


def raw_talk(path, speech, words, **options):
    """The stumbled sample, then 5 s of room tone, then its first sentence again."""
    samples, said = stumbled(speech, words)
    tone = np.random.default_rng(0).normal(0, 1e-4, 5 * RATE)
    said += [word.shifted(len(samples) / RATE + 5) for word in words[:4]]
    return store(encode(path, np.concatenate([samples, tone, speech[: round(2.3 * RATE)]]), **options), said)


def timed(text, start=0.0, speaker=None):
    """Words of 0.3 s each. A | is a pause of one second."""
    words = []
    for token in text.split():
        words += [Word(round(start, 2), round(start + 0.3, 2), token, speaker)] if token != "|" else []
        start += 1 if token == "|" else 0.3
    return words
