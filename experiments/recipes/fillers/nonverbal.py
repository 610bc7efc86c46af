"""Derive times for breaths, clicks, coughs and laughs, which the corpus does not have.

The rule: a bump in loudness that no word and no filler accounts for. Clear cases become
`nonverbal`, doubtful ones `maybe:nonverbal`. These labels are model-labelled.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import librosa
import numpy as np
from scipy import ndimage, signal

from fillerdet.audio.log_mel import FeatureSettings, band_edges, mel_power
from fillerdet.audio.voice_activity import speech_in_frames
from fillerdet.core.clock import FRAME_SAMPLES, FRAME_SECONDS, SAMPLE_RATE, to_frames
from fillerdet.core.labels import MAYBE, NONVERBAL, Span
from fillerdet.core.masks import runs

TAG = re.compile(r"\{[^}]*(breath|hale|laugh|smack|click|sniff|throat)[^}]*\}", re.IGNORECASE)
LAUGH_TAG = re.compile(r"\{[^}]*(laugh|throat)", re.IGNORECASE)
DOUBTFUL = MAYBE + NONVERBAL


@dataclass(frozen=True)
class Cues:
    """The acoustic cues that the rule uses, with one value for each frame."""

    decibels: np.ndarray
    floor: np.ndarray
    voiced: np.ndarray
    hissing: np.ndarray
    speech: np.ndarray


def measure(samples: np.ndarray) -> Cues:
    settings = FeatureSettings()
    power = mel_power(samples, settings).reshape(-1, 2, settings.bands).mean(axis=1)
    hertz = band_edges(settings)[1:-1]
    total = power[:, hertz > 250].sum(axis=1) + 1e-13
    decibels = 10 * np.log10(total)
    # Gated recordings have no noise floor, so nothing far under the speech counts as heard.
    floor = np.maximum(ndimage.percentile_filter(decibels, 10, 400), np.percentile(decibels, 95) - 50)
    periodic = ndimage.median_filter(periodicity(samples, len(power)), 3) > 0.6
    hissing = power[:, hertz > 3800].sum(axis=1) / total > 0.5
    return Cues(decibels, floor, periodic & (decibels > floor + 8), hissing, speech_in_frames(samples, len(power)))


def periodicity(samples: np.ndarray, frames: int) -> np.ndarray:
    size = 2 * FRAME_SAMPLES
    band = signal.sosfilt(signal.butter(2, (120, 1500), "bandpass", fs=SAMPLE_RATE, output="sos"), samples)
    padded = np.pad(band.astype(np.float32), (FRAME_SAMPLES // 2, size))
    correlation = librosa.autocorrelate(
        librosa.util.frame(padded, frame_length=size, hop_length=FRAME_SAMPLES, axis=0)[:frames]
    )
    lags = np.arange(SAMPLE_RATE // 400, SAMPLE_RATE // 65)
    return (correlation[:, lags] / (1 - lags / size)).max(axis=1) / (correlation[:, 0] + 1e-12)


def covered(spans: Iterable[Span], frames: int, before: float = 0, after: float = 0) -> np.ndarray:
    mask = np.zeros(frames, bool)
    for span in spans:
        mask[max(0, to_frames(span.start - before)) : to_frames(span.end + after)] = True
    return mask


def bumps(cues: Cues) -> Iterator[slice]:
    """Find each peak in loudness, extended to the valleys beside it or to where it fades."""
    level = ndimage.uniform_filter1d(cues.decibels, 3)
    tops, _ = signal.find_peaks(level, height=cues.floor + 5, prominence=5, wlen=101)
    bounds = [0, *tops, len(level) - 1]
    for previous, top, following in zip(bounds, bounds[1:], bounds[2:], strict=False):
        left = previous + int(level[previous:top].argmin())
        right = top + int(level[top : following + 1].argmin())
        audible = level[left:right] > np.maximum(cues.floor[top] + 3, level[top] - 22)
        yield from (slice(left + a, left + b) for a, b in runs(audible) if a <= top - left < b)


def derive(samples: np.ndarray, words: list[Span], fillers: list[Span], utterances: list[Span]) -> list[Span]:
    """Return `nonverbal` spans for a recording. Without `words`, every voiced sound is taken to be a word."""
    cues = measure(samples)
    frames = len(cues.decibels)
    loud = np.percentile(cues.decibels, 95)
    in_word = covered(words, frames, 0.04, 0.04) | covered(fillers, frames)
    near_word = covered(words + fillers, frames, 0.2, 0.3) if words else np.ones(frames, bool)
    before_word = covered(words, frames, 0.3)
    voice = cues.voiced & near_word & (cues.speech > 0.3)
    # Where a word's own unvoiced consonants lie.
    beside_voice = ndimage.binary_dilation(voice, np.ones(17), origin=-2)
    tagged = covered([utterance for utterance in utterances if TAG.search(utterance.label)], frames)
    laughing = covered([utterance for utterance in utterances if LAUGH_TAG.search(utterance.label)], frames)

    sure, doubtful = np.zeros(frames, bool), np.zeros(frames, bool)
    for bump in bumps(cues):
        seconds = (bump.stop - bump.start) * FRAME_SECONDS
        top = bump.start + int(cues.decibels[bump].argmax())
        rise, under = cues.decibels[top] - cues.floor[top], loud - cues.decibels[top]
        if in_word[bump].mean() > 0.35 or voice[bump].mean() > 0.25:
            continue
        if cues.voiced[bump].mean() > 0.25:
            # Voice that no word explains: a laugh or a cough, unless it is a missed "mm-hmm".
            clear = laughing[top] or (cues.speech[bump].max() < 0.2 and under < 12 and seconds >= 0.12)
            clear = clear and not near_word[bump].any()
        elif beside_voice[top] or cues.hissing[top]:
            if seconds < 0.2:
                continue
            clear = seconds >= 0.24 and under > 17 and rise > 8 and not cues.hissing[top]
        elif seconds >= 0.16:
            clear = rise > (5 if tagged[top] else 8) and seconds < 1.5
        else:
            clear = rise > (12 if tagged[top] else 18) and cues.speech[top] < 0.3
        # The recogniser's marks come late, so a soft first syllable can lie before its word.
        if before_word[top] and cues.voiced[bump].any():
            clear = False
        (sure if clear else doubtful)[bump] = True

    # The pulses of one laugh or cough are one event.
    sure = ndimage.binary_closing(sure, np.ones(6)) & ~in_word
    doubtful |= ndimage.binary_dilation(sure, iterations=2) | (laughing & ~in_word & ~voice)
    return as_spans(sure, NONVERBAL, shortest=3) + as_spans(doubtful & ~in_word, DOUBTFUL, shortest=1)


def derive_isolated(samples: np.ndarray) -> list[Span]:
    """Return `nonverbal` spans for a recording that has only sneezes, coughs or the like."""
    decibels = measure(samples).decibels
    loud = decibels > ndimage.maximum_filter1d(decibels, 100).clip(min=decibels.max() - 25) - 25
    sure = ndimage.binary_closing(loud, np.ones(6))
    return as_spans(sure, NONVERBAL, shortest=3) + as_spans(~sure & (decibels > decibels.max() - 60), DOUBTFUL, 1)


def as_spans(mask: np.ndarray, label: str, shortest: int) -> list[Span]:
    return [Span(a * FRAME_SECONDS, b * FRAME_SECONDS, label) for a, b in runs(mask) if b - a >= shortest]
