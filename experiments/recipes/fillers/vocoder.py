"""Synthesizing fillers and similar sounds in any speaker's voice, with the WORLD vocoder.

One vocoder makes both, so its traces say nothing of the label. They differ in pitch, rhythm and breath.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pyworld
from numpy.random import Generator
from scipy import ndimage, signal

from fillerdet.core.clock import FRAME_SAMPLES, SAMPLE_RATE
from fillerdet.core.labels import LOOKALIKE, NONVERBAL
from fillerdet.training.fillers.augmentation.background import log_uniform

STEP_SECONDS = 0.005
STEPS_A_FRAME = 4


class Key(NamedTuple):
    """A keyframe of the voice, `seconds` after the previous one. `pitch` is relative; `closed` is 1 for a hum."""

    seconds: float
    pitch: float
    gain: float
    breath: float = 0
    closed: float = 0


class Gesture(NamedTuple):
    label: str
    keys: list[Key]
    roughness: float = 0


def filler(random: Generator) -> Gesture:
    """Return the keyframes of a filler, with level or slightly falling pitch. A third are as short as a syllable."""
    kind = random.choice(["uh", "um", "mm"], p=[0.62, 0.28, 0.1])
    seconds = log_uniform(random, *{"uh": (0.11, 0.8), "um": (0.22, 0.9), "mm": (0.3, 0.9)}[kind])
    pitch = random.uniform(0.8, 1.03)
    fall = random.uniform(0.88, 1.01)
    fade = random.uniform(0.5, 1)
    opening, closed = random.uniform(0.3, 0.7) * seconds, float(kind == "mm")
    hum = random.uniform(0.35, 0.8) if kind == "um" else 1
    keys = [Key(0, pitch, 0.1, 0, closed), Key(random.uniform(0.01, 0.04), pitch, 1, 0, closed)]
    keys += [Key(opening, pitch * fall**0.5, fade**0.5, 0, closed)]
    keys += [Key(0.04, pitch * fall**0.5, hum * fade**0.5, 0, kind != "uh")] if kind == "um" else []
    keys += [Key(seconds - opening, pitch * fall, hum * fade, 0, kind != "uh")]
    keys += [keys[-1]._replace(seconds=random.uniform(0.01, 0.04), gain=0.1)]
    return Gesture("uh" if kind == "uh" else "um", keys, random.choice([0, 0.12], p=[0.8, 0.2]))


def backchannel(random: Generator) -> Gesture:
    """Return the keyframes of two syllables: a rising "mm-hmm" or "uh-huh", or a falling "uh-uh"."""
    closed, agrees = float(random.random() < 0.6), random.random() < 0.85
    low, high = random.uniform(0.8, 1.05), random.uniform(1.1, 1.7)
    first, second, last = (low, random.uniform(low, high), high) if agrees else (high, low, 0.9 * low)
    dip, gap = random.uniform(0.08, 0.45) * agrees, random.uniform(0.02, 0.07)
    keys: list[tuple[float, float, float, float]] = [
        (0, first, 0.05, 0),
        (0.03, first, random.uniform(0.6, 1), 0),
        (random.uniform(0.05, 0.17), first, 0.9, 0),
    ]
    keys += [(0.03, first, dip, random.uniform(0.3, 1)), (gap, second, dip, random.uniform(0.3, 1))]
    keys += [
        (0.04, second, 1, 0),
        (random.uniform(0.08, 0.25), last, random.uniform(0.5, 1), 0),
        (0.05, last, 0.03, 0.2),
    ]
    return Gesture(LOOKALIKE, [Key(*key, closed) for key in keys])


def exclamation(random: Generator) -> Gesture:
    """Return the keyframes of "oh!", "hm!" or "huh?": one syllable with a large pitch movement."""
    closed = float(random.random() < 0.5)
    high = random.uniform(1.35, 2)
    seconds = random.uniform(0.15, 0.5)
    tune = (0.85 * high, high, random.uniform(0.75, 0.95)) if random.random() < 0.7 else (0.95, 1, high)
    keys: list[tuple[float, float, float, float]] = [
        (0, tune[0], 0.05, 1),
        (0.04, tune[0], 0.5, random.random()),
        (0.25 * seconds, tune[1], 1, 0),
    ]
    keys += [(0.75 * seconds, tune[2], random.uniform(0.3, 0.8), 0.1), (0.04, tune[2], 0.03, 0.4)]
    return Gesture(LOOKALIKE, [Key(*key, closed) for key in keys])


def pulses(random: Generator, period: float, pitch: float, breath: float, count: int) -> list[Key]:
    closed, keys = float(random.random() < 0.25), []
    for nth in range(count):
        length, gain = period * random.uniform(0.85, 1.2), random.uniform(0.7, 1) * 0.88**nth
        pitch *= random.uniform(0.88, 1.06)
        voiced, hush = random.uniform(0.25, 0.55) * length, gain * random.uniform(0.03, 0.25)
        keys += [(length - voiced - 0.04, pitch, hush, 1), (0.02, 1.05 * pitch, gain, breath)]
        keys += [(voiced, 0.88 * pitch, 0.55 * gain, breath), (0.02, 0.88 * pitch, hush, 1)]
    return [Key(0, pitch, 0.02, 1, closed), *(Key(*key, closed) for key in keys), Key(0.08, pitch, 0.02, 1, closed)]


def laugh(random: Generator) -> Gesture:
    period, pitch = random.uniform(0.14, 0.27), log_uniform(random, 1.05, 2.6)
    keys = pulses(random, period, pitch, random.uniform(0, 0.7), int(random.integers(2, 8)))
    return Gesture(NONVERBAL, keys, random.uniform(0, 0.05))


def pant(random: Generator) -> Gesture:
    period, pitch = random.uniform(0.3, 0.7), log_uniform(random, 1, 1.8)
    return Gesture(
        NONVERBAL, pulses(random, period, pitch, random.uniform(0.6, 0.95), int(random.integers(2, 6))), 0.04
    )


def sigh(random: Generator) -> Gesture:
    seconds = random.uniform(0.4, 1.4)
    high = log_uniform(random, 1.05, 2)
    low = random.uniform(0.75, 1)
    closed, breath = float(random.random() < 0.25), random.uniform(0.35, 0.85)
    keys = [(0, high, 0.05, 1), (random.uniform(0.04, 0.2), high, 1, breath)]
    keys += [(seconds * random.uniform(0.3, 0.7), low, 0.5, breath), (0.08, low, 0.25, 1), (seconds / 2, low, 0.02, 1)]
    return Gesture(NONVERBAL, [Key(*key, closed) for key in keys], random.uniform(0, 0.04))


def moan(random: Generator) -> Gesture:
    """Return the keyframes of a moan or a yawn: long, with rising and then falling pitch."""
    seconds = random.uniform(0.55, 2)
    peak = random.uniform(0.15, 0.6)
    top = log_uniform(random, 1.25, 2.4)
    breath, (early, late) = random.uniform(0, 0.6), random.random(2) < 0.3
    keys = [
        Key(0, top * random.uniform(0.65, 1), 0.05, breath + 0.3, early),
        Key(peak * seconds, top, 1, breath, early),
    ]
    keys += [Key((1 - peak) * seconds, top * random.uniform(0.45, 0.75), random.uniform(0.3, 0.8), breath, late)]
    keys += [keys[-1]._replace(seconds=random.uniform(0.05, 0.4), gain=0.03, breath=1)]
    return Gesture(NONVERBAL, keys, random.choice([0.01, 0.1]))


def throat_clearing(random: Generator) -> Gesture:
    """Return the keyframes of throat clearing: rough bursts that often end in a hum."""
    pitch, closed = log_uniform(random, 0.9, 1.8), random.uniform(0, 1.4)
    keys = [Key(0, pitch, 0.02, 1, closed)]
    for _ in range(random.integers(1, 4)):
        keys += [Key(0.015, 1.2 * pitch, random.uniform(0.6, 1), random.uniform(0.5, 0.95), closed)]
        keys += [Key(random.uniform(0.05, 0.22), 1.1 * pitch, random.uniform(0.4, 1), random.uniform(0.3, 0.8), closed)]
        closed = min(1, closed + random.random())
        keys += [
            Key(random.uniform(0.03, 0.2), 0.85 * pitch, random.uniform(0.15, 0.6), random.uniform(0, 0.5), closed)
        ]
        keys += [Key(0.03, 0.8 * pitch, 0.02, 0.6, closed), Key(random.uniform(0.01, 0.12), pitch, 0.02, 1, closed)]
    return Gesture(NONVERBAL, keys, random.uniform(0.12, 0.35))


LOOKALIKES: list[Callable[[Generator], Gesture]] = [
    *(backchannel, backchannel, backchannel, exclamation, laugh, laugh),
    *(pant, sigh, sigh, moan, throat_clearing, throat_clearing),
]


class Analysis(NamedTuple):
    """WORLD's parameters, with a row for each analysis step."""

    pitch: np.ndarray
    envelope: np.ndarray
    aperiodicity: np.ndarray


