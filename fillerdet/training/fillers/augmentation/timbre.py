"""Timbre augmentation on mel power: formant shifts, equalisation, band limits, gating and compression."""

from functools import cache

import numpy as np
from numpy.random import Generator

from fillerdet.audio.log_mel import SILENT_POWER, FeatureSettings, band_edges

# Wide enough to blur harmonics, narrow enough to keep formants.
ENVELOPE_HZ = 170
FORMANT_ANCHORS_HZ = (550, 1500, 3000)


def recoloured(random: Generator, power: np.ndarray, settings: FeatureSettings) -> np.ndarray:
    hertz = band_edges(settings)[1:-1]
    if random.random() < 0.6:
        # A common shift simulates another vocal tract, and separate shifts another accent.
        shifts = random.normal(0, 0.06) + random.normal(0, 0.06, len(FORMANT_ANCHORS_HZ))
        power = with_moved_formants(power, shifts, settings)
    if random.random() < 0.15:
        power = denoised(random, power)
    if random.random() < 0.2:
        power = compressed(random, power)
    if random.random() < 0.3:
        power = power * wander(random, len(power), points=6, decibels=5)[:, None]
    if random.random() < 0.8:
        power = power * wander(random, len(hertz), points=int(random.integers(2, 12)), decibels=6)
    if random.random() < 0.3:
        power = power / (1 + (random.uniform(80, 450) / hertz) ** random.choice([4, 8]))
    if random.random() < 0.3:
        cutoff = random.uniform(3200, 3900) if random.random() < 0.6 else random.uniform(3900, 7000)
        power = power / (1 + (hertz / cutoff) ** random.choice([12, 40, 120]))
    return power.astype(np.float32)


def wander(random: Generator, length: int, points: int, decibels: float) -> np.ndarray:
    """Return a smooth random curve of power gains, with a standard deviation of `decibels`."""
    curve = np.interp(np.linspace(0, points - 1, length), np.arange(points), random.normal(0, decibels, points))
    return (10 ** (curve / 10)).astype(np.float32)


@cache
def envelope_filter(settings: FeatureSettings) -> np.ndarray:
    hertz = band_edges(settings)[1:-1]
    weights = np.exp(-0.5 * ((hertz[:, None] - hertz) / ENVELOPE_HZ) ** 2)
    return (weights / weights.sum(axis=0)).astype(np.float32)


def with_moved_formants(power: np.ndarray, shifts: np.ndarray, settings: FeatureSettings) -> np.ndarray:
    """Shift the formants but not the pitch. `shifts` are the log frequency ratios at each anchor; positive is down."""
    hertz = band_edges(settings)[1:-1]
    origin = np.interp(hertz * np.exp(np.interp(hertz, FORMANT_ANCHORS_HZ, shifts)), hertz, np.arange(len(hertz)))
    warp = np.maximum(0, 1 - np.abs(np.arange(len(hertz))[:, None] - origin)).astype(np.float32)
    envelope = np.log(power @ envelope_filter(settings) + np.float32(SILENT_POWER))
    return power * np.exp((envelope @ warp - envelope).clip(-4, 4))


def denoised(random: Generator, power: np.ndarray) -> np.ndarray:
    """Simulate a call's noise suppression, or a noise gate."""
    heard = power if random.random() < 0.5 else power.sum(axis=1, keepdims=True)
    noise = np.quantile(heard[::4], 0.15, axis=0) * random.uniform(2, 10) + SILENT_POWER
    return power * (heard / (heard + noise)) ** random.uniform(2, 5)


def compressed(random: Generator, power: np.ndarray) -> np.ndarray:
    level = np.convolve(power.sum(axis=1), np.hanning(int(random.integers(7, 40))), "same") + SILENT_POWER
    return power * ((level / level.max() + 0.003) ** -random.uniform(0.2, 0.7))[:, None]


def with_masked_bands(random: Generator, features: np.ndarray) -> np.ndarray:
    for _ in range(random.integers(3)):
        first = random.integers(features.shape[1])
        masked = features[:, first : first + random.integers(1, 7)]
        masked[:] = masked.mean()
    return features
