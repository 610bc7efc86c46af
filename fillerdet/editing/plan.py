"""From a conversation's events to edits.

Each is muted; where nobody else speaks, time is then taken out of all tracks.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from fillerdet.audio.channels import mixdown
from fillerdet.audio.levels import HOP_SECONDS, to_hops
from fillerdet.core.events import ACCEPTED, LEAST_CUT_THRESHOLD, REJECTED
from fillerdet.core.intervals import Interval, bounds, difference, gaps, overlapping, union
from fillerdet.core.labels import FILLER_GROUP, REPEAT, WORD_LABELS, group_of
from fillerdet.core.parallel import core_count, threaded_map
from fillerdet.detection.conversation import Conversation, Sound
from fillerdet.editing.crosstalk import Crosstalk
from fillerdet.editing.music import has_music
from fillerdet.editing.pauses import FADE_SECONDS, Pauses
from fillerdet.editing.surroundings import Surroundings
from fillerdet.editing.word_cuts import between_takes, dip_edges, neighbours
from fillerdet.text.vocabulary import spelling

REMOVED, MUTED, KEPT = "removed", "muted", "kept"
# Labels of edits that are no events.
PAUSE_LABEL, OWN_LABEL = "pause", "stretch"
LONGEST_FILLER_SECONDS = 4
AUDIBLE_DECIBELS = 6


@dataclass(frozen=True)
class CutOptions:
    """As `cut` has them. A timeline cannot mute one channel of a file, so it sets `whole_tracks`."""

    remove: bool = True
    threshold: float | None = None
    force: bool = False
    max_pause: float | None = None
    protected: Sequence[Interval] = ()
    stretches: Sequence[Interval] = ()
    whole_tracks: bool = False


@dataclass(frozen=True, order=True)
class Edit(Interval):
    """One event or pause was removed, muted or kept. `reason` says why it was not removed."""

    label: str
    action: str
    reason: str = ""
    file: str = ""
    confidence: float | None = field(default=None, compare=False)
    speaker: str | None = field(default=None, compare=False)
    text: str | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Mute(Interval):
    """`tone` is where to take room tone from. `channels` count through the track's streams."""

    tone: Interval
    channels: tuple[int, ...]


@dataclass(frozen=True)
class Verdict:
    """`mutes` has each track's. `is_alone` is whether nothing else sounds meanwhile.

    A splice joins two takes of a repeat, so it goes exactly, and leaves no pause.
    """

    edit: Edit
    mutes: Mapping[int, Mute] = field(default_factory=dict)
    is_alone: bool = False
    is_splice: bool = False


@dataclass
class EditPlan:
    """`mutes` has a list for each track.

    `cleared` are the stretches where no track has sound left, and `untouchable` those that stay.
    """

    verdicts: dict[Sound, Verdict]
    edits: list[Edit]
    mutes: list[list[Mute]]
    cleared: list[Interval]
    removed: list[Interval]
    untouchable: list[Interval]


