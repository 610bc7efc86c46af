"""Aligning the recogniser's words with PocketSphinx, whose edges the network learns."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise

import numpy as np
from pocketsphinx import Decoder

from fillerdet.audio.levels import HOP_SECONDS, normalised_level
from fillerdet.core.clock import SAMPLE_RATE
from fillerdet.core.events import Event
from fillerdet.core.labels import FILLERS, Span
from fillerdet.core.words import Word
from fillerdet.detection.word_events import with_fillers

PHRASE_GAP_SECONDS, MARGIN_SECONDS = 0.4, 0.9
# A cut-off word or a name has no entry in the dictionary, so each of its letters stands for a sound.
SOUNDS = dict(
    zip("abcdefghijklmnopqrstuvwxyz", "AE B K D EH F G HH IH JH K L M N AA P K R S T AH V W K Y Z".split(), strict=True)
)


@cache
def decoder() -> Decoder:
    return Decoder(lm=None, bestpath=False, loglevel="FATAL")


def entry_of(word: Word) -> str | None:
    """Return the word's name in the dictionary, or None for a number."""
    name = "".join(letter for letter in word.text.lower() if letter.isalnum() or letter == "'")
    if name and not decoder().lookup_word(name) and not any(map(str.isdigit, name)):
        decoder().add_word(name, " ".join(SOUNDS.get(letter, "AH") for letter in name if letter != "'"))
    return name if name and decoder().lookup_word(name) else None


def phrases(words: Sequence[Word], duration: float) -> Iterator[tuple[float, float, Sequence[Word]]]:
    """Split the words at their pauses. Yields each phrase's words, after the times of the audio that holds them."""
    firsts = [at for at in range(len(words)) if not at or words[at].start - words[at - 1].end > PHRASE_GAP_SECONDS]
    for first, stop in pairwise([*firsts, len(words)]):
        start = max(0, words[first].start - 0.25)
        yield (
            start,
            min(words[stop - 1].end + MARGIN_SECONDS, words[stop].start - 0.25 if words[stop:] else duration),
            words[first:stop],
        )


def taught_edges(words: Sequence[Word], samples: np.ndarray, spans: Sequence[Span]) -> np.ndarray:
    """Return each word's start and end in seconds, as (words, 2). They are NaN where the alignment failed.

    The labelled fillers in `spans` are aligned too, or their neighbours would be stretched over them.
    """
    edges, places = np.full((len(words), 2), np.nan), {id(word): at for at, word in enumerate(words)}
    fillers = [Event(span.start, span.end, span.label, 1) for span in spans if span.label in FILLERS]
    for start, end, phrase in phrases(with_fillers(words, fillers), len(samples) / SAMPLE_RATE):
        names, excerpt = [*map(entry_of, phrase)], samples[round(start * SAMPLE_RATE) : round(end * SAMPLE_RATE)]
        if not (all(names) and len(excerpt)) or any(word.is_guess for word in phrase):
            continue
        decoder().set_align_text(" ".join(filter(None, names)))
        decoder().start_utt()
        decoder().process_raw((normalised_level(excerpt).clip(-1, 1) * 32_000).astype("<i2").tobytes(), full_utt=True)
        decoder().end_utt()
        found = [segment for segment in decoder().seg() or () if segment.word[0] not in "<[("]
        for word, segment in zip(phrase, found, strict=True) if len(found) == len(phrase) else ():
            if id(word) in places:
                # Its frames are 26 ms long, so their centres lie about one hop later than ours.
                edges[places[id(word)]] = start + HOP_SECONDS * (
                    np.array([segment.start_frame, segment.end_frame + 1]) + 0.8
                )
    return edges
