"""The sound around one filler: where it really ends, what lies under it, and where the room is heard."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from fillerdet.core.intervals import Interval
from fillerdet.editing.profile import HOP_SECONDS, SLICE_HOPS, Profile, to_hops

REACH_SECONDS = 8
OUTWARD_HOPS, INWARD_HOPS, SAFETY_HOPS = 12, 6, 2
# Decibels under the filler's own peak.
DIP, FADED = 10, 40
# Decibels under the speech nearby.
PAUSE, INAUDIBLE_BED, OTHER_VOICE = 25, 40, 20
MUSIC_REACH_SECONDS, MUSIC_TONALITY = 4, 0.25
SAME_SOURCE_CORRELATION, ECHO_DECIBELS = 0.8, 8
TONE_HOPS = (50, 25, 12, 6)


class Surroundings:
    """Everything is judged from the seconds nearby, so an excerpt is cut as the whole would be."""

    def __init__(self, profile: Profile, start: float, end: float) -> None:
        self.profile = profile
        self.offset = max(0, to_hops(start - REACH_SECONDS))
        self.level = profile.level(self.offset, to_hops(end + REACH_SECONDS))
        self.first = min(to_hops(start) - self.offset, len(self.level) - 1)
        self.stop = min(max(to_hops(end) - self.offset, self.first + 1), len(self.level))
        self.floor, self.speech = np.percentile(self.level, (3, 97))
        self.peak = self.level[self.first : self.stop].max()

    def seconds(self, hop: float) -> float:
        return (self.offset + hop) * HOP_SECONDS

    def edges(self) -> tuple[float, float]:
        """The filler's start and end, each at the nearest quiet point."""
        inward = min(INWARD_HOPS, (self.stop - self.first - 1) // 3)
        first = self.first - self.reach(self.level[self.first + inward :: -1], inward)
        last = self.stop - 1 + self.reach(self.level[self.stop - 1 - inward :], inward)
        start = self.seconds(first + 0.5) if self.offset + first else 0
        return start, self.seconds(last + 0.5) if last + 1 < len(self.level) else self.profile.duration

    def reach(self, outward: np.ndarray, edge: int) -> int:
        """How many hops to move an edge out, given the levels from `edge` hops inside it."""
        furthest = edge
        # Only downhill: whatever rises again is the next word.
        while (
            furthest + 1 < min(len(outward), edge + OUTWARD_HOPS)
            and self.peak - FADED < outward[furthest] > outward[furthest + 1]
        ):
            furthest += 1
        quietest = int(outward[: furthest + 1].argmin())
        if outward[quietest] > self.peak - DIP and furthest + 1 < len(outward):
            # It runs into a word, and we cannot hear where. A trace of the filler is the lesser harm.
            quietest = int(outward[: max(1, edge + 1 - SAFETY_HOPS)].argmin())
        return quietest - edge

    def pauses(self, start: float, end: float) -> tuple[float, float]:
        """The seconds of quiet just before `start` and just after `end`."""
        loud = self.level > max(self.speech - PAUSE, self.floor + 6)
        first, stop = (to_hops(each) - self.offset for each in (start, end))
        before, after = (
            int(np.append(side, True).argmax()) * HOP_SECONDS for side in (loud[:first][::-1], loud[stop:])
        )
        return before, after

    def has_music(self) -> bool:
        """Whether even the quietest moments nearby are audible, and made of notes."""
        first = max(0, self.offset + self.first - to_hops(MUSIC_REACH_SECONDS)) // SLICE_HOPS
        level = self.profile.level(first * SLICE_HOPS, self.offset + self.stop + to_hops(MUSIC_REACH_SECONDS))
        slices = level[: len(level) - len(level) % SLICE_HOPS].reshape(-1, SLICE_HOPS).max(axis=1)
        quietest = np.argsort(slices)[: max(1, len(slices) // 12)]
        if not len(quietest) or slices[quietest[0]] < self.speech - INAUDIBLE_BED:
            return False
        return float(np.median(self.profile.tonality[first + quietest])) > MUSIC_TONALITY

    def room_tone(self) -> tuple[float, float]:
        """The longest stretch nearby that is about as quiet as the quietest."""
        lengths = [length for length in TONE_HOPS if length <= len(self.level)] or [len(self.level)]
        loudest = {length: sliding_window_view(self.level, length).max(axis=1) for length in lengths}
        length = next(each for each in lengths if loudest[each].min() <= loudest[lengths[-1]].min() + 5)
        # Of those that will do, the nearest is most like what the filler stood in.
        fitting = np.flatnonzero(loudest[length] <= loudest[length].min() + 2)
        first = int(fitting[np.abs(fitting - self.first).argmin()])
        return self.seconds(first), min(self.seconds(first + length), self.profile.duration)

    def holds_another_voice(self, other: Profile, own_fillers: Sequence[Interval] = ()) -> bool:
        """Whether a channel of `other` has a sound of its own during the filler, and not just its echo."""
        lanes = other.lanes[:, self.offset : self.offset + len(self.level)]
        during = np.zeros(lanes.shape[1], bool)
        during[self.first : self.stop] = True
        for start, end in own_fillers:
            during[max(0, to_hops(start) - self.offset - 3) : max(0, to_hops(end) - self.offset + 3)] = False
        if not during.any():
            return False
        for lane in lanes:
            floor, speech = np.percentile(lane, (3, 99))
            active = lane[during] > max(speech - OTHER_VOICE, floor + 12, self.peak - 45)
            if active.sum() >= 4 and not self.follows(lane):
                return True
        return False

    def is_echo_of(self, other: Profile) -> bool:
        """Whether the same sound is much louder in `other`, so that this microphone only overheard it."""
        lanes = other.lanes[:, self.offset : self.offset + len(self.level)]
        louder = lanes[lanes[:, self.first : self.stop].max(axis=1, initial=-np.inf) > self.peak + ECHO_DECIBELS]
        return any(map(self.follows, louder))

    def follows(self, lane: np.ndarray) -> bool:
        """Whether a channel rises and falls with the one that has the filler."""
        close = slice(max(0, self.first - 15), min(self.stop + 15, len(lane)))
        own = self.profile.lanes[:, self.offset : self.offset + len(self.level)]
        return same_source(lane[close], own[own[:, self.first : self.stop].mean(axis=1).argmax(), close])


def same_source(level: np.ndarray, other: np.ndarray) -> bool:
    first, second = (np.maximum(each, each.max() - 25) for each in (level, other))
    first, second = first - first.mean(), second - second.mean()
    return bool(first @ second >= SAME_SOURCE_CORRELATION * np.sqrt((first @ first) * (second @ second)))
