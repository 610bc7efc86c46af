"""Counting the fluent words that an edit loses, by recognising it again with another recogniser.

The fluent words are those of a person's transcript, without fillers and without the first take of what is said twice
in a row. Only those count that the recogniser also hears in the uncut audio. It changes its mind with where its windows
fall, so the words that it loses on the uncut audio in other windows are its noise.
"""

import json
import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import permutations
from pathlib import Path
from statistics import fmean

import numpy as np
import soundfile
from scipy import ndimage

from fillerdet.core.clock import SAMPLE_RATE
from fillerdet.language.vocabulary import spelling
from fillerdet.recognition.loading import load_recogniser
from fillerdet.runtime.parallel import core_count, threaded_map

JUDGE = "nvidia/parakeet-ctc-0.6b"
FILLER = re.compile(r"u+h*m+|u+h+|erm?|h*m+")
LONGEST_REPEAT = 4
WINDOW_SECONDS = (17, 20, 23)
PRONOUNS, CONTRACTIONS = "i you he she it we they that there".split(), "m s re ve ll d".split()


def windows(samples: np.ndarray, seconds: int) -> Iterator[np.ndarray]:
    """Split the samples into windows, each of which ends at the quietest moment of its last six seconds."""
    level = ndimage.uniform_filter1d(np.abs(samples), SAMPLE_RATE // 4)
    start = 0
    while start < len(samples):
        stop = start + (seconds - 6) * SAMPLE_RATE
        stop = (
            stop + int(level[stop : stop + 6 * SAMPLE_RATE].argmin())
            if stop + 7 * SAMPLE_RATE < len(samples)
            else len(samples)
        )
        yield samples[start:stop]
        start = stop


def plain_words(text: str) -> list[str]:
    """Return the words of a text in lower case, without punctuation, speakers' labels and remarks in brackets."""
    spelt = map(spelling, re.split(r"[\s-]+", re.sub(r"\b[DP]:|\([^)]*\)", " ", text)))
    return ["okay" if word == "ok" else word for word in spelt if word]


def fluent(words: Sequence[str]) -> list[str]:
    left: list[str] = []
    for word in (word for word in words if not FILLER.fullmatch(word)):
        left.append(word)
        # The first word of "I I'm" is a stammer too.
        if (
            left[1:]
            and word.removeprefix(left[-2]) in CONTRACTIONS
            and word.startswith(left[-2])
            and left[-2] in PRONOUNS
        ):
            del left[-2]
        for length in range(1, LONGEST_REPEAT + 1):
            if left[-length:] == left[-2 * length : -length]:
                del left[-length:]
    return left


def heard_in(audio: Path, seconds: int) -> list[str]:
    """Return the fluent words that the judge hears in windows of `seconds`. They are cached beside the audio."""
    kept = audio.with_suffix(f".heard-{seconds}.json")
    if not kept.exists() or kept.stat().st_mtime < audio.stat().st_mtime:
        pieces = windows(soundfile.read(audio, dtype="float32")[0], seconds)
        heard = threaded_map(load_recogniser(JUDGE), pieces, core_count())
        kept.write_text(json.dumps([word.text for words in heard for word in words]))
    return fluent(plain_words(" ".join(json.loads(kept.read_text()))))


def matched(reference: Sequence[str], words: Sequence[str]) -> set[int]:
    """Return the places of the reference's words that `words` have too, in order."""
    blocks = SequenceMatcher(None, reference, words, autojunk=False).get_matching_blocks()
    return {at for first, _, size in blocks for at in range(first, first + size)}


def lost_words(transcript: str, uncut: Path, edited: Path) -> dict[str, int]:
    """Count the words, those lost, the judge's noise, and the words that it gets right only after the edit.

    Each is the mean over all pairs of different windows.
    """
    reference = fluent(plain_words(transcript))
    before, after = (
        {seconds: matched(reference, heard_in(audio, seconds)) for seconds in WINDOW_SECONDS}
        for audio in (uncut, edited)
    )
    pairs = list(permutations(WINDOW_SECONDS, 2))
    return {
        "words": round(fmean(map(len, before.values()))),
        "lost": round(fmean(len(before[first] - after[second]) for first, second in pairs)),
        "noise": round(fmean(len(before[first] - before[second]) for first, second in pairs)),
        "won": round(fmean(len(after[second] - before[first]) for first, second in pairs)),
    }
