"""The gap classifier's word features, which say how well the words explain each frame."""

from collections.abc import Sequence

import numpy as np

from fillerdet.core.clock import to_frames
from fillerdet.core.words import Word
from fillerdet.language.vocabulary import spelling
from fillerdet.recognition.word_edges import usual_seconds

WORD_COLUMNS = 9
LONGEST_PHRASE = 2
# Recognisers write these for a filler, and a filler detector takes them for one.
LOOKALIKES = {"a", "the", "i", "oh", "and", "am", "im", "on", "or", "are", "of", "ah"}


def word_features(words: Sequence[Word], frames: int) -> np.ndarray:
    """Return (frames, WORD_COLUMNS). A word that is far longer than usual may include a filler, at either end.

    The last column describes the whole transcript, as some recognisers mark only tokens and some leave no gaps.
    """
    tracks = np.zeros((frames, WORD_COLUMNS), np.float32)
    inside, starts, ends, slack, from_start, to_end, lookalike, word_is_near, kind = tracks.T
    slacks = []
    # A segment whose words have no times says nothing of where its fillers lie.
    for word in (word for word in words if len(word.text.split()) <= LONGEST_PHRASE):
        first, usual = to_frames(word.start), to_frames(usual_seconds(word))
        stop = max(to_frames(word.end), first + 1)
        slacks.append(float(np.clip(np.log((stop - first) / usual), -1.5, 2)))
        inside[first:stop] = starts[first : first + 1] = ends[stop - 1 : stop] = 1
        from_start[first : first + usual] = to_end[max(0, stop - usual) : stop] = 1
        slack[first:stop] = slacks[-1]
        lookalike[first : first + usual] = spelling(word.text) in LOOKALIKES
        # Where the transcript has stopped, or leaves a speaker out, a gap is no evidence.
        word_is_near[max(0, first - 100) : stop + 100] = 1
    kind[:] = np.median(slacks) if slacks else 0
    return tracks
