"""Deciding whether a channel has another voice during a filler, or only the filler's bleed.

Bleed is a filtered copy of the filler, so a filter fitted between the two channels cancels it. A voice remains.
"""

from functools import cache

import numpy as np

from fillerdet.audio.levels import in_decibels
from fillerdet.audio.spectra import stft
from fillerdet.conversation.conversation import Conversation
from fillerdet.conversation.microphones import STEP_SECONDS, Microphones
from fillerdet.core.clock import SAMPLE_RATE
from fillerdet.core.intervals import Interval
from fillerdet.core.masks import smoothed

WINDOW, HOP, BINS = 512, 128, slice(3, 128)
# The taps of the prediction filter, in hops. The later ones model the room's echo.
LAGS = (-1, 0, 1, 3, 6)
# Between two microphones the filter is coarser, or it would make the other speaker's word from that word's own bleed.
BLEED_LAGS = (-1, 1, 3, 6)
BEFORE_SECONDS, AFTER_SECONDS, MARGIN_SECONDS = 0.35, 0.2, 0.03
# A far microphone also picks up reverberation, which no short filter predicts. We allow for a decay in dB per hop,
# at up to this multiple of the usual bleed. A remainder over this share of the channel's power is then a voice.
RING_DECIBELS, RING_MARGIN, UNEXPLAINED_BY_RING = 0.7, 3, 0.1
# To be audible, the remainder must be this far over the channel's noise floor, and this close to its speech, in dB.
AUDIBLE_OVER_FLOOR, AUDIBLE_UNDER_SPEECH = 7, 28
SHORTEST_VOICE_STEPS = 5
# Between the channels of one microphone, a room or a codec always leaves something unexplained. How much is usual
# is measured at so many loud places, of which those with the most similar balance between the channels count.
PLACES, SIMILAR_PLACES, PLACE_SECONDS, LOUD_DECIBELS = 48, 12, 0.4, 10
# A second voice leaves so many times the usual, and at least this share of the channel's power more.
# Where the balance between the channels holds still, what is left is more likely a codec's noise, and must be more.
WHERE_BALANCE_MOVES, WHERE_BALANCE_HOLDS, MOVING_DECIBELS = (1.6, 0.015), (5, 0.05), 2.5
# A bin that is quieter than this share of the mean counts less, as a codec's noise fills it.
QUIET_BIN_SHARE = 0.1
# Another microphone that is clearly louder than its usual bleed for this share of the time, or for so long, has a
# voice. Over a short time, a filter can explain even that away.
OWN_SHARE, OWN_SECONDS = 0.5, 0.24


def spectra(samples: np.ndarray) -> np.ndarray:
    """Return complex spectra as (channels, bins, steps), scaled so that a step's power equals that of its samples."""
    return stft(samples, WINDOW, HOP)[..., BINS].transpose(0, 2, 1) * (16 / 3) ** 0.5


def unexplained(source: np.ndarray, other: np.ndarray, lags: tuple[int, ...] = LAGS) -> np.ndarray:
    """Return the power of `other` that remains after the best linear prediction from `source`, as (bins, steps)."""
    lagged = np.stack([np.roll(source, lag, axis=1) for lag in lags], axis=2)[:, max(lags) : min(lags)]
    wanted = other[:, max(lags) : min(lags), None]
    gram = lagged.conj().mT @ lagged
    ridge = 1e-4 * np.einsum("bii->b", gram).real[:, None, None] + 1e-25
    taps = np.linalg.solve(gram + ridge * np.eye(len(lags)), lagged.conj().mT @ wanted)
    return np.pad(np.abs(wanted - lagged @ taps)[..., 0] ** 2, ((0, 0), (max(lags), -min(lags))))


def ringing(spectrum: np.ndarray) -> np.ndarray:
    """Return each bin's power with the slowest decay that a room could add, as (bins, steps)."""
    decay = np.arange(spectrum.shape[1]) * RING_DECIBELS
    return 10 ** ((np.maximum.accumulate(in_decibels(np.abs(spectrum) ** 2) + decay, axis=1) - decay) / 10)


