"""Pitch, loudness and spectral change in each frame of 20 ms.

Pitch is the peak of the window-corrected autocorrelation (Boersma 1993), with no tracking between frames.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
import soxr
from numpy.lib.stride_tricks import sliding_window_view
from threadpoolctl import threadpool_limits

from fillerdet.audio.levels import in_decibels
from fillerdet.audio.spectra import hann, stft
from fillerdet.core.clock import FRAME_SECONDS, SAMPLE_RATE
from fillerdet.runtime.parallel import core_count, threaded_map

RATE, HOP, WINDOW, FFT = 8000, 160, 384, 512
HERTZ = np.fft.rfftfreq(FFT, 1 / RATE)
LAGS = np.arange(15, 124)  # From 530 Hz down to 65.
# A period's multiples fit as well as it does, so each octave down costs this much.
OCTAVE_COST = 0.04
BAND_EDGES = np.geomspace(400 + 150, 400 + 3400, 13) - 400
CHUNK_FRAMES, MARGIN_FRAMES = 1500, 2


class Contours(NamedTuple):
    """One value for each frame. Levels are in dB, and `pitch` in Hz, valid only where `periodicity` is high.

    `change` is how much the spectral shape changes in 40 ms, in dB.
    """

    level: np.ndarray
    vowel_level: np.ndarray
    pitch: np.ndarray
    periodicity: np.ndarray
    change: np.ndarray


@cache
def filters() -> tuple[np.ndarray, np.ndarray]:
    """Return two matrices that map a power spectrum to its low-band autocorrelation at lag 0 and LAGS, and to bands."""
    lags, window = np.append(0, LAGS), hann(WINDOW)
    of_window = np.correlate(window, window, "full")[WINDOW - 1 :][lags]
    cosines = np.cos(2 * np.pi * HERTZ[:, None] * lags / RATE) * of_window[0] / of_window
    low = np.interp(HERTZ, (45, 70, 700, 1250), (0, 1, 1, 0))
    ranges = [(70, 3600), (250, 2500), *sliding_window_view(BAND_EDGES, 2)]
    bands = np.stack([(bottom <= HERTZ) & (top > HERTZ) for bottom, top in ranges], axis=1)
    return (low[:, None] * cosines)[HERTZ < 1250].astype(np.float32), bands.astype(np.float32)


def measured(samples: np.ndarray) -> np.ndarray:
    """Return the contours as (5, frames), without MARGIN_FRAMES at each end."""
    padded = np.pad(soxr.resample(samples, SAMPLE_RATE, RATE, "LQ"), (WINDOW - HOP) // 2)
    spectra, (to_lags, to_bands) = stft(padded - padded.mean(), WINDOW, HOP, FFT), filters()
    power = np.abs(spectra) ** 2
    correlation, bands = power[:, : len(to_lags)] @ to_lags, power @ to_bands
    fit = correlation[:, 1:] / (correlation[:, :1] + np.float32(1e-30))
    is_peak = (fit[:, 1:-1] >= fit[:, :-2]) & (fit[:, 1:-1] > fit[:, 2:])
    best = 1 + (fit[:, 1:-1] * is_peak - OCTAVE_COST * np.log2(LAGS[1:-1], dtype=np.float32)).argmax(axis=1)
    before, top, after = (fit[np.arange(len(fit)), best + step] for step in (-1, 0, 1))
    lag = LAGS[best] + ((after - before) / (2 * np.maximum(2 * top - before - after, 1e-6))).clip(-0.5, 0.5)
    # Bands far under the frame's loudest hold the room's noise, not the voice.
    shape = in_decibels(bands[:, 2:] + bands[:, :1] / 3000)
    shape -= shape.mean(axis=1, keepdims=True)
    change = np.abs(np.roll(shape, 1, axis=0) - np.roll(shape, -1, axis=0)).mean(axis=1)
    rows = [*in_decibels(bands[:, :2]).T, RATE / lag, top * is_peak.any(axis=1), change]
    return np.array(rows, np.float32)[:, MARGIN_FRAMES:-MARGIN_FRAMES]


def contours_of(read: Callable[[float, float], np.ndarray], duration: float) -> Contours:
    """Measure a recording's contours. `read` returns mono samples between two times, with silence outside it."""
    frames = max(1, round(duration / FRAME_SECONDS))

    def of_chunk(first: int) -> np.ndarray:
        stop = min(frames, first + CHUNK_FRAMES)
        return measured(read((first - MARGIN_FRAMES) * FRAME_SECONDS, (stop + MARGIN_FRAMES) * FRAME_SECONDS))

    with threadpool_limits(1, "blas"):
        return Contours(*np.hstack(list(threaded_map(of_chunk, range(0, frames, CHUNK_FRAMES), core_count()))))
