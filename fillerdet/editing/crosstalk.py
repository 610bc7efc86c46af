"""Whether a channel holds a sound of its own during a filler, or only the filler's bleed.

Bleed is the filler through some filter, so a filter fitted between the two signals cancels it. A voice stays.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from fillerdet.audio.levels import in_decibels
from fillerdet.core.clock import SAMPLE_RATE
from fillerdet.core.intervals import Interval
from fillerdet.core.masks import smoothed
from fillerdet.crnn.features import hann
from fillerdet.detection.conversation import Conversation

WINDOW, HOP, BINS = 512, 128, slice(3, 128)
# In hops. The later ones stand for the room's echo.
LAGS = (-1, 1, 3, 6)
BEFORE_SECONDS, AFTER_SECONDS, MARGIN_SECONDS = 0.35, 0.2, 0.03
# A far microphone also hears the room ring on, which no short filter gives: so many decibels less each hop, and up
# to so many times the usual bleed. With that allowed for, a smaller share is a voice.
RING_DECIBELS, RING_MARGIN, UNEXPLAINED_BY_RING = 0.7, 3, 0.1
# What is left must be this share of the channel's power, and so many decibels over its floor and under its speech.
UNEXPLAINED, AUDIBLE_OVER_FLOOR, AUDIBLE_UNDER_SPEECH = 0.3, 10, 28
SHORTEST_VOICE_STEPS = 5


def spectra(samples: np.ndarray) -> np.ndarray:
    """(channels, bins, steps), scaled so that a step's power is that of its samples."""
    slices = sliding_window_view(samples, WINDOW, axis=1)[:, ::HOP] * hann(WINDOW)
    return np.fft.rfft(slices, norm="forward")[..., BINS].transpose(0, 2, 1) * (16 / 3) ** 0.5


def unexplained(source: np.ndarray, other: np.ndarray) -> np.ndarray:
    """The power in each bin and step of `other` that no filtering of `source` gives."""
    lagged = np.stack([np.roll(source, lag, axis=1) for lag in LAGS], axis=2)[:, max(LAGS) : min(LAGS)]
    wanted = other[:, max(LAGS) : min(LAGS), None]
    gram = lagged.conj().mT @ lagged
    ridge = 1e-4 * np.einsum("bii->b", gram).real[:, None, None] + 1e-25
    taps = np.linalg.solve(gram + ridge * np.eye(len(LAGS)), lagged.conj().mT @ wanted)
    return np.pad(np.abs(wanted - lagged @ taps)[..., 0] ** 2, ((0, 0), (max(LAGS), -min(LAGS))))


def ringing(spectrum: np.ndarray) -> np.ndarray:
    """Each bin's power, which dies away no faster than a room lets it."""
    decay = np.arange(spectrum.shape[1]) * RING_DECIBELS
    return 10 ** ((np.maximum.accumulate(in_decibels(np.abs(spectrum) ** 2) + decay, axis=1) - decay) / 10)


def other_voices(conversation: Conversation, source: int, interval: Interval) -> list[int]:
    """The channels that have more than what the channel `source` has."""
    microphones = conversation.microphones
    if not microphones:
        return []
    start = interval.start - BEFORE_SECONDS
    heard = spectra(conversation.samples(start, interval.end + AFTER_SECONDS))
    middles = start + (np.arange(heard.shape[2]) * HOP + WINDOW / 2) / SAMPLE_RATE
    during = (interval.start - MARGIN_SECONDS <= middles) & (middles <= interval.end + MARGIN_SECONDS)
    audible = 10 ** (np.maximum(microphones.floor + AUDIBLE_OVER_FLOOR, microphones.speech - AUDIBLE_UNDER_SPEECH) / 10)
    found = []
    for channel in (channel for channel in range(len(heard)) if channel != source):
        power = (np.abs(heard[channel]) ** 2).sum(axis=0)
        if (power[during] > audible[channel]).any():
            left, share = unexplained(heard[source], heard[channel]), UNEXPLAINED
            if microphones.group_of(channel) != microphones.group_of(source):
                echo = RING_MARGIN * 10 ** (microphones.bleed[source, channel] / 10) * ringing(heard[source])
                left, share = (left - echo).clip(min=0), UNEXPLAINED_BY_RING
            is_own = left.sum(axis=0) > np.maximum(audible[channel], share * smoothed(power, 9))
            found += [channel] if is_own[during].sum() >= SHORTEST_VOICE_STEPS else []
    return found
