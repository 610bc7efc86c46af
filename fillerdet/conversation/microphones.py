"""Finding which channels are separate microphones, and when each has its own speaker's voice, at any gains.

A voice is louder in its own microphone than in the others. The gains are unknown, so what counts is how the
difference between two channels moves as the turn passes from one speaker to the other.
"""

from itertools import permutations

import numpy as np

from fillerdet.audio.levels import HOP_SECONDS, in_decibels
from fillerdet.core.intervals import Interval

# Levels are compared in steps of five hops, so that the sound's travel between microphones does not matter.
STEP_HOPS = 5
STEP_SECONDS = STEP_HOPS * HOP_SECONDS
MOST_STEPS = 40_000
FEWEST_STEPS = 4
# How far the level difference of two channels moves between speakers, in dB. Bleed at -10 dB gives 20; a mix, less.
SEPARATE, UNCOUPLED = 14, 70
OVER_THE_FLOOR, UNDER_THE_SPEECH, DEEPEST = 12, 15, 60


def step_levels(levels: np.ndarray) -> np.ndarray:
    padded = np.pad(levels, ((0, 0), (0, -levels.shape[1] % STEP_HOPS)), "edge")
    return in_decibels((10 ** (padded / 10)).reshape(len(levels), -1, STEP_HOPS).mean(axis=2))


def speech_and_floor(steps: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each channel's speech level and noise floor in dB, from (channels, steps). Little speech is enough."""
    floor, speech = np.percentile(steps, (5, 99), axis=1)
    return speech, np.maximum(floor, speech - DEEPEST)


class Microphones:
    """The microphones among the channels of `levels`, which are in dB, as (channels, hops).

    `groups` has the channels of each microphone. A channel with only noise or bleed is in no group.
    """

    def __init__(self, levels: np.ndarray) -> None:
        self.steps = step_levels(levels)
        self.speech, self.floor = speech_and_floor(self.steps)
        self.steps = np.maximum(self.steps, self.floor[:, None])
        sample = self.steps[:, :: -(-self.steps.shape[1] // MOST_STEPS)]
        is_loud = sample > np.maximum(self.floor + OVER_THE_FLOOR, self.speech - UNDER_THE_SPEECH)[:, None]
        # bleed[a, b] is how much louder channel b is than a, while a's own speaker talks.
        self.bleed = np.array([self.bleed_from(channel, sample, is_loud[channel]) for channel in range(len(sample))])
        self.separation = -self.bleed - self.bleed.T
        self.groups: list[list[int]] = []
        for channel in sorted(
            np.flatnonzero(is_loud.sum(axis=1) >= FEWEST_STEPS).tolist(), key=self.clarity, reverse=True
        ):
            alike = (group for group in self.groups if self.separation[group[0], channel] < SEPARATE)
            if group := next(alike, None):
                group.append(channel)
            else:
                self.groups.append([channel])
        self.groups.sort(key=min)

    def clarity(self, channel: int) -> tuple[float, float]:
        """Rank a channel by its signal-to-noise ratio, and then its level.

        The clearest one represents its microphone.
        """
        return round((self.speech[channel] - self.floor[channel]) / 6), self.speech[channel]

    def bleed_from(self, channel: int, sample: np.ndarray, is_loud: np.ndarray) -> np.ndarray:
        """Return each channel's level in dB relative to `channel` while that is loud.

        It takes a low percentile, as overlapping speech can only raise the difference.
        """
        if not is_loud.any():
            return self.floor - self.speech[channel]
        return np.percentile(sample[:, is_loud] - sample[channel, is_loud], 15, axis=1)

    def group_of(self, channel: int) -> int | None:
        return next((number for number, group in enumerate(self.groups) if channel in group), None)

    def hear_each_other(self, first: int | None, second: int | None) -> bool:
        if first is None or second is None:
            return False
        return bool(self.separation[self.groups[first][0], self.groups[second][0]] < UNCOUPLED)

    def own_sound(self, steps: slice = slice(None)) -> np.ndarray:
        """Return where each microphone has more than noise and bleed, as booleans of (microphones, steps)."""
        leaders = [group[0] for group in self.groups]
        levels = self.steps[:, steps]
        own = levels[leaders] > self.floor[leaders, None] + OVER_THE_FLOOR / 2
        for (number, channel), (_, other) in permutations(enumerate(leaders), 2):
            margin = min(0.35 * self.separation[channel, other], 18)
            own[number] &= levels[channel] > levels[other] + self.bleed[other, channel] + margin
        return own

    def own_shares(self, interval: Interval) -> np.ndarray:
        """Return, for each microphone, the share of the interval in which it has more than noise and bleed."""
        return self.own_sound(self.steps_in(interval)).mean(axis=1)

    def relative_levels(self, interval: Interval) -> np.ndarray:
        """Return each microphone's peak in the interval, in dB over its usual speech."""
        leaders = [group[0] for group in self.groups]
        return self.steps[leaders, self.steps_in(interval)].max(axis=1) - self.speech[leaders]

    def steps_in(self, interval: Interval) -> slice:
        first = min(int(interval.start / STEP_SECONDS + 0.5), self.steps.shape[1] - 1)
        return slice(first, max(first + 1, int(interval.end / STEP_SECONDS)))
