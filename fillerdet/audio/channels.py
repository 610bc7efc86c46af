"""Comparing and mixing channels. A plain average would cancel inverted copies, so none is taken."""

import numpy as np

# Channels that agree this well differ by less than -25 dB.
COPY_CORRELATION = 0.9985


def covariance(samples: np.ndarray) -> np.ndarray:
    centred = samples - samples.mean(axis=1, keepdims=True)
    return (centred @ centred.T).astype(np.float64)


def originals(samples: np.ndarray) -> list[int | None]:
    """Return, for each channel, the index of the loudest channel that it is a copy of, or None if it is silent."""
    shared = covariance(samples)
    spread = np.sqrt(shared.diagonal())
    found: list[int | None] = [None] * len(samples)
    distinct: list[int] = []
    for channel in np.argsort(-spread, kind="stable").tolist():
        if spread[channel] > 0:
            alike = np.abs(shared[channel]) >= COPY_CORRELATION * spread[channel] * spread
            found[channel] = next((louder for louder in distinct if alike[louder]), channel)
            if found[channel] == channel:
                distinct.append(channel)
    return found


def mixdown(samples: np.ndarray) -> np.ndarray:
    """Mix (channels, samples) to mono. Inverted channels are flipped first, so that they do not cancel."""
    if len(samples) == 1:
        return samples[0]
    shared = covariance(samples)
    power = shared.diagonal()
    loudest = power.argmax()
    inverted = shared[loudest] < -0.5 * np.sqrt(power[loudest] * power)
    return np.where(inverted, -1, 1).astype(np.float32) @ samples / len(samples)
