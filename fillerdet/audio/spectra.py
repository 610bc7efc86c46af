"""The one short-time Fourier transform, in NumPy, so that detection needs neither torch nor librosa."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


@cache
def hann(length: int) -> np.ndarray:
    """Return a symmetric Hann window without its two zero end points."""
    return np.hanning(length + 2)[1:-1].astype(np.float32)


def stft(
    samples: np.ndarray,
    window: int,
    hop: int,
    size: int | None = None,
    remove_mean: bool = False,
    taper: np.ndarray | None = None,
) -> np.ndarray:
    """Transform float32 samples (..., samples) to complex64 spectra (..., frames, size // 2 + 1), scaled by 1 / size.

    Frame i starts at sample i * hop, and nothing is padded at the ends. Each frame of `window` samples is
    multiplied by `taper`, or else `hann`, and zero-padded to `size`.
    With `remove_mean`, it first loses its DC offset.
    """
    frames = sliding_window_view(samples, window, axis=-1)[..., ::hop, :]
    padded = np.empty((*frames.shape[:-1], size or window), np.float32)
    body = padded[..., :window]
    padded[..., window:] = 0
    if remove_mean:
        frames = np.subtract(frames, np.einsum("...i->...", frames)[..., None] / window, out=body)
    np.multiply(frames, hann(window) if taper is None else taper, out=body)
    # Any norm but the default keeps NumPy's transform in single precision, which is faster.
    return np.fft.rfft(padded, norm="forward")
