"""Augmentation of how things are said: longer or shorter, with other accents' vowels, or alone in silence.

All are done to fillers and to words alike, or their traces would give the label away.
"""

import numpy as np
from numpy.random import Generator

from fillerdet.clock import HOPS_PER_FRAME
from fillerdet.features import FeatureSettings
from fillerdet.spans import runs
from fillerdet.training.scene import log_uniform
from fillerdet.training.timbre import with_moved_formants

VOWEL_BANDS = slice(6, 36)
SHORTEST_EVENT_FRAMES = 9


def vowel_frame(random: Generator, power: np.ndarray) -> int:
    """Drawn by loudness, so most likely inside a vowel."""
    reach = np.cumsum(np.sqrt(power[::HOPS_PER_FRAME, VOWEL_BANDS].sum(axis=1), dtype=np.float64))
    return int(np.searchsorted(reach, random.random() * reach[-1]))


def set_apart(random: Generator, samples: np.ndarray, in_event: np.ndarray) -> np.ndarray:
    """The frames to keep, so that a filler or a few syllables have silence before, after or both."""
    level = samples.reshape(len(in_event), -1).std(axis=1)
    events = runs(in_event)
    if events and random.random() < 0.6:
        start, stop = events[random.integers(len(events))]
    else:
        middle = int(np.searchsorted(np.cumsum(level), random.random() * level.sum()))
        before, after = level[: middle + 1][::-1][: random.integers(5, 30)], level[middle:][: random.integers(5, 30)]
        start, stop = middle - int(before.argmin()), middle + int(after.argmin()) + 1
    kept, sides = np.ones(len(in_event), bool), random.integers(3)
    if sides != 0:
        kept[max(0, start - random.integers(8, 250)) : start] = False
    if sides != 1:
        kept[stop : stop + random.integers(8, 120)] = False
    return kept


def retimed(random: Generator, power: np.ndarray, in_event: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The power with a few sounds held longer or shorter, and the frame that each new frame came from."""
    holds = np.ones(len(in_event))
    for _ in range(random.integers(3)):
        centre, reach = vowel_frame(random, power), random.integers(2, 5)
        holds[max(0, centre - reach) : centre + reach] = random.uniform(1.5, 3.5)
    for start, stop in runs(in_event):
        # Some speakers' fillers last half as long as others', at the same rate of speech.
        holds[start:stop] = max(log_uniform(random, 0.35, 1.4), min(1, SHORTEST_EVENT_FRAMES / (stop - start)))
    hops = np.interp(
        np.arange(len(power)), np.cumsum(np.r_[0, holds.repeat(HOPS_PER_FRAME)]), np.arange(len(power) + 1)
    )
    jitter = random.uniform(-0.8, 0.8, len(hops)) * (np.gradient(hops) < 0.9)
    origin = hops[1::HOPS_PER_FRAME] / HOPS_PER_FRAME
    return power.take((hops + jitter).round().astype(int), axis=0, mode="clip"), origin.astype(int).clip(
        max=len(holds) - 1
    )


def with_other_vowels(
    random: Generator, power: np.ndarray, in_event: np.ndarray, settings: FeatureSettings
) -> np.ndarray:
    """Other languages hesitate on "eh" or "ah"."""
    centres = [vowel_frame(random, power) for _ in range(2)]
    for start, stop in runs(in_event) + [[max(0, centre - 7), centre + 7] for centre in centres]:
        shifts = np.array([random.normal(-0.05, 0.12), random.normal(0.06, 0.14), random.normal(0, 0.04)])
        stretch = power[start * HOPS_PER_FRAME : stop * HOPS_PER_FRAME]
        fade = np.minimum(np.arange(len(stretch)), np.arange(len(stretch))[::-1]).clip(max=4)[:, None] / 4
        stretch += fade * (with_moved_formants(stretch, -shifts, settings) - stretch)
    return power
