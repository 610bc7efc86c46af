"""Where every channel is quiet, and how much of each pause to take out."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from fillerdet.audio.levels import HOP_SECONDS
from fillerdet.core.intervals import Interval, bounds, difference, gaps, overlapping, total_duration, union
from fillerdet.core.masks import intervals_of, smoothed

FADE_SECONDS = 0.012
# Less quiet than this around a filler means that it stood inside a phrase.
PHRASE_BREAK_SECONDS = 0.1
PAUSE_BETWEEN_PHRASES, PAUSE_IN_A_PHRASE = 0.25, 0.05
# Decibels under a channel's speech, or over its floor: of a pause, and of what is safe to take out of one.
PAUSE, SILENCE = (25, 6), (35, 7)
LEAST_DEPTH, FLOOR_HOPS = 18, 1000
# A word's soft edges may lie this far inside a pause. A click does not end one.
MARGIN_SECONDS, CLICK_SECONDS = 0.08, 0.035


def quiet_stretches(levels: np.ndarray) -> tuple[list[Interval], list[Interval]]:
    """The pauses, and the silence in them."""
    quiet = np.ones((2, levels.shape[1]), bool)
    for level in levels:
        blocks = np.pad(level, (0, -len(level) % FLOOR_HOPS), "symmetric").reshape(-1, FLOOR_HOPS)
        floor = np.percentile(blocks, 5, axis=1, keepdims=True)
        speech = np.percentile(level[::3], 98)
        # In a noisy room, soft speech lies near the floor.
        ceiling = np.maximum(speech - LEAST_DEPTH, floor + (4 if speech > np.median(floor) + 12 else 12))
        for mask, (under, over) in zip(quiet, (PAUSE, SILENCE), strict=True):
            mask &= (blocks < np.minimum(np.maximum(speech - under, floor + over), ceiling)).ravel()[: len(level)]
    pauses, silence = (intervals_of(smoothed(mask, 5) > 0.5, HOP_SECONDS) for mask in quiet)
    return pauses, silence


class Pauses:
    def __init__(self, levels: np.ndarray) -> None:
        self.pauses, self.silence = quiet_stretches(levels)

    def removals(
        self, cleared: Sequence[Interval], longest: float | None, has_music: Callable[[float], bool]
    ) -> list[Interval]:
        """What to take out, given the stretches that are `cleared` of their fillers.

        With their pauses they make one pause, no longer than the longest of those. No other is left over `longest`.
        """
        cleared = union(cleared)
        joined = union([*self.pauses, *cleared], CLICK_SECONDS)
        removed: list[Interval] = []
        for pause, fillers, silent in zip(
            joined, overlapping(joined, cleared), overlapping(joined, self.silence), strict=True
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
                spare = difference(union((self.silence[index] for index in silent), CLICK_SECONDS), [*inside, *edges])
                if inside or not any(has_music(part.middle) for part in spare):
                    removed += taken(spare, excess, inside)
        return removed


def taken(parts: Sequence[Interval], seconds: float, fillers: Sequence[Interval]) -> list[Interval]:
    """The same share of each of `parts`: from beside a filler, so that one join serves both, or else its middle."""
    share = min(1, seconds / total_duration(parts)) if parts else 0
    found = []
    for part in parts if share > 0 else ():
        spare = (1 - share) * part.duration
        follows, leads = (any(filler.widened(CLICK_SECONDS).holds(edge) for filler in fillers) for edge in bounds(part))
        before = 0 if follows else spare if leads else spare / 2
        found.append(Interval(part.start + before, part.end - spare + before))
    return found
