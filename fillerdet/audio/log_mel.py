"""Log-mel features that do not depend on the recording's level. Training uses them too."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from fillerdet.audio.spectra import stft
from fillerdet.core.clock import HOP_SAMPLES, HOPS_PER_FRAME, SAMPLE_RATE
from fillerdet.core.masks import trailing_max

# Below any real recording. It only keeps digital silence from being divided by zero.
SILENT_POWER = 1e-14
# Few enough to stay in the processor's cache, which halves the time.
HOPS_AT_ONCE = 512
# A band covers few bins, so groups of bands save two thirds of one product over all.
BANDS_AT_ONCE = 16


@dataclass(frozen=True)
class FeatureSettings:
    bands: int = 64
    low_hz: float = 60.0
    high_hz: float = 7400.0
    window_samples: int = 400
    fft_samples: int = 512
    level_hops: int = 256
    sustain_hops: int = 10
    floor_db: float = -75.0


def log_mel(samples: np.ndarray, settings: FeatureSettings) -> np.ndarray:
    """Return the features of 16 kHz mono samples, as (hops, bands). The samples are padded to a whole frame."""
    return normalise(mel_power(samples, settings), settings)


def mel_power(samples: np.ndarray, settings: FeatureSettings, hop: int = HOP_SAMPLES) -> np.ndarray:
    """Return mel power as (hops, bands). Row i is centred on hop i. Training varies `hop` to change the tempo."""
    border = (settings.window_samples - hop) // 2
    last_frame = -len(samples) % (hop * HOPS_PER_FRAME)
    padded = np.pad(samples, (border, border + last_frame + 1), mode="reflect")
    window = settings.window_samples
    power = np.empty(((len(padded) - window) // hop + 1, settings.bands), np.float32)
    for first in range(0, len(power), HOPS_AT_ONCE):
        some = padded[first * hop :][: (HOPS_AT_ONCE - 1) * hop + window]
        parts = stft(some, window, hop, settings.fft_samples, remove_mean=True).view(np.float32)
        np.square(parts, out=parts)
        for rows, bands, filters in mel_filters(settings):
            np.matmul(parts[:, rows], filters, out=power[first : first + HOPS_AT_ONCE, bands])
    return power


def normalise(power: np.ndarray, settings: FeatureSettings) -> np.ndarray:
    """Convert mel power to log power relative to the loudest recent sound, scaled to about -2 to 2."""
    total = power.sum(axis=1) + np.float32(SILENT_POWER)
    # Only what lasts sets the level, or one bang would push the next seconds under the floor.
    sustained = -trailing_max(-total, settings.sustain_hops)
    level = np.maximum(trailing_max(sustained, settings.level_hops), total / 4)
    relative = power / level[:, None] + np.float32(10 ** (settings.floor_db / 10))
    return np.log(relative) * np.float32(0.5 / np.log(10)) + 2  # NumPy vectorises log, but seldom log10.


def band_edges(settings: FeatureSettings) -> np.ndarray:
    """Return the edges of the mel bands in Hz. Band i rises from edge i, peaks at i + 1 and ends at i + 2."""
    return np.geomspace(700 + settings.low_hz, 700 + settings.high_hz, settings.bands + 2) - 700


@cache
def mel_filters(settings: FeatureSettings) -> list[tuple[slice, slice, np.ndarray]]:
    """Return the triangular filters in groups of (rows, bands, weights).

    Each FFT bin has a real and an imaginary row.
    """
    bins = np.fft.rfftfreq(settings.fft_samples, 1 / SAMPLE_RATE)
    triangles = [np.interp(bins, edges, (0, 1, 0)) for edges in sliding_window_view(band_edges(settings), 3)]
    weights = np.stack(triangles, axis=1).repeat(2, axis=0).astype(np.float32)
    groups = []
    for first in range(0, settings.bands, BANDS_AT_ONCE):
        bands = slice(first, first + BANDS_AT_ONCE)
        used = np.flatnonzero(weights[:, bands].any(axis=1))
        rows = slice(used[0], used[-1] + 1)
        groups.append((rows, bands, weights[rows, bands].copy()))
    return groups
