"""Detecting music under speech, with a small classifier. A cut through music is an audible jump."""

from collections.abc import Callable, Sequence
from statistics import fmean

import numpy as np

from fillerdet.audio.channels import mixdown
from fillerdet.audio.spectra import stft
from fillerdet.conversation.conversation import Conversation
from fillerdet.runtime.files import ASSETS
from fillerdet.runtime.onnx_sessions import bundled_graph

GRAPH = ASSETS / "music.onnx"
# Long enough to resolve notes, which hold their pitch as no voice does.
WINDOW, BINS = 2048, slice(4, 388)
REACH_SECONDS, FEWEST_STEPS = 3.2, 4
THRESHOLD, UNCLEAR = 0.4, (0.05, 0.9)


def music_features(samples: np.ndarray) -> np.ndarray:
    """Return a log spectrogram of mono samples as (steps, bins), relative to their loud parts."""
    steps = max(FEWEST_STEPS, len(samples) // WINDOW)
    padded = np.pad(samples, (0, FEWEST_STEPS * WINDOW))[: steps * WINDOW]
    power = np.abs(stft(padded, WINDOW, WINDOW)[:, BINS]) ** 2
    loud = np.sort(power.sum(axis=1))[-3] + np.float32(1e-20)
    return (np.log(power / loud + np.float32(1e-8)) / 4 + 2.5).astype(np.float32)


def music_probability(samples: np.ndarray) -> float:
    """Return the probability that music lasts through the samples, of up to twice `REACH_SECONDS`."""
    return float(bundled_graph(GRAPH).run(None, {"features": music_features(samples)[None]})[0].item())


def is_over_music(read: Callable[[float, float], np.ndarray], duration: float, seconds: float) -> bool:
    """Return whether there is music at `seconds`. If that is unclear, the audio on both sides decides too.

    `read` returns the mono samples between two times.
    """

    def probability(middle: float) -> float:
        start = max(0, min(middle - REACH_SECONDS, duration - 2 * REACH_SECONDS))
        return music_probability(read(start, min(duration, start + 2 * REACH_SECONDS)))

    if not UNCLEAR[0] < (here := probability(seconds)) < UNCLEAR[1]:
        return here > THRESHOLD
    return fmean([here, *(probability(seconds + 2 * REACH_SECONDS * step) for step in (-2, -1, 1, 2))]) > THRESHOLD


def has_music(conversation: Conversation, channels: Sequence[int], seconds: float) -> bool:
    return is_over_music(
        lambda *times: mixdown(conversation.samples(*times)[list(channels)]), conversation.duration, seconds
    )
