"""What the audio says about one event: its edges, and the music and voices around it."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from functools import cache
from itertools import takewhile

import numpy as np

from fillerdet.audio.channels import mixdown
from fillerdet.audio.levels import HOP_SECONDS, to_hops
from fillerdet.conversation.conversation import Conversation
from fillerdet.core.events import ACCEPTED, Event
from fillerdet.core.intervals import Interval
from fillerdet.core.labels import REPEAT, SPOKEN_LABELS
from fillerdet.core.words import Word
from fillerdet.cutting.plan.crosstalk import Crosstalk
from fillerdet.cutting.plan.edits import CutOptions
from fillerdet.cutting.plan.music import has_music
from fillerdet.cutting.plan.surroundings import Surroundings
from fillerdet.cutting.plan.word_cuts import between_takes, dip_edges, neighbours, snapped_edges
from fillerdet.language.vocabulary import spelling
from fillerdet.language.written_fillers import is_filler_spelling

# A channel has bleed to mute if it rises this far over its noise floor, in dB.
AUDIBLE_DECIBELS = 6
# The levels that are searched for a word's edges reach this far on each side, in hops of 10 ms.
WORD_CONTEXT_HOPS = 200


class Site:
    """An event that may be cut. Each measurement is made on first use, as most rules need none of them.

    words: those of the track on which the event was found, ordered by their middles.
    obstacles: for a repeat, the other events and protected stretches that a cut between its takes may not touch.
    """

    def __init__(
        self,
        event: Event,
        is_protected: bool,
        obstacles: Sequence[Interval],
        options: CutOptions,
        crosstalk: Crosstalk,
        words: Sequence[Word],
    ) -> None:
        self.event, self.is_protected, self.obstacles, self.options = event, is_protected, obstacles, options
        self.crosstalk, self.conversation, self.words = crosstalk, crosstalk.conversation, words
        self.track = event.origin.found_on
        self.track_channels = self.conversation.channels_of(self.track)
        microphone = event.origin.microphone
        group = self.track_channels if microphone is None else self.conversation.groups[microphone]
        # The channels of the speaker's own microphone.
        self.channels = [channel for channel in group if channel in self.track_channels] or group
        self.is_accepted = event.status == ACCEPTED
        self.is_insisted = self.is_accepted or options.force
        # One cache for each site. Before Python 3.12, `cached_property` would make all threads share one lock.
        self.splice, self.edges = cache(self.find_splice), cache(self.find_edges)
        self.has_music, self.voices = cache(self.find_music), cache(self.find_voices)

    def find_splice(self) -> Interval | None:
        """Return the interval between matching points in the two takes of a repeat, if there is one."""
        event, (_, again) = self.event, neighbours(self.words, self.event)
        is_free = self.options.remove and not (event.start_is_final or event.end_is_final)
        said = (event.text or "").split()
        if not (
            event.label == REPEAT and is_free and again and said and spelling(again.text).startswith(spelling(said[0]))
        ):
            return None
        # A join past the end of the second take would cut into the words that follow it.
        first = bisect_left(self.words, again.middle, key=lambda word: word.middle)
        copies = takewhile(
            lambda pair: spelling(pair[1].text) == spelling(pair[0]),
            zip(said, self.words[first : first + len(said)], strict=False),
        )
        end = max([again.middle, *(word.end for _, word in copies)]) if again.is_aligned else math.inf
        splice = between_takes(
            lambda *times: mixdown(self.conversation.samples(*times)[self.channels]), event, Interval(again.start, end)
        )
        if not splice or any(splice.overlap(other) > 0 for other in self.obstacles):
            return None
        # The first take is often cut short, so a join late in the second could leave no whole word.
        return splice if not again.is_aligned or splice.end <= again.middle else None

    def find_edges(self) -> Interval | None:
        """Return the interval to cut, or None for words that have no quiet point at an edge."""
        event = self.event
        if event.label in SPOKEN_LABELS:
            return self.splice() or self.word_edges()
        found = surroundings_in(self.conversation, self.track, self.channels, event).edges()
        # No edge moves outward into an aligned word, even one that the event lies in.
        first = bisect_left(self.words, event.start, key=lambda word: word.middle)
        stop = bisect_left(self.words, event.end, key=lambda word: word.middle)
        nearby = self.words[max(0, first - 1) : stop + 1]
        spoken = [word for word in nearby if word.is_aligned and not is_filler_spelling(word.text)]
        found = Interval(
            max([found.start, *(min(event.start, word.end) for word in spoken if word.start < event.start)]),
            min([found.end, *(max(event.end, word.start) for word in spoken if word.end > event.end)]),
        )
        edges = Interval(
            event.start if event.start_is_final else found.start, event.end if event.end_is_final else found.end
        )
        return edges if edges.duration > 0 else Interval(event.start, event.end)

    def word_edges(self) -> Interval | None:
        event = self.event
        first = max(0, to_hops(event.start) - WORD_CONTEXT_HOPS)
        level = self.conversation.levels[self.channels, first : to_hops(event.end) + WORD_CONTEXT_HOPS].max(axis=0)
        nearby = [word.shifted(-first * HOP_SECONDS) for word in neighbours(self.words, event) if word]
        if self.has_aligned_words():
            return snapped_edges(level, event.shifted(-first * HOP_SECONDS), nearby).shifted(first * HOP_SECONDS)
        if edges := dip_edges(level, event.shifted(-first * HOP_SECONDS), nearby):
            return edges.shifted(first * HOP_SECONDS)
        # A reviewer who accepted it has heard the cut.
        return Interval(event.start, event.end) if self.is_insisted else None

    def has_aligned_words(self) -> bool:
        first = bisect_left(self.words, self.event.start, key=lambda word: word.middle)
        return any(word.is_aligned and self.event.holds(word.middle) for word in self.words[first : first + 1])

    def find_music(self) -> bool:
        """Return whether the speaker's own channels have music."""
        return has_music(self.conversation, self.channels, self.event.middle)

    def find_voices(self) -> list[int]:
        """Return the channels on which someone else is heard during the cut."""
        forced = self.track_channels if self.options.force else []
        # Stereo music differs between the channels as a second voice would.
        musical = self.channels if self.has_music() else []
        voices = self.crosstalk.other_voices(self.channels[0], self.edges() or self.event)
        return [channel for channel in voices if channel not in (*forced, *musical)]

    def tracks_with_bleed(self, edges: Interval) -> set[int]:
        """Return the indices of the event's own track, and of the tracks in which it is audible."""
        conversation, hops = self.conversation, slice(to_hops(edges.start), to_hops(edges.end))
        if not conversation.microphones:
            return {self.track}
        peaks = conversation.levels[:, hops].max(axis=1, initial=-np.inf)
        audible = np.flatnonzero(peaks > conversation.microphones.floor + AUDIBLE_DECIBELS)
        return {self.track, *(conversation.track_of[channel] for channel in audible)}


def surroundings_in(
    conversation: Conversation, track: int, channels: Sequence[int], interval: Interval
) -> Surroundings:
    levels = [conversation.levels[channel] for channel in channels]
    return Surroundings(levels, conversation.tracks[track].media.duration, interval.start, interval.end)