def analysed(samples: np.ndarray) -> Analysis:
    doubles = samples.astype(np.float64)
    rough, times = pyworld.dio(doubles, SAMPLE_RATE, f0_floor=60, allowed_range=0.2)
    pitch = pyworld.stonemask(doubles, rough, times, SAMPLE_RATE)
    envelope = pyworld.cheaptrick(doubles, pitch, times, SAMPLE_RATE)
    return Analysis(pitch, envelope, pyworld.d4c(doubles, pitch, times, SAMPLE_RATE, threshold=0))


def synthesized(analysis: Analysis) -> np.ndarray:
    """Synthesize samples from WORLD's parameters, in whole frames."""
    samples = pyworld.synthesize(*map(np.ascontiguousarray, analysis), SAMPLE_RATE)
    return samples[: len(samples) // FRAME_SAMPLES * FRAME_SAMPLES].astype(np.float32)


def resampled_rows(rows: np.ndarray, count: int) -> np.ndarray:
    places = np.linspace(0, len(rows) - 1, count)
    below = np.minimum(places.astype(int), len(rows) - 2)
    return rows[below] + (places - below).reshape(-1, *[1] * (rows.ndim - 1)) * (rows[below + 1] - rows[below])


def wobble(random: Generator, steps: int, smoothness: float) -> np.ndarray:
    noise = ndimage.gaussian_filter1d(random.normal(size=steps), smoothness)
    return noise / (noise.std() + 1e-9)


def performed(random: Generator, gesture: Gesture, vowel: np.ndarray, nasal: np.ndarray, hertz: float) -> np.ndarray:
    """Synthesize a gesture from a few spectral envelopes of a `vowel` and a `nasal`. The peak level is near 1."""
    times = np.cumsum([key.seconds for key in gesture.keys])
    steps = np.arange(0, times[-1], STEP_SECONDS)
    pitch, gain, breath, closed = (np.interp(steps, times, track) for track in np.array(gesture.keys, float).T[1:])
    breath, closed = breath.clip(0, 1)[:, None], closed.clip(0, 1)[:, None]
    shapes = [resampled_rows(np.log(rows / rows.sum(axis=1, keepdims=True)), len(steps)) for rows in (vowel, nasal)]
    band = np.linspace(0, 1, vowel.shape[1])
    # Breath lacks the voice's weight in the lowest harmonics, and takes the top of the spectrum first.
    envelope = np.exp((1 - closed) * shapes[0] + closed * shapes[1] + breath**2 * 3 * np.tanh(12 * band - 1))
    envelope /= envelope.sum(axis=1, keepdims=True)
    aperiodicity = np.maximum(10 ** (-2.5 * (1 - band) ** 2.5), breath ** (4 / (1 + 12 * band))).clip(0.001, 0.999)
    pitch *= hertz * np.exp(
        0.01 * wobble(random, len(steps), 8) + (0.004 + gesture.roughness) * wobble(random, len(steps), 0.7)
    )
    gain *= np.exp(0.06 * wobble(random, len(steps), 5) + 1.5 * gesture.roughness * wobble(random, len(steps), 1))
    samples = synthesized(Analysis(pitch.clip(45, 900), envelope * gain[:, None] ** 2, aperiodicity))
    samples *= signal.windows.tukey(len(samples), 160 / len(samples))
    return samples / np.quantile(samples.reshape(-1, FRAME_SAMPLES).std(axis=1), 0.9)


def drawn_out(random: Generator, samples: np.ndarray, held: slice, frames: int) -> np.ndarray | None:
    """Stretch the frames in `held` to last `frames`. Returns None if they have no steady pitch."""
    analysis = analysed(samples)
    first, stop = held.start * STEPS_A_FRAME, held.stop * STEPS_A_FRAME
    if not analysis.pitch[first:stop].all():
        return None
    steps = frames * STEPS_A_FRAME
    middle = [resampled_rows(track[first:stop], steps) for track in analysis]
    middle[0] *= np.exp(0.008 * wobble(random, steps, 6) + 0.004 * wobble(random, steps, 0.7))
    tracks = (np.concatenate([track[:first], part, track[stop:]]) for track, part in zip(analysis, middle, strict=True))
    return synthesized(Analysis(*tracks))
