"""Comparing the sound of two takes of the same words."""

import json
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from fillerdet.audio.channels import mixdown
from fillerdet.audio.contours import MARGIN_FRAMES, Contours, measured
from fillerdet.audio.log_mel import FeatureSettings, mel_power
from fillerdet.conversation.tracks import Track
from fillerdet.core.clock import FRAME_SECONDS, HOPS_PER_FRAME
from fillerdet.core.intervals import Interval
from fillerdet.runtime.files import ASSETS

WEIGHTS_FILE = ASSETS / "repeats.json"
VOICED, SHORTEST_SECONDS, LONGEST_SECONDS = 0.6, 0.06, 8
# The sound is weak evidence, so it settles what the tagger doubts, and never overrules what it is sure of.
MOST_LOG_ODDS = 1
# Takes whose pitch or whose mean spectrum differ by more are of two people. In semitones, and in dB.
OTHER_PITCH, OTHER_SPECTRUM = 3.5, 5

# Returns the mono samples between two times.
Reader = Callable[[float, float], np.ndarray]


class Take(NamedTuple):
    """One take's level in dB and its mel spectrum in dB for each frame, and its pitch in semitones where it has one."""

    level: np.ndarray
    spectra: np.ndarray
    pitch: np.ndarray


class Cues(NamedTuple):
    """What tells a stumble from a word that is said twice on purpose. Each compares the first take with the second.

    pause, length: the logarithms of the seconds between the takes, and of the ratio of their lengths.
    pitch_reset: by how many semitones the second starts above the end of the first.
    pitch_change, loudness: the absolute difference of their pitches, and how much louder the first is, in dB.
    cut_off: how far under its peak the first take's last frames lie, in dB.
    distance: how unlike their beginnings sound, in dB.
    """

    pause: float
    length: float
    pitch_reset: float
    pitch_change: float
    loudness: float
    cut_off: float
    distance: float


def reader_of(track: Track) -> Reader:
    audio = track.cache
    assert audio
    return lambda start, end: mixdown(audio.read(start, end))


def take_in(read: Reader, span: Interval) -> Take:
    frames = round(min(max(span.duration, SHORTEST_SECONDS), LONGEST_SECONDS) / FRAME_SECONDS)
    margin = MARGIN_FRAMES * FRAME_SECONDS
    samples = read(span.start - margin, span.start + frames * FRAME_SECONDS + margin)
    contours = Contours(*measured(samples))
    power = mel_power(samples, FeatureSettings())[MARGIN_FRAMES * HOPS_PER_FRAME :: HOPS_PER_FRAME][
        : len(contours.level)
    ]
    spectra = 10 * np.log10(power + power.max() * 1e-5 + 1e-20)
    return Take(contours.level, spectra, 12 * np.log2(contours.pitch[contours.periodicity > VOICED]))


def cues_of(read: Reader, first: Interval, second: Interval) -> Cues:
    one, other = take_in(read, first), take_in(read, second)
    reset = change = 0.0
    if len(one.pitch) and len(other.pitch):
        reset = float(np.clip(np.median(other.pitch[:4]) - np.median(one.pitch[-4:]), -6, 6))
        change = min(6, abs(float(np.median(other.pitch) - np.median(one.pitch))))
    shared = min(len(one.level), len(other.level), 8)
    apart = one.spectra[:shared] - other.spectra[:shared]
    return Cues(
        float(np.log(np.clip(second.start - first.end, 0, 1) + 0.05)),
        float(np.log(len(one.level) / len(other.level))),
        reset,
        change,
        float(np.clip(one.level.max() - other.level.max(), -12, 12)),
        float(min(30, one.level.max() - one.level[-2:].mean())),
        float(np.abs(apart - apart.mean()).mean()),
    )


@cache
def bundled_weights() -> dict[str, float]:
    return json.loads(WEIGHTS_FILE.read_bytes())


def stumble_log_odds(cues: Cues) -> float:
    """Return the log of the factor by which the sound multiplies the odds that a repeat is a stumble."""
    weights = bundled_weights()
    odds = weights["bias"] + sum(weights[name] * value for name, value in cues._asdict().items())
    return float(np.clip(odds, -MOST_LOG_ODDS, MOST_LOG_ODDS))


def voice_distances(read: Reader, first: Interval, second: Interval) -> tuple[float, float]:
    """Return how far apart two takes are in pitch, in semitones, and in the shape of their mean spectrum, in dB."""
    takes = take_in(read, first), take_in(read, second)
    pitches = [float(np.median(take.pitch)) for take in takes if len(take.pitch)]
    one, other = (take.spectra[take.level >= np.median(take.level)].mean(axis=0) for take in takes)
    return float(np.ptp(pitches)) if pitches else 0, float((one - other).std())


def is_one_voice(read: Reader, first: Interval, second: Interval) -> bool:
    pitch, spectrum = voice_distances(read, first, second)
    return (pitch / OTHER_PITCH) ** 2 + (spectrum / OTHER_SPECTRUM) ** 2 < 1
