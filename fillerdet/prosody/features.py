"""Finding one speaker's chunks, vowels and pauses, and the features of an interval. See docs/hesitation.md."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from fillerdet.audio.contours import Contours
from fillerdet.core.clock import FRAME_SECONDS
from fillerdet.core.intervals import Interval, total_duration, union
from fillerdet.core.masks import intervals_of, runs, smoothed, trailing_max

# The features, grouped by the name that `causes` gives them.
FEATURE_GROUPS = {
    "length": ("seconds",),
    "fillers": ("fillers", "filler_seconds", "filler_share"),
    "pauses": (
        "pause_share",
        "pauses_per_syllable",
        "longest_pause",
        "gap_share",
        "pause_before",
        "pause_after",
        "pauses",
        "pause_seconds",
    ),
    "pace": ("articulation_rate", "speech_rate", "syllable_spread", "spectral_change", "slow_seconds", "steady_share"),
    "vowel length": (
        "mean_vowel",
        "longest_vowel",
        "last_vowel",
        "vowel_rhythm",
        "held_share",
        "held_seconds",
        "voiced_share",
    ),
    "pitch": ("pitch", "pitch_range", "last_pitch_fall"),
    "loudness": ("loudness", "loudness_range"),
    "voice quality": ("harmonicity",),
}
MEASURES = tuple(name for names in FEATURE_GROUPS.values() for name in names)
# Each measure three times: as measured, as the speaker's usual value, and as the difference of the two.
FEATURES = tuple(prefix + name for prefix in ("", "usual_", "relative_") for name in MEASURES)
MEASURE_OF = dict(zip(FEATURES, 3 * MEASURES, strict=True))

PAUSE_SECONDS, LONGEST_PAUSE_SECONDS = 0.2, 2
# Speech lies within so many decibels of the loudest nearby, and over the floor unless that is very near.
SPEECH_DEPTH, OVER_THE_FLOOR, LEAST_DEPTH, NEARBY_FRAMES, FLOOR_FRAMES = 30, 7, 16, 75, 500
VOICED, SYLLABLE_DIP, VOWEL_DEPTH, HELD_SECONDS = 0.55, 2, 6, 0.2
# Rates over a word or two are noisy, so each interval is smoothed with this much average speech as a prior.
PLAIN_SECONDS, PLAIN_SYLLABLES, PLAIN_VOWEL, PLAIN_CHANGE = 0.7, 3, 0.12, 4
FLUENT_SYLLABLES, STEADY = 4.5, 2


def to_frames(interval: Interval) -> slice:
    return slice(max(0, round(interval.start / FRAME_SECONDS)), max(0, round(interval.end / FRAME_SECONDS)))


def audible(level: np.ndarray) -> np.ndarray:
    loudest = trailing_max(np.pad(smoothed(level, 3), (0, NEARBY_FRAMES), "edge"), 2 * NEARBY_FRAMES)[NEARBY_FRAMES:]
    blocks = np.pad(level, (0, -len(level) % FLOOR_FRAMES), "symmetric").reshape(-1, FLOOR_FRAMES)
    floor = np.percentile(blocks, 8, axis=1).repeat(FLOOR_FRAMES)[: len(level)]
    return level > np.maximum(loudest - SPEECH_DEPTH, np.minimum(floor + OVER_THE_FLOOR, loudest - LEAST_DEPTH))


def vowels_in(level: np.ndarray, voiced: np.ndarray) -> list[Interval]:
    """Find syllable nuclei: voiced loudness peaks with a dip between them, after de Jong and Wempe (2009)."""
    vowels, values = [], level.tolist()
    for first, stop in runs(voiced):
        edges, peak, dip = [first], first, first
        for frame in range(first + 1, stop):
            if min(values[peak], values[frame]) > values[dip] + SYLLABLE_DIP:
                edges.append(dip)
                peak = dip = frame
            elif values[frame] > values[peak]:
                peak = dip = frame
            elif values[frame] < values[dip]:
                dip = frame
        for start, end in pairwise([*edges, stop]):
            least = max(values[start:end]) - VOWEL_DEPTH
            loud = [frame for frame in range(start, end) if values[frame] > least]
            vowels += [Interval(loud[0] * FRAME_SECONDS, (loud[-1] + 1) * FRAME_SECONDS)] if end - start > 2 else []
    return vowels


class Ordered:
    """Sorted intervals that do not overlap, for quick searches."""

    def __init__(self, intervals: Sequence[Interval]) -> None:
        self.intervals, self.middles = intervals, [interval.middle for interval in intervals]

    def inside(self, stretch: Interval) -> Sequence[Interval]:
        """Return those whose middles lie in the stretch."""
        return self.intervals[bisect_left(self.middles, stretch.start) : bisect_left(self.middles, stretch.end)]


def median(values: np.ndarray) -> np.floating:
    """Return the median. NumPy's own takes ten times as long on so few values."""
    ordered = np.sort(values)
    return (ordered[(len(ordered) - 1) // 2] + ordered[len(ordered) // 2]) / 2


def spread(values: np.ndarray) -> float:
    """Return the range from the 10th to the 90th percentile."""
    ordered = np.sort(values)
    return float(ordered[-1 - len(ordered) // 10] - ordered[len(ordered) // 10])


class Prosody:
    """One speaker's prosody. `speech` comes from voice activity detection; levels then give the short pauses."""

    def __init__(self, contours: Contours, speech: Iterable[Interval], fillers: Iterable[Interval]) -> None:
        self.contours, self.fillers = contours, Ordered(union(fillers))
        self.sounding = np.zeros(len(contours.level), bool)
        for interval in speech:
            self.sounding[to_frames(interval.widened(0.06))] = True
        self.sounding &= audible(contours.level)
        for filler in self.fillers.intervals:
            self.sounding[to_frames(filler)] = True
        self.voiced = self.sounding & (smoothed(contours.periodicity, 2) > VOICED)
        self.vowels = Ordered(vowels_in(contours.vowel_level, self.voiced))
        phrases = union(intervals_of(self.sounding, FRAME_SECONDS), PAUSE_SECONDS + 1e-6)
        self.chunks = [phrase for phrase in phrases if self.vowels.inside(phrase) or self.fillers.inside(phrase)]
        self.starts, self.ends = [chunk.start for chunk in self.chunks], [chunk.end for chunk in self.chunks]

    def features(self, stretch: Interval) -> dict[str, float] | None:
        """Measure the speech in an interval, without the silence at its ends. Returns None if it has no speech."""
        first, stop = bisect_left(self.ends, stretch.start + 1e-6), bisect_left(self.starts, stretch.end - 1e-6)
        if first >= stop:
            return None
        spoken = Interval(max(stretch.start, self.chunks[first].start), min(stretch.end, self.chunks[stop - 1].end))
        if not self.sounding[to_frames(spoken)].any():
            return None
        pauses = [later.start - earlier.end for earlier, later in pairwise(self.chunks[first:stop])]
        ends_before = self.chunks[first - 1].end if first else 0
        starts_after = self.chunks[stop].start if stop < len(self.chunks) else len(self.sounding) * FRAME_SECONDS
        fillers, vowels = self.fillers.inside(spoken), self.vowels.inside(spoken)
        seconds, syllables = spoken.duration + PLAIN_SECONDS, len(vowels) + PLAIN_SYLLABLES
        silent = float((~self.sounding[to_frames(spoken)]).sum()) * FRAME_SECONDS
        return {
            "seconds": spoken.duration,
            "fillers": len(fillers),
            "filler_seconds": total_duration(fillers),
            "filler_share": total_duration(fillers) / seconds,
            "pauses": len(pauses),
            "pause_seconds": sum(pauses),
            "slow_seconds": max(0, spoken.duration - len(vowels) / FLUENT_SYLLABLES - 0.3),
            "pause_share": sum(pauses) / seconds,
            "pauses_per_syllable": len(pauses) / syllables,
            "longest_pause": min(LONGEST_PAUSE_SECONDS, max(pauses, default=0)),
            "gap_share": max(0, silent - sum(pauses)) / seconds,
            "pause_before": min(LONGEST_PAUSE_SECONDS, self.chunks[first].start - ends_before),
            "pause_after": min(LONGEST_PAUSE_SECONDS, starts_after - self.chunks[stop - 1].end),
            "articulation_rate": syllables / (seconds - sum(pauses)),
            "speech_rate": syllables / seconds,
            **vowel_features(vowels, seconds - sum(pauses)),
            **self.voice_features(spoken, vowels[-1] if vowels else spoken),
        }

    def voice_features(self, spoken: Interval, last_vowel: Interval) -> dict[str, float]:
        frames, last = to_frames(spoken), to_frames(last_vowel)
        sounding = self.sounding[frames]
        voiced = self.voiced[frames] if self.voiced[frames].any() else sounding
        level, _, pitch, periodicity, change = (contour[frames] for contour in self.contours)
        semitones, plain_frames = 12 * np.log2(pitch[voiced] / 100), PLAIN_SECONDS / FRAME_SECONDS
        typical = float(median(semitones))
        changes, levels = change[sounding], level[voiced]
        harmonic = max(0.01, min(0.999, float(periodicity[voiced].sum()) / len(levels)))
        return {
            "spectral_change": (float(changes.sum()) + PLAIN_CHANGE * plain_frames) / (len(changes) + plain_frames),
            "steady_share": (np.count_nonzero(changes < STEADY) + 0.2 * plain_frames) / (len(changes) + plain_frames),
            "voiced_share": (len(levels) + 0.75 * plain_frames) / (len(changes) + plain_frames),
            "pitch": typical,
            "pitch_range": spread(semitones),
            "last_pitch_fall": max(-8, min(8, typical - 12 * math.log2(median(self.contours.pitch[last]) / 100))),
            "loudness": float(levels.sum()) / len(levels),
            "loudness_range": spread(levels),
            "harmonicity": 10 * math.log10(harmonic / (1 - harmonic)),
        }


def vowel_features(vowels: Sequence[Interval], seconds: float) -> dict[str, float]:
    lengths, count = [vowel.duration for vowel in vowels], len(vowels) + PLAIN_SYLLABLES
    held = sum(max(0, length - HELD_SECONDS) for length in lengths)
    beats = [math.log(later.start - earlier.start) for earlier, later in pairwise(vowels)] or [0]
    usual = sum(beats) / len(beats)
    return {
        "syllable_spread": (sum((beat - usual) ** 2 for beat in beats) / count + PLAIN_SYLLABLES / count / 5) ** 0.5,
        "mean_vowel": (sum(lengths) + PLAIN_SYLLABLES * PLAIN_VOWEL) / count,
        "longest_vowel": max(lengths, default=0),
        "last_vowel": lengths[-1] if lengths else 0,
        "vowel_rhythm": (sum(2 * abs(a - b) / (a + b) for a, b in pairwise(lengths)) + PLAIN_SYLLABLES / 2) / count,
        "held_share": held / seconds,
        "held_seconds": held,
    }


def with_relative(measures: Sequence[dict[str, float]]) -> np.ndarray:
    """Return rows of FEATURES for one speaker's intervals: as measured, their weighted mean, and the difference."""
    rows = np.array([[row[name] for name in MEASURES] for row in measures], float).reshape(-1, len(MEASURES))
    habit = np.average(rows, axis=0, weights=rows[:, MEASURES.index("seconds")] ** 0.5) if len(rows) else rows
    return np.hstack([rows, np.broadcast_to(habit, rows.shape), rows - habit])
