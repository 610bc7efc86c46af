"""Fillers made from a speaker's own vowels and nasals, held by pitch-synchronous overlap-add."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.random import Generator
from scipy import fft, ndimage, signal

from fillerdet.clock import FRAME_SAMPLES, SAMPLE_RATE

STEADY_FRAMES = 3
LEAST_LIKENESS = 0.12


@dataclass
class Voice:
    """A stretch of one recording. `pitch` is 0 where a frame has none."""

    samples: np.ndarray
    teacher: np.ndarray

    def __post_init__(self) -> None:
        self.level = self.samples.reshape(-1, FRAME_SAMPLES).std(axis=1)
        slices = sliding_window_view(np.pad(self.samples, FRAME_SAMPLES // 2), 2 * FRAME_SAMPLES)[::FRAME_SAMPLES]
        power = np.abs(fft.rfft(slices, 1024)) ** 2
        correlation = fft.irfft(power)
        lags = 40 + correlation[:, 40:230].argmax(axis=1)
        clarity = correlation[np.arange(len(lags)), lags] / (correlation[:, 0] + 1e-12)
        self.loud = np.percentile(self.level, 90)
        self.pitch = np.where((clarity > 0.55) & (self.level > self.loud / 4), SAMPLE_RATE / lags, 0)
        voiced = self.pitch > 0
        self.usual_pitch = float(np.median(self.pitch[voiced])) if voiced.sum() > 30 else 0
        spectrum = (np.abs(fft.rfft(slices[voiced] * np.hanning(2 * FRAME_SAMPLES), 1024)) ** 2).sum(axis=0)
        self.colour = ndimage.gaussian_filter1d(np.log(ndimage.gaussian_filter1d(spectrum, 6) + 1e-12), 8) / 2


@dataclass
class Graft:
    samples: np.ndarray
    teacher: np.ndarray
    label: str | None


class Pulses(NamedTuple):
    """Two periods around each glottal pulse of a steady sound."""

    grains: list[np.ndarray]
    period: int


def pulses_like(random: Generator, host: Voice, sound: np.ndarray) -> Pulses | None:
    """From one of the places that the teacher hears as most like `sound`."""
    likeness = host.teacher @ sound / (np.linalg.norm(host.teacher, axis=1) * np.linalg.norm(sound) + 1e-6)
    steady = sliding_window_view(np.where(host.pitch > 0, likeness, -1), STEADY_FRAMES)[2:-2].min(axis=1)
    first = 2 + int(random.choice(np.argsort(-steady)[:4]))
    if steady[first - 2] < LEAST_LIKENESS:
        return None
    period = round(SAMPLE_RATE / np.median(host.pitch[first : first + STEADY_FRAMES]))
    heard = host.samples[first * FRAME_SAMPLES - period : (first + STEADY_FRAMES) * FRAME_SAMPLES + period]
    peaks = period + signal.find_peaks(heard[period:-period] * np.sign(np.sum(heard**3)), distance=0.8 * period)[0]
    grains = [heard[peak - period : peak + period] * np.hanning(2 * period) for peak in peaks]
    return Pulses([grain / (grain.std() + 1e-9) for grain in grains], period)


def held(random: Generator, host: Voice, vowel: np.ndarray, nasal: np.ndarray | None, label: str) -> Graft | None:
    """The host's `vowel`, closing into its `nasal` if one is given."""
    parts = [pulses_like(random, host, sound) for sound in (vowel, nasal) if sound is not None]
    sounds = [each for each in parts if each]
    if len(sounds) < len(parts):
        return None
    frames = int(random.integers(10, 28 if nasal is None else 32))
    length, margin, period = frames * FRAME_SAMPLES, max(each.period for each in sounds), sounds[0].period
    closing, closed = random.uniform(0.35, 0.75) if nasal is not None else 2, random.uniform(0.25, 0.8)
    spacing = np.clip(SAMPLE_RATE / host.usual_pitch * random.uniform(1, 1.25), 0.85 * period, 1.35 * period)
    fall, fade = random.uniform(0, 0.15), random.uniform(0.1, 0.6)
    jitter = 0.06 if random.random() < 0.15 else 0.008  # Some hesitate in a creak.
    samples, at = np.zeros(length + 2 * margin), 0.0
    while at < length:
        opening = float(np.clip(0.5 + (closing * length - at) / 600, 0, 1))
        for sound, gain in zip(sounds, (opening, (1 - opening) * closed), strict=False):
            nth = np.clip(at / length * len(sound.grains) + random.normal(0, 0.5), 0, len(sound.grains) - 1)
            first = int(at) + margin - sound.period
            samples[first : first + 2 * sound.period] += sound.grains[int(nth)] * gain * (1 - fade * at / length)
        at += spacing * (1 + fall * at / length + random.normal(0, jitter))
    shaped = samples[margin:-margin] * signal.windows.tukey(length, random.uniform(0.08, 0.3))
    return Graft(shaped, np.zeros((frames, host.teacher.shape[1])), label)
