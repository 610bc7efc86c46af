"""Recognising one window of audio, with a second try at speech that the recogniser passed over."""

from collections.abc import Callable

import numpy as np

from fillerdet.core.clock import FRAME_SAMPLES, FRAME_SECONDS, to_frames
from fillerdet.core.intervals import Interval, gaps
from fillerdet.core.words import Word
from fillerdet.runtime.memory import release_freed_memory

# Takes up to 30 s of 16 kHz mono samples.
Recogniser = Callable[[np.ndarray], list[Word]]

# So much speech between two words is more than a filler.
MISSED_SECONDS = 1.0
MARGIN_FRAMES, LONGEST_RETRY_FRAMES = 15, 400


def recognised(recogniser: Recogniser, samples: np.ndarray, is_speech: np.ndarray) -> list[Word]:
    """Return the words of a window, given which of its frames are speech.

    Parakeet now and then writes nothing for whole sentences. It finds them when it hears them alone.
    """
    words = recogniser(samples)
    for gap in gaps((word.widened(0.1) for word in words), Interval(0, len(is_speech) * FRAME_SECONDS)):
        first, stop = to_frames(gap.start), to_frames(gap.end)
        spoken = first + np.flatnonzero(is_speech[first:stop])
        if len(spoken) * FRAME_SECONDS >= MISSED_SECONDS:
            first, stop = max(first, spoken[0] - MARGIN_FRAMES), min(stop, spoken[-1] + MARGIN_FRAMES)
            for part in parts_between_pauses(is_speech, int(first), int(stop)):
                again = recogniser(samples[part.start * FRAME_SAMPLES : part.stop * FRAME_SAMPLES])
                words += [word.shifted(part.start * FRAME_SECONDS) for word in again if not word.is_guess]
    release_freed_memory()
    return sorted(words, key=lambda word: word.start)


def parts_between_pauses(is_speech: np.ndarray, first: int, stop: int) -> list[slice]:
    """Halve a long stretch of frames where there is least speech, so that the second try differs from the first."""
    if stop - first <= LONGEST_RETRY_FRAMES:
        return [slice(first, stop)] if is_speech[first:stop].any() else []
    quarter = (stop - first) // 4
    density = np.convolve(is_speech[first:stop], np.hanning(2 * MARGIN_FRAMES), "same")[quarter:-quarter]
    split = first + quarter + int(density.argmin())
    return parts_between_pauses(is_speech, first, split) + parts_between_pauses(is_speech, split, stop)
