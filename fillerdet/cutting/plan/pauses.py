"""Finding pauses, and deciding how much of each to remove."""

import math
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from fillerdet.audio.levels import HOP_SECONDS, normalised_level, to_hops
from fillerdet.audio.voice_activity import speech_in_frames
from fillerdet.core.clock import HOPS_PER_FRAME
from fillerdet.core.intervals import (
    Interval,
    bounds,
    difference,
    gaps,
    intersection,
    overlapping,
    total_duration,
    union,
)
from fillerdet.core.masks import intervals_of, runs, smoothed
from fillerdet.cutting.plan.edits import FADE_SECONDS

# Less quiet than this around a filler means that it stood inside a phrase.
PHRASE_BREAK_SECONDS = 0.1
PAUSE_BETWEEN_PHRASES, PAUSE_IN_A_PHRASE = 0.25, 0.05
# Level limits as (dB under the speech, dB over the noise floor): for a pause, and for the part that is safe to remove.
PAUSE, SILENCE = (25, 6), (35, 7)
LEAST_DEPTH, FLOOR_HOPS = 18, 1000
# A word's soft edges may lie this far inside a pause. A click does not end one.
MARGIN_SECONDS, CLICK_SECONDS = 0.08, 0.035
# Less silence than this is not worth another join.
LEAST_SPARE_SECONDS = 0.15
# More sound than this between two words is no breath, and the pauses in it may matter.
LONGEST_NOISE_SECONDS = 1.5
# A pause is searched for speech in overlapping pieces, each brought to the usual level, if it has such a peak.
SHORTEST_SEARCH_HOPS, SEARCH_HOPS, OVERLAP_HOPS = 20, 800, 100
PEAK_DECIBELS, SPEECH_PROBABILITY = 5, 0.5


def noise_floors(levels: np.ndarray) -> np.ndarray:
    """Return each channel's noise floor in decibels, as (channels, hops). It changes every FLOOR_HOPS."""
    blocks = np.pad(levels, ((0, 0), (0, -levels.shape[1] % FLOOR_HOPS)), "symmetric")
    floors = np.percentile(blocks.reshape(len(levels), -1, FLOOR_HOPS), 5, axis=2).astype(np.float16)
    return floors.repeat(FLOOR_HOPS, axis=1)[:, : levels.shape[1]]


def quiet_masks(level: np.ndarray, floor: np.ndarray, speech: float) -> np.ndarray:
    """Return which hops are in a pause, and which in silence, beside speech of that level. The shape is (2, hops)."""
    # In a noisy room, soft speech lies near the floor.
    ceiling = np.maximum(speech - LEAST_DEPTH, floor + (4 if speech > np.median(floor[::10]) + 12 else 12))
    limits = (np.minimum(np.maximum(speech - under, floor + over), ceiling) for under, over in (PAUSE, SILENCE))
    return np.array([level < limit for limit in limits])


def has_a_peak(level: np.ndarray, floor: np.ndarray) -> bool:
    """Return whether a sound rises and falls again, unlike noise or the fading end of a word."""
    level = smoothed(level, 5)
    valleys = np.maximum(np.minimum.accumulate(level), np.minimum.accumulate(level[::-1])[::-1])
    return bool((level > np.maximum(valleys, floor) + PEAK_DECIBELS).any())