class Excerpt:
    """The spectra of all channels around an interval, and which of their steps lie `during` it."""

    def __init__(self, conversation: Conversation, microphones: Microphones, interval: Interval) -> None:
        start = interval.start - BEFORE_SECONDS
        self.microphones, self.interval = microphones, interval
        self.spectra = spectra(conversation.samples(start, interval.end + AFTER_SECONDS))
        middles = start + (np.arange(self.spectra.shape[2]) * HOP + WINDOW / 2) / SAMPLE_RATE
        self.during = (interval.start - MARGIN_SECONDS <= middles) & (middles <= interval.end + MARGIN_SECONDS)
        self.power = (np.abs(self.spectra) ** 2).sum(axis=1)
        quietest = np.maximum(microphones.floor + AUDIBLE_OVER_FLOOR, microphones.speech - AUDIBLE_UNDER_SPEECH)
        self.audible = 10 ** (quietest / 10)

    def has_sound(self, channel: int) -> bool:
        return bool((self.power[channel, self.during] > self.audible[channel]).any())

    def balance(self, source: int, channel: int) -> float:
        """Return how many decibels louder `channel` is than `source`."""
        levels = in_decibels(self.power[:, self.during].mean(axis=1))
        return float(levels[channel] - levels[source])

    def balance_moves(self, source: int, channel: int) -> bool:
        power = smoothed(self.power[[source, channel]], 2 * SHORTEST_VOICE_STEPS)
        levels = in_decibels(power[:, power[1] >= power[1].max() / 10])
        return bool(np.ptp(levels[1] - levels[0]) > MOVING_DECIBELS)

    def unexplained_shares(self, source: int, channel: int) -> tuple[float, float]:
        """Return the power of `channel` that `source` does not predict, relative to the source: in all, and the audible
        part.

        Every bin has the same weight, as a second voice shows between the first one's harmonics.
        """
        left, ring = unexplained(self.spectra[source], self.spectra[channel]), ringing(self.spectra[source])
        shares = (left / (ring + QUIET_BIN_SHARE * ring.mean(axis=0))).mean(axis=0)
        both = np.array([shares, shares * (left.sum(axis=0) > self.audible[channel])])
        whole, audible = np.sort(both[:, self.during])[:, -SHORTEST_VOICE_STEPS:][:, 0].tolist()
        return whole, audible

    def has_more_than_bleed(self, source: int, channel: int) -> bool:
        """Judge a channel of another microphone, whose usual bleed is known from the levels."""
        group = self.microphones.group_of(channel)
        share = 0 if group is None else self.microphones.own_shares(self.interval)[group]
        if share >= OWN_SHARE or share * self.interval.duration >= OWN_SECONDS:
            return True
        echo = RING_MARGIN * 10 ** (self.microphones.bleed[source, channel] / 10) * ringing(self.spectra[source])
        left = (unexplained(self.spectra[source], self.spectra[channel], BLEED_LAGS) - echo).clip(min=0).sum(axis=0)
        is_own = left > np.maximum(self.audible[channel], UNEXPLAINED_BY_RING * smoothed(self.power[channel], 9))
        return bool(is_own[self.during].sum() >= SHORTEST_VOICE_STEPS)


class Crosstalk:
    def __init__(self, conversation: Conversation) -> None:
        self.conversation = conversation
        self.usual_shares = cache(self.measure_usual_shares)

    def other_voices(self, source: int, interval: Interval) -> list[int]:
        """Return the channels that have a sound of their own while the channel `source` has the interval's."""
        if not (microphones := self.conversation.microphones):
            return []
        excerpt = Excerpt(self.conversation, microphones, interval)
        return [
            channel
            for channel in range(len(excerpt.power))
            if channel != source and excerpt.has_sound(channel) and self.is_voice(excerpt, source, channel)
        ]

    def is_voice(self, excerpt: Excerpt, source: int, channel: int) -> bool:
        if excerpt.microphones.group_of(channel) != excerpt.microphones.group_of(source):
            return excerpt.has_more_than_bleed(source, channel)
        balance = excerpt.balance(source, channel)
        margin, least = WHERE_BALANCE_MOVES if excerpt.balance_moves(source, channel) else WHERE_BALANCE_HOLDS
        # Copied and panned channels end here, and never need the usual share.
        if (excess := excerpt.unexplained_shares(source, channel)[1] - least * 10 ** (balance / 10)) <= 0:
            return False
        balances, shares = self.usual_shares(excerpt.microphones, source, channel).T
        similar = shares[np.abs(balances - balance).argsort()[:SIMILAR_PLACES]]
        return bool(excess > margin * np.percentile(similar, 30))  # Some of those places have two voices too.

    def measure_usual_shares(self, microphones: Microphones, source: int, channel: int) -> np.ndarray:
        """Return the balance and the unexplained share at loud places throughout the recording, as (places, 2)."""
        loud = np.flatnonzero(microphones.steps[source] > microphones.speech[source] - LOUD_DECIBELS) * STEP_SECONDS
        places = (Interval(middle, middle).widened(PLACE_SECONDS / 2) for middle in loud[:: -(-len(loud) // PLACES)])
        excerpts = (Excerpt(self.conversation, microphones, place) for place in places)
        return np.array(
            [(part.balance(source, channel), part.unexplained_shares(source, channel)[0]) for part in excerpts]
        )
