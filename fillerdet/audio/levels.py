"""Measuring each channel's level in each hop of 10 ms."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from fillerdet.core.clock import FRAME_SAMPLES, HOP_SAMPLES, SAMPLE_RATE

HOP_SECONDS = HOP_SAMPLES / SAMPLE_RATE
SILENT_DECIBELS = -130
USUAL_LEVEL = 0.1


def to_hops(seconds: float) -> int:
    return round(seconds / HOP_SECONDS)


def in_decibels(power: np.ndarray) -> np.ndarray:
    return 10 * np.log10(power + np.float32(10 ** (SILENT_DECIBELS / 10)))


def normalised_level(samples: np.ndarray) -> np.ndarray:
    """Scale mono samples to a standard level. Silero and the recognisers need that, though our features do not."""
    centred = samples - samples.mean()
    frames = np.pad(centred, (0, -len(samples) % FRAME_SAMPLES)).reshape(-1, FRAME_SAMPLES).std(axis=1)
    loud = max(np.quantile(frames, 0.95), frames.max() / 30, 1e-12)
    return (centred * (USUAL_LEVEL / loud)).astype(np.float32)


def stacked(levels: Sequence[np.ndarray]) -> np.ndarray:
    """Stack arrays of (channels, hops) in dB. Shorter ones are padded with silence."""
    hops = max(part.shape[1] for part in levels)
    padded = [np.pad(part, ((0, 0), (0, hops - part.shape[1])), constant_values=SILENT_DECIBELS) for part in levels]
    return np.concatenate(padded)


class LevelMeter:
    def __init__(self) -> None:
        self.powers: list[np.ndarray] = []

    def measured(self, blocks: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
        """Measure a stream's blocks of (channels, samples), while passing them on."""
        rest = None
        for block in blocks:
            joined = block if rest is None or not rest.size else np.concatenate([rest, block], axis=1)
            whole, rest = np.split(joined, [joined.shape[1] - joined.shape[1] % HOP_SAMPLES], axis=1)
            hops = whole.reshape(len(whole), -1, HOP_SAMPLES)
            centred = hops - np.einsum("chs->ch", hops)[..., None] / HOP_SAMPLES
            self.powers.append(np.einsum("chs,chs->ch", centred, centred) / HOP_SAMPLES)
            yield block
        if rest is not None and rest.size:
            self.powers.append(rest.var(axis=1, keepdims=True))

    def levels(self) -> np.ndarray:
        """Return the levels in dB, as (channels, hops)."""
        power = np.concatenate(self.powers, axis=1)
        # A low voice's pulses are further apart than one hop.
        power[:, 1:-1] = (power[:, :-2] + 2 * power[:, 1:-1] + power[:, 2:]) / 4
        return in_decibels(power)