class Planner:
    """It remembers each event's verdict, so a review can plan again after every decision."""

    def __init__(self, conversation: Conversation, options: CutOptions) -> None:
        self.conversation, self.options = conversation, options
        self.pauses, self.crosstalk = Pauses(conversation.levels, conversation.samples), Crosstalk(conversation)
        self.words = [
            sorted(track.detection.words or (), key=lambda word: word.middle) for track in conversation.tracks
        ]
        self.every_channel = range(len(conversation.track_of))
        self.verdicts: dict[tuple[Sound, bool], Verdict] = {}

    def plan(self, sounds: Sequence[Sound] | None = None) -> EditPlan:
        options, tracks = self.options, self.conversation.tracks
        sounds = self.conversation.sounds if sounds is None else sounds
        rejected = [sound.item for sound in sounds if sound.item.status == REJECTED]
        standing = [sound for sound in sounds if sound.item.status != REJECTED]
        accepted = [sound.item for sound in standing if sound.item.status == ACCEPTED]
        protected = union([*options.protected, *difference(rejected, accepted)])
        keys = [
            (sound, bool(near))
            for sound, near in zip(standing, overlapping((sound.item for sound in standing), protected), strict=True)
        ]
        new = [key for key in keys if key not in self.verdicts]
        with threadpool_limits(1, "blas"):
            self.verdicts |= dict(
                zip(new, threaded_map(lambda key: self.verdict(*key), new, core_count(), ahead=64), strict=True)
            )
        verdicts = {key[0]: self.verdicts[key] for key in keys}

        mutes = [
            without(
                sorted((verdict.mutes[track] for verdict in verdicts.values() if track in verdict.mutes), key=bounds),
                protected,
            )
            for track in range(len(tracks))
        ]
        staying = [verdict.edit for verdict in verdicts.values() if not (verdict.is_alone or verdict.is_splice)]
        spliced = [verdict.edit for verdict in verdicts.values() if verdict.is_splice]
        cleared = difference((verdict.edit for verdict in verdicts.values() if verdict.is_alone), protected)
        untouchable = union([*protected, *difference(staying, cleared)])
        own = union(options.stretches)
        edits = [verdict.edit for verdict in verdicts.values()]
        edits += [
            self.kept(sound, "heard through another speaker's microphone") for sound in self.conversation.overheard
        ]
        edits += [
            Edit(start, end, OWN_LABEL, REMOVED if options.remove else MUTED, file=tracks[0].path) for start, end in own
        ]
        removed: list[Interval] = []
        if options.remove:
            shortened = self.pauses.removals(
                cleared, options.max_pause, partial(has_music, self.conversation, self.every_channel)
            )
            removed = [
                part
                for part in union(difference(shortened, untouchable), FADE_SECONDS)
                if part.duration > 2 * FADE_SECONDS
            ]
            plain = [part for part, near in zip(removed, overlapping(removed, cleared, 2), strict=True) if not near]
            edits += [
                Edit(start, end, PAUSE_LABEL, REMOVED, file=tracks[0].path) for start, end in plain if options.max_pause
            ]
            removed = union([*removed, *own, *spliced], FADE_SECONDS)
        else:
            for track, listed in enumerate(mutes):
                listed += [self.mute(track, stretch, self.conversation.channels_of(track)) for stretch in own]
        return EditPlan(verdicts, sorted(edits), [*map(joined, mutes)], cleared, removed, untouchable)

    def edit(self, sound: Sound, interval: Interval, action: str, reason: str = "") -> Edit:
        event, path = sound.item.event, self.conversation.tracks[sound.track].path
        return Edit(
            round(interval.start, 3),
            round(interval.end, 3),
            event.label,
            action,
            reason,
            path,
            event.confidence,
            event.speaker,
            event.text,
        )

    def kept(self, sound: Sound, reason: str) -> Edit:
        return self.edit(sound, sound.item, KEPT, reason)

    def objection(self, sound: Sound, is_protected: bool) -> str | None:
        item, threshold = sound.item, self.options.threshold
        if is_protected:
            return "in a protected or rejected stretch"
        if item.status == ACCEPTED:
            return None
        if (
            self.conversation.tracks[sound.seen_on].detection.is_doubtful(item)
            if threshold is None
            else item.confidence < threshold
        ):
            return f"confidence only {math.floor(item.confidence * 100 + 1e-6) / 100:.2f}"
        if group_of(item.label) == FILLER_GROUP and item.duration > LONGEST_FILLER_SECONDS and not self.options.force:
            return "too long for a filler"
        return None

    def verdict(self, sound: Sound, is_protected: bool) -> Verdict:
        if reason := self.objection(sound, is_protected):
            return Verdict(self.kept(sound, reason))
        conversation, item, force = self.conversation, sound.item, self.options.force
        on_track = conversation.channels_of(sound.seen_on)
        group = on_track if sound.microphone is None else conversation.groups[sound.microphone]
        own = [channel for channel in group if channel in on_track] or group
        edges, is_splice = self.word_edges(sound, own) if item.label in WORD_LABELS else (self.edges(sound, own), False)
        if edges is None:
            return Verdict(self.kept(sound, "no clean place to cut"))
        is_insisted = force or item.status == ACCEPTED
        over_music = has_music(conversation, own, item.middle)
        if over_music and not is_insisted:
            return Verdict(self.kept(sound, "over music"))
        voices = self.crosstalk.other_voices(own[0], edges)
        # Stereo music is a sound of its own in each channel.
        voices = [
            channel for channel in voices if not (force and channel in on_track) and not (over_music and channel in own)
        ]
        reason = "another speaker has sound there" if voices else ""
        if (
            not (voices or is_insisted)
            and len(own) < len(self.every_channel)
            and has_music(conversation, self.every_channel, item.middle)
        ):
            reason = "another track has music there"
        if is_splice:
            return (
                Verdict(self.kept(sound, reason))
                if reason
                else Verdict(self.edit(sound, edges, REMOVED), is_splice=True)
            )
        if not reason:
            mutes = {
                track: self.mute(track, edges, conversation.channels_of(track))
                for track in self.tracks_hearing(sound, edges)
            }
            return Verdict(self.edit(sound, edges, REMOVED if self.options.remove else MUTED), mutes, is_alone=True)
        muted = (
            on_track
            if force
            or (not set(voices) & set(on_track) and len(conversation.microphones_of(sound.seen_on)) < 2 and voices)
            else own
        )
        # A word and another's bleed can pass for a filler together, so under a voice it takes a surer one.
        is_doubtful = item.confidence < LEAST_CUT_THRESHOLD and self.options.threshold is None and not is_insisted
        is_unsafe = (
            (voices and (sound.contested or is_doubtful)) or set(voices) & set(muted) or not set(muted) <= set(on_track)
        )
        if is_unsafe or (self.options.whole_tracks and len(muted) < len(on_track)):
            return Verdict(self.kept(sound, reason))
        return Verdict(self.edit(sound, edges, MUTED, reason), {sound.seen_on: self.mute(sound.seen_on, edges, muted)})

    def surroundings(self, track: int, channels: Sequence[int], interval: Interval) -> Surroundings:
        levels = [self.conversation.levels[channel] for channel in channels]
        return Surroundings(levels, self.conversation.tracks[track].detection.duration, interval.start, interval.end)

    def edges(self, sound: Sound, channels: Sequence[int]) -> Interval:
        item, found = sound.item, self.surroundings(sound.seen_on, channels, sound.item).edges()
        edges = Interval(
            item.start if item.start_is_final else found.start, item.end if item.end_is_final else found.end
        )
        return edges if edges.duration > 0 else Interval(item.start, item.end)

    def word_edges(self, sound: Sound, channels: Sequence[int]) -> tuple[Interval | None, bool]:
        """And whether they splice two takes."""
        item, conversation = sound.item, self.conversation
        words = self.words[sound.seen_on]
        _, again = neighbours(words, item)
        is_free = self.options.remove and not (item.start_is_final or item.end_is_final)
        if (
            item.label == REPEAT
            and is_free
            and again
            and (item.text or "").split()[:1]
            and spelling(again.text) == spelling((item.text or "").split()[0])
        ):
            splice = between_takes(
                lambda *times: mixdown(conversation.samples(*times)[list(channels)]), item, again.start
            )
            others = (other.item for other in conversation.sounds if other.item != item)
            if splice and not any(splice.overlap(other) > 0 for other in (*others, *self.options.protected)):
                return splice, True
        offset = max(0, to_hops(item.start) - 200)
        level = conversation.levels[list(channels), offset : to_hops(item.end) + 200].max(axis=0)
        nearby = [word.shifted(-offset * HOP_SECONDS) for word in neighbours(words, item) if word]
        edges = dip_edges(level, item.shifted(-offset * HOP_SECONDS), nearby)
        # A person who accepted it has heard the cut.
        fallback = Interval(item.start, item.end) if item.status == ACCEPTED or self.options.force else None
        return edges.shifted(offset * HOP_SECONDS) if edges else fallback, False

    def tracks_hearing(self, sound: Sound, edges: Interval) -> set[int]:
        """Its own, and those in which its bleed would be left."""
        conversation, hops = self.conversation, slice(to_hops(edges.start), to_hops(edges.end))
        if not conversation.microphones:
            return {sound.seen_on}
        is_audible = (
            conversation.levels[:, hops].max(axis=1, initial=-np.inf)
            > conversation.microphones.floor + AUDIBLE_DECIBELS
        )
        return {sound.seen_on, *(conversation.track_of[channel] for channel in np.flatnonzero(is_audible))}

    def mute(self, track: int, interval: Interval, channels: Sequence[int]) -> Mute:
        first = self.conversation.channels_of(track)[0]
        tone = self.surroundings(track, channels, interval).room_tone()
        return Mute(interval.start, interval.end, tone, tuple(sorted(channel - first for channel in channels)))


def without(mutes: Sequence[Mute], protected: Sequence[Interval]) -> list[Mute]:
    return [
        replace(mute, start=part.start, end=part.end)
        for mute, near in zip(mutes, overlapping(mutes, protected), strict=True)
        for part in gaps((protected[index] for index in near), mute)
    ]


def joined(mutes: Sequence[Mute]) -> list[Mute]:
    """Those that are too close to fade between become one."""
    found: list[Mute] = []
    for mute in sorted(mutes, key=bounds):
        if found and mute.channels == found[-1].channels and mute.start < found[-1].end + 2 * FADE_SECONDS:
            found[-1] = replace(found[-1], end=max(found[-1].end, mute.end))
        else:
            found.append(mute)
    return found
