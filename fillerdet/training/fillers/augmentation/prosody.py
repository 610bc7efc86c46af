"""Prosody augmentation: changing the length, level and vowel of sounds, and the pauses around them.

Each is applied to fillers and to words alike, so that its artefacts do not reveal the label.
"""

import numpy as np
from numpy.random import Generator

from fillerdet.audio.log_mel import FeatureSettings
from fillerdet.core.clock import HOPS_PER_FRAME
from fillerdet.core.masks import runs
from fillerdet.training.fillers.augmentation.background import log_uniform
from fillerdet.training.fillers.augmentation.timbre import with_moved_formants

VOWEL_BANDS = slice(6, 36)
ONSET_FRAMES = 2
PAUSE_REACH_FRAMES, LONGEST_PAUSE_FRAMES = 21, 90


def vowel_frame(random: Generator, power: np.ndarray) -> int:
    """Draw a random frame in proportion to its loudness, so that it is likely to lie in a vowel."""
    reach = np.cumsum(np.sqrt(power[::HOPS_PER_FRAME, VOWEL_BANDS].sum(axis=1), dtype=np.float64))
    return int(np.searchsorted(reach, random.random() * reach[-1]))


def set_apart(random: Generator, samples: np.ndarray, in_event: np.ndarray) -> np.ndarray:
    """Return a mask of the frames to keep, so that a filler or a few syllables have silence before, after or both."""
    level = samples.reshape(len(in_event), -1).std(axis=1)
    events = runs(in_event)
    if events and random.random() < 0.6:
        start, stop = events[random.integers(len(events))]
    else:
        middle = int(np.searchsorted(np.cumsum(level), random.random() * level.sum()))
        before = level[: middle + 1][::-1][: random.integers(5, 30)]
        after = level[middle:][: random.integers(5, 30)]
        start, stop = middle - int(before.argmin()), middle + int(after.argmin()) + 1
    kept, sides = np.ones(len(in_event), bool), random.integers(3)
    if sides != 0:
        kept[max(0, start - random.integers(8, 250)) : start] = False
    if sides != 1:
        kept[stop : stop + random.integers(8, 120)] = False
    return kept


def softened(random: Generator, in_event: np.ndarray) -> np.ndarray:
    """Return a gain for each frame that lowers fillers and two random words. Many people hesitate quietly."""
    gains = np.ones(len(in_event))
    words = [[first, first + random.integers(10, 30)] for first in random.integers(len(gains), size=2)]
    for start, stop in runs(in_event) + words:
        gains[max(0, start - 1) : stop + 1] = 10 ** (random.uniform(-14, 0) / 20)
    return np.convolve(np.pad(gains, 1, "edge"), np.ones(3) / 3, "valid")


def retimed(random: Generator, power: np.ndarray, in_event: np.ndarray, shortest: int) -> tuple[np.ndarray, np.ndarray]:
    """Stretch and shorten sounds in mel power (hops, bands), and remove the pauses around them.

    Returns the new power, and the source frame of each new frame. No event gets shorter than `shortest` frames.
    """
    holds, centres = np.ones(len(in_event)), [vowel_frame(random, power) for _ in range(2)]
    if random.random() < 0.75:
        # Some speakers hesitate without pausing.
        level = power[::HOPS_PER_FRAME].sum(axis=1)
        near = np.convolve(in_event | np.isin(np.arange(len(holds)), centres), np.ones(PAUSE_REACH_FRAMES), "same") > 0
        for start, stop in runs(level < max(np.quantile(level, 0.9) / 200, 2 * np.quantile(level, 0.1))):
            if near[start:stop].any() and stop - start < LONGEST_PAUSE_FRAMES and random.random() < 0.85:
                holds[start:stop] = min(1, random.uniform(1, 6) / (stop - start))
    for centre in centres[: random.integers(3)]:
        reach = random.integers(2, 5)
        holds[max(0, centre - reach) : centre + reach] = random.uniform(1.5, 3.5)
    for start, stop in runs(in_event):
        # Some speakers' fillers last half as long as others', mostly in the vowel.
        overall = max(log_uniform(random, 0.3, 1.4), min(1, shortest / (stop - start)))
        holds[start:stop] = overall * (1 + random.uniform(-0.2, 0.6) * np.sign(np.linspace(-1, 1, stop - start)))
        holds[start:stop] = np.where(np.arange(stop - start) < ONSET_FRAMES, max(overall, 1), holds[start:stop])
    ends = np.cumsum(np.r_[0, holds.repeat(HOPS_PER_FRAME)])
    # A crop that has become too short begins again.
    hops = np.interp(np.arange(len(power)) % max(2, ends[-1] // 2 * 2), ends, np.arange(len(power) + 1))
    jitter = random.uniform(-0.8, 0.8, len(hops)) * (np.abs(np.gradient(hops)) < 0.9)
    origin = (hops[1::HOPS_PER_FRAME] / HOPS_PER_FRAME).astype(int).clip(max=len(holds) - 1)
    return power.take((hops + jitter).round().astype(int), axis=0, mode="clip"), origin


def with_other_vowels(
    random: Generator, power: np.ndarray, in_event: np.ndarray, settings: FeatureSettings
) -> np.ndarray:
    """Shift the formants of fillers and of two random vowels, as other languages hesitate on "eh" or "ah"."""
    centres = [vowel_frame(random, power) for _ in range(2)]
    for start, stop in runs(in_event) + [[max(0, centre - 7), centre + 7] for centre in centres]:
        shifts = np.array([random.normal(-0.05, 0.12), random.normal(0.06, 0.14), random.normal(0, 0.04)])
        stretch = power[start * HOPS_PER_FRAME : stop * HOPS_PER_FRAME]
        fade = np.minimum(np.arange(len(stretch)), np.arange(len(stretch))[::-1]).clip(max=4)[:, None] / 4
        stretch += fade * (with_moved_formants(stretch, -shifts, settings) - stretch)
    return power
