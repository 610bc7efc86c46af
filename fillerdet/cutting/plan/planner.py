"""Turning a conversation's events into an `EditPlan`.

Each event that the rules allow is muted. Where nobody else speaks, time is then removed from all tracks.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache, partial

from threadpoolctl import threadpool_limits

from fillerdet.conversation.conversation import Conversation
from fillerdet.core.events import ACCEPTED, REJECTED, Event
from fillerdet.core.intervals import Interval, bounds, difference, gaps, overlapping, union
from fillerdet.core.labels import DELETION, REPEAT
from fillerdet.core.words import PASSAGE_GAP_SECONDS
from fillerdet.cutting.plan.crosstalk import Crosstalk
from fillerdet.cutting.plan.edits import (
    FADE_SECONDS,
    KEPT,
    MUTED,
    OWN_LABEL,
    PAUSE_LABEL,
    REMOVED,
    CutOptions,
    Edit,
    EditPlan,
    Mute,
    Reason,
    Verdict,
)
from fillerdet.cutting.plan.music import has_music
from fillerdet.cutting.plan.pauses import CLICK_SECONDS, Pauses
from fillerdet.cutting.plan.rules import KEEP_RULES, MUTE_RULES, channels_to_mute, first_reason
from fillerdet.cutting.plan.site import Site, surroundings_in
from fillerdet.runtime.parallel import core_count, threaded_map

# The second take of a repeat starts within so many seconds of the first's end, and a splice ends soon after.
SPLICE_REACH_SECONDS = PASSAGE_GAP_SECONDS + 1


class Planner:
    """Plans the cut of one conversation. Verdicts are cached, so a review can plan again after every decision."""

    def __init__(self, conversation: Conversation, options: CutOptions) -> None:
        self.conversation, self.options = conversation, options
        self.pauses, self.crosstalk = Pauses(conversation.levels, conversation.samples), Crosstalk(conversation)
        self.words = [
            sorted(track.words or track.nearby_words, key=lambda word: word.middle) for track in conversation.tracks
        ]
        self.has_music_at = cache(partial(has_music, conversation, range(len(conversation.track_of))))
        self.known: dict[tuple[Event, bool, tuple[Interval, ...]], Verdict] = {}

    def plan(self, events: Sequence[Event] | None = None) -> EditPlan:
        """Plan the cut of `events`, by default those of the conversation."""
        options, conversation = self.options, self.conversation
        events = conversation.events if events is None else events
        accepted, rejected = ([event for event in events if event.status == status] for status in (ACCEPTED, REJECTED))
        protected = union([*options.protected, *difference(rejected, accepted)])
        verdicts = self.verdicts(events, protected)
        mutes = [
            without(
                sorted((own.mutes[track] for own in verdicts.values() if track in own.mutes), key=bounds), protected
            )
            for track in range(len(conversation.tracks))
        ]
        staying = [verdict.edit for verdict in verdicts.values() if not (verdict.is_alone or verdict.is_splice)]
        cleared = difference((verdict.edit for verdict in verdicts.values() if verdict.is_alone), protected)
        untouchable = union([*protected, *difference(staying, cleared)])
        named, file = union(options.stretches), conversation.tracks[0].path
        taken = union([*cleared, *named], FADE_SECONDS)
        for event, near in zip(list(verdicts), overlapping(verdicts, taken), strict=True):
            # An event inside a longer cut is gone, whatever its own verdict.
            if verdicts[event].edit.action != REMOVED and not gaps((taken[index] for index in near), event):
                verdicts[event] = Verdict(self.edit(event, event, REMOVED if options.remove else MUTED), is_alone=True)
        edits = [verdict.edit for verdict in verdicts.values()]
        edits += [self.edit(event, event, KEPT, Reason.BLEED) for event in conversation.bleed]
        edits += [Edit(start, end, OWN_LABEL, REMOVED if options.remove else MUTED, file=file) for start, end in named]
        removed: list[Interval] = []
        if options.remove:
            removed = self.removals(cleared, untouchable)
            shortened = self.pauses.apart_from(removed, cleared) if options.max_pause else []
            edits += [Edit(start, end, PAUSE_LABEL, REMOVED, file=file) for start, end in shortened]
            spliced = [verdict.edit for verdict in verdicts.values() if verdict.is_splice]
            removed = union([*removed, *named, *spliced], FADE_SECONDS)
        else:
            for track, listed in enumerate(mutes):
                listed += [self.mute(track, stretch, conversation.channels_of(track)) for stretch in named]
        return EditPlan(
            media=[track.media for track in conversation.tracks],
            options=options,
            verdicts=verdicts,
            edits=sorted(edits),
            mutes=[*map(joined, mutes)],
            protected=protected,
            cleared=cleared,
            removed=removed,
            spare=difference(self.pauses.stretches()[0], untouchable) if options.whole_tracks else [],
        )

    def verdicts(self, events: Sequence[Event], protected: Sequence[Interval]) -> dict[Event, Verdict]:
        """Decide on each event that is not rejected. A cached verdict's key has all that the verdict depends on."""
        others = sorted([*events, *self.options.protected], key=bounds)

        def obstacles(event: Event, near: Iterable[int]) -> tuple[Interval, ...]:
            return tuple(others[index] for index in near if others[index] is not event) if event.label == REPEAT else ()

        keys = [
            (event, bool(inside), obstacles(event, near))
            for event, inside, near in zip(
                events, overlapping(events, protected), overlapping(events, others, SPLICE_REACH_SECONDS), strict=True
            )
            if event.status != REJECTED
        ]
        new = [key for key in keys if key not in self.known]
        with threadpool_limits(1, "blas"):
            decided = threaded_map(lambda key: self.verdict(*key), new, core_count(), ahead=64)
            self.known |= dict(zip(new, decided, strict=True))
        return {key[0]: self.known[key] for key in keys}

    def verdict(self, event: Event, is_protected: bool, obstacles: Sequence[Interval]) -> Verdict:
        site = Site(event, is_protected, obstacles, self.options, self.crosstalk, self.words[event.origin.found_on])
        if reason := first_reason(KEEP_RULES, site):
            return Verdict(self.edit(event, event, KEPT, reason))
        edges = site.edges()
        assert edges
        # These lose their time on every track, whoever else speaks then.
        takes_all = event.label == DELETION or event.is_forced
        if not takes_all and (reason := first_reason(MUTE_RULES, site)):
            if site.splice() or not (channels := channels_to_mute(site)):
                return Verdict(self.edit(event, event, KEPT, reason))
            return Verdict(self.edit(event, edges, MUTED, reason), {site.track: self.mute(site.track, edges, channels)})
        if site.splice():
            return Verdict(self.edit(event, edges, REMOVED), is_splice=True)
        mutes = {
            track: self.mute(track, edges, self.conversation.channels_of(track))
            for track in (range(len(self.words)) if takes_all else site.tracks_with_bleed(edges))
        }
        return Verdict(self.edit(event, edges, REMOVED if self.options.remove else MUTED), mutes, is_alone=True)

    def removals(self, cleared: Sequence[Interval], untouchable: Sequence[Interval]) -> list[Interval]:
        """Return the time to take out of muted events and of pauses. Parts that are too short to fade are left."""
        shortened = self.pauses.removals(cleared, self.options.max_pause, self.has_music_at)
        words = [word for track in self.conversation.tracks for word in track.words or () if word.is_aligned]
        if self.options.max_pause and words:
            spoken = [
                word
                for word, near in zip(words, overlapping(words, cleared), strict=True)
                if not any(cleared[index].holds(word.middle) for index in near)
            ]
            shortened += self.pauses.between_words(spoken, shortened, self.options.max_pause, self.has_music_at)
        # A sliver of sound between two removals would be heard as a tick.
        allowed = difference(union(shortened, CLICK_SECONDS), untouchable)
        return [part for part in union(allowed, FADE_SECONDS) if part.duration > 2 * FADE_SECONDS]

    def edit(self, event: Event, interval: Interval, action: str, reason: Reason | None = None) -> Edit:
        return Edit(
            round(interval.start, 3),
            round(interval.end, 3),
            event.label,
            action,
            reason.text(event) if reason else "",
            self.conversation.tracks[event.origin.track].path,
            event.as_result().confidence,
            event.speaker,
            event.text,
            reason,
        )

    def mute(self, track: int, interval: Interval, channels: Sequence[int]) -> Mute:
        first = self.conversation.channels_of(track)[0]
        tone = surroundings_in(self.conversation, track, channels, interval).room_tone()
        return Mute(interval.start, interval.end, tone, tuple(sorted(channel - first for channel in channels)))


def without(mutes: Sequence[Mute], protected: Sequence[Interval]) -> list[Mute]:
    return [
        replace(mute, start=part.start, end=part.end)
        for mute, near in zip(mutes, overlapping(mutes, protected), strict=True)
        for part in gaps((protected[index] for index in near), mute)
    ]


def joined(mutes: Sequence[Mute]) -> list[Mute]:
    """Merge the mutes of the same channels that are too close to fade between."""
    found: list[Mute] = []
    for mute in sorted(mutes, key=bounds):
        if found and mute.channels == found[-1].channels and mute.start < found[-1].end + 2 * FADE_SECONDS:
            found[-1] = replace(found[-1], end=max(found[-1].end, mute.end))
        else:
            found.append(mute)
    return found
