"""Deciding from the audio which recordings are tracks of one conversation."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from fillerdet.audio.levels import in_decibels, stacked
from fillerdet.conversation.microphones import OVER_THE_FLOOR, STEP_SECONDS, Microphones, speech_and_floor, step_levels
from fillerdet.conversation.tracks import Track
from fillerdet.core.masks import smoothed

# More files than this, named at once, are a batch.
MOST_TRACKS = 16
SYLLABLE_STEPS, ACTIVE_DECIBELS = 7, 18
# The levels of tracks with bleed are correlated from syllable to syllable.
BLEED_CORRELATION, BLEED_SIGNIFICANCE = 0.2, 7
# Tracks without bleed take turns: their speech overlaps far less than by chance.
OVERLAP_OF_CHANCE, LEAST_CHANCE_SECONDS = 0.5, 2
# Or they fill each other's gaps too well for luck: minus the correlation of their activity, times the share of the
# chance overlap that they avoid, times the square root of the seconds that they have in common.
TURN_SIGNIFICANCE = 2.2
COPY_DECIBELS = 6
SAME_LENGTH, QUIET_SHARE = 0.9, 0.15
# A steady track that is louder than this, in dB, may be music.
SILENT_DECIBELS = -45
# Among the many pairs of a folder, tracks without bleed must pass the turn so often.
LEAST_TURNS = 10
PHRASE_HOPS = 100


class Activity:
    """When a recording has speech, from its `levels` in dB, as (channels, hops)."""

    def __init__(self, levels: np.ndarray) -> None:
        self.hops = levels.max(axis=0, keepdims=True)
        steps = step_levels(self.hops)
        (speech,), (floor,) = speech_and_floor(steps)
        self.level = level = np.maximum(steps[0], floor)
        self.syllables = level - smoothed(level, SYLLABLE_STEPS)
        self.active = smoothed(level > max(speech - ACTIVE_DECIBELS, floor + OVER_THE_FLOOR), SYLLABLE_STEPS) > 0.4
        self.is_silent = speech < SILENT_DECIBELS and not self.active.any()

    def length_ratio(self, other: "Activity") -> float:
        return min(len(self.active), len(other.active)) / max(len(self.active), len(other.active))

    def is_copy(self, other: "Activity") -> bool:
        """Return whether the level difference is constant.

        Between two microphones, one word of the other speaker moves it.
        """
        steps = max(0, min(len(self.level), len(other.level)) - 1)
        differences = (self.level[:steps] - other.level[:steps])[self.active[:steps] | other.active[:steps]]
        return not len(differences) or np.ptp(differences) < COPY_DECIBELS

    def overhears(self, other: "Activity", from_share: float = 0) -> bool:
        """Return whether the levels move together, from a share of the time that both recordings last."""
        stop = min(len(self.syllables), len(other.syllables))
        ours, theirs = (own.syllables[int(from_share * stop) : stop] for own in (self, other))
        correlation = ours @ theirs / (np.linalg.norm(ours) * np.linalg.norm(theirs) + 1e-9)
        return bool(correlation > max(BLEED_CORRELATION, BLEED_SIGNIFICANCE / len(ours) ** 0.5))

    def takes_turns(self, other: "Activity") -> bool:
        ours, theirs = self.active[: len(other.active)], other.active[: len(self.active)]
        by_chance = ours.mean() * theirs.sum()
        # Short recordings can miss each other by luck, but then they are seldom as long as each other.
        needed = LEAST_CHANCE_SECONDS * (
            1 if self.length_ratio(other) > 0.99 else 5 if self.length_ratio(other) > SAME_LENGTH else 15
        )
        if (overlap := (ours & theirs).sum()) >= OVERLAP_OF_CHANCE * by_chance:
            return False
        significance = -np.corrcoef(ours, theirs)[0, 1] * (1 - overlap / by_chance) * (len(ours) * STEP_SECONDS) ** 0.5
        return bool(by_chance * STEP_SECONDS > needed or significance > TURN_SIGNIFICANCE)

    def is_surely_beside(self, other: "Activity", has_same_length: bool) -> bool:
        """Return whether two files of a batch are tracks of one conversation. Nobody named them together, so this is
        strict: a copy, a filtered copy and an edit of a recording all fail.
        """
        if self.overhears(other) and (has_same_length or self.overhears(other, 0.8)):
            # A filter changes the level from sound to sound, and a change of speaker for longer.
            slow = [in_decibels(smoothed(10 ** (own.hops[0] / 10), PHRASE_HOPS))[None] for own in (self, other)]
            return len(Microphones(stacked(slow)).groups) == 2
        ours, theirs = self.active[: len(other.active)], other.active[: len(self.active)]
        turns = int(np.count_nonzero(np.diff(ours[ours != theirs])))
        return has_same_length and turns >= LEAST_TURNS and self.takes_turns(other)


def grouped(tracks: Sequence[Track], is_for_cutting: bool) -> list[list[Track]]:
    """Group the tracks into conversations, in the order of each group's first track.

    A silent track beside one recording joins it only for cutting, where it must stay aligned if it does belong.
    """
    if len(tracks) < 2:
        return [list(tracks)] if tracks else []
    activities, leaders = (
        [Activity(track.levels) for track in tracks if track.levels is not None],
        list(range(len(tracks))),
    )

    def join(first: int, second: int) -> None:
        kept, gone = sorted((leaders[first], leaders[second]))
        leaders[:] = [kept if leader == gone else leader for leader in leaders]

    for (first, ours), (second, theirs) in combinations(enumerate(activities), 2):
        if (ours.overhears(theirs) and not ours.is_copy(theirs)) or ours.takes_turns(theirs):
            join(first, second)
    # Someone who hardly speaks gives no evidence but their track's length. Among several separate recordings, that
    # is too little to make a conversation of two.
    for number, ours in enumerate(activities):
        if leaders.count(leaders[number]) == 1 and ours.active.mean() < QUIET_SHARE:
            ratio, nearest = max(
                (ours.length_ratio(theirs), other) for other, theirs in enumerate(activities) if other != number
            )
            is_pair = (is_for_cutting or not ours.is_silent) and all(
                theirs.active.mean() < QUIET_SHARE for other, theirs in enumerate(activities) if other != nearest
            )
            if ratio > SAME_LENGTH and (is_pair or leaders.count(leaders[nearest]) > 1):
                join(number, nearest)
    return [
        [track for track, own in zip(tracks, leaders, strict=True) if own == leader]
        for leader in dict.fromkeys(leaders)
    ]