class Pauses:
    """The pauses of a conversation, found by level. Before one is shortened, it is searched for a quieter speaker."""

    def __init__(self, levels: np.ndarray, read: Callable[[float, float], np.ndarray]) -> None:
        self.levels, self.floors, self.read = levels, noise_floors(levels), read
        self.quiet = np.ones((2, levels.shape[1]), bool)
        for level, floor in zip(levels, self.floors, strict=True):
            self.quiet &= quiet_masks(level, floor, np.percentile(level[::3], 98))
        # A review plans again after each decision, and these change only when a search finds speech.
        self.stretches = cache(self.find_stretches)
        self.by_level = self.stretches()[0]
        self.searched: set[Interval] = set()

    def find_stretches(self) -> list[list[Interval]]:
        """Return the pauses, and the silence in them."""
        return [intervals_of(smoothed(mask, 5) > 0.5, HOP_SECONDS) for mask in self.quiet]

    def search(self, pause: Interval) -> None:
        """Take whatever speech a pause holds out of `quiet`."""
        self.searched.add(pause)
        first, stop = to_hops(pause.start), to_hops(pause.end)
        for start in range(first, max(first + 1, stop - OVERLAP_HOPS), SEARCH_HOPS - OVERLAP_HOPS):
            for channel in range(len(self.levels)):
                self.search_channel(channel, slice(start, min(stop, start + SEARCH_HOPS)))

    def search_channel(self, channel: int, hops: slice) -> None:
        level, floor = self.levels[channel, hops], self.floors[channel, hops]
        if len(level) < SHORTEST_SEARCH_HOPS or not has_a_peak(level, floor):
            return
        samples = normalised_level(self.read(hops.start * HOP_SECONDS, hops.stop * HOP_SECONDS)[channel])
        frames = -(-len(level) // HOPS_PER_FRAME)
        is_speech = (speech_in_frames(samples, frames) > SPEECH_PROBABILITY).repeat(HOPS_PER_FRAME)[: len(level)]
        if not is_speech.any():
            return
        quiet = quiet_masks(level, floor, np.percentile(level[is_speech], 95))
        quiet[1] &= ~(is_speech & (level < floor + PEAK_DECIBELS))  # Soft syllables may be no louder than the noise.
        self.quiet[:, hops] &= quiet
        self.stretches.cache_clear()
        for start, stop in runs(smoothed(quiet[0], 5) > 0.5):  # A third speaker may be quieter again.
            if stop - start < len(level):
                self.search_channel(channel, slice(hops.start + start, hops.start + stop))

    def removals(
        self, cleared: Sequence[Interval], longest: float | None, has_music: Callable[[float], bool]
    ) -> list[Interval]:
        """Return the intervals to remove, given those that were `cleared` of their fillers.

        A cleared interval and the pauses beside it become one pause, no longer than the longest of them. Every other
        pause is shortened to `longest` seconds, if that is given.
        """
        cleared = union(cleared)
        joined = union([*self.by_level, *cleared], CLICK_SECONDS)
        for pause, fillers, parts in zip(
            joined, overlapping(joined, cleared), overlapping(joined, self.by_level), strict=True
        ):
            if fillers or pause.duration > (longest or math.inf):
                for part in {self.by_level[index] for index in parts} - self.searched:
                    self.search(part)
        pauses, silence = self.stretches()
        joined = union([*pauses, *cleared], CLICK_SECONDS)
        removed: list[Interval] = []
        for pause, fillers, silent in zip(
            joined, overlapping(joined, cleared), overlapping(joined, silence), strict=True
        ):
            if not fillers and pause.duration <= (longest or math.inf):
                continue
            inside = [cleared[index] for index in fillers]
            stood = [part.duration for part in gaps(inside, pause)]
            natural = max(PAUSE_BETWEEN_PHRASES, *stood) if sum(stood) >= PHRASE_BREAK_SECONDS else PAUSE_IN_A_PHRASE
            excess = pause.duration - min(natural, longest or math.inf)
            removed += taken(inside, excess, [])
            if (excess := excess - total_duration(inside)) > 2 * FADE_SECONDS:
                edges = [Interval(-1, pause.start + MARGIN_SECONDS), Interval(pause.end - MARGIN_SECONDS, math.inf)]
                spare = difference(union((silence[index] for index in silent), CLICK_SECONDS), [*inside, *edges])
                if inside or not any(has_music(part.middle) for part in spare):
                    removed += taken(spare, excess, inside)
        return removed

    def between_words(
        self, words: Sequence[Interval], removed: Sequence[Interval], longest: float, has_music: Callable[[float], bool]
    ) -> list[Interval]:
        """Return what more to remove, so that at most `longest` seconds of pause are left between two words.

        A breath or a knock splits a long pause into short ones. The sound stays, and the silence around it shrinks.
        """
        whole = Interval(0, self.levels.shape[1] * HOP_SECONDS)
        long = [gap for gap in gaps(words, whole) if gap.duration > longest]

        def in_long_gaps(parts: Sequence[Interval]) -> list[Interval]:
            return [parts[index] for index in sorted({index for near in overlapping(long, parts) for index in near})]

        for part in set(in_long_gaps(self.by_level)) - self.searched:
            self.search(part)
        pauses, silence = map(in_long_gaps, self.stretches())
        inner = [Interval(start + MARGIN_SECONDS, end - MARGIN_SECONDS) for start, end in pauses]
        spare = difference(intersection(silence, (part for part in inner if part.duration > 0)), removed)
        spare, left, more = (
            [part for part in spare if part.duration > LEAST_SPARE_SECONDS],
            difference(pauses, removed),
            [],
        )
        gone = union(removed)
        for gap, quiet, silent, cut in zip(long, *(overlapping(long, own) for own in (left, spare, gone)), strict=True):
            paused = sum(gap.overlap(left[index]) for index in quiet)
            sounding = gap.duration - paused - sum(gap.overlap(gone[index]) for index in cut)
            excess = paused - longest if sounding <= LONGEST_NOISE_SECONDS else 0
            parts = intersection((spare[index] for index in silent), [gap])
            if excess > LEAST_SPARE_SECONDS and not any(has_music(part.middle) for part in parts):
                more += taken(parts, excess, [])
        return more

    def apart_from(self, removed: Sequence[Interval], cleared: Sequence[Interval]) -> list[Interval]:
        """Return the `removed` intervals that lie in a pause of their own, and not in one beside a cleared filler."""
        joined = union([*self.stretches()[0], *cleared], CLICK_SECONDS)
        beside = [pause for pause, fillers in zip(joined, overlapping(joined, cleared), strict=True) if fillers]
        return [part for part, near in zip(removed, overlapping(removed, beside), strict=True) if not near]


def taken(parts: Sequence[Interval], seconds: float, fillers: Sequence[Interval]) -> list[Interval]:
    """Choose `seconds` to remove, as the same share of each of `parts`.

    It is taken from beside a filler, so that one join serves both, or else from the middle.
    """
    share = min(1, seconds / total_duration(parts)) if parts else 0
    found = []
    for part in parts if share > 0 else ():
        spare = (1 - share) * part.duration
        follows, leads = (any(filler.widened(CLICK_SECONDS).holds(edge) for filler in fillers) for edge in bounds(part))
        before = 0 if follows else spare if leads else spare / 2
        found.append(Interval(part.start + before, part.end - spare + before))
    return found
