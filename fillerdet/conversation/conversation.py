"""Assigning the events of one or more tracks to their speakers, each event once, with review decisions applied."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fillerdet.audio.channels import mixdown
from fillerdet.audio.finding import distinct_names
from fillerdet.audio.levels import stacked
from fillerdet.conversation.context import with_neighbours
from fillerdet.conversation.microphones import Microphones
from fillerdet.conversation.tracks import Track
from fillerdet.core.events import PENDING, REJECTED, STATUSES, Event, Origin, are_duplicates, deduplicated
from fillerdet.core.intervals import Interval, bounds, overlapping
from fillerdet.core.labels import Span
from fillerdet.formats.transcripts.speakers import Turns
from fillerdet.results.detection import DamagedAudioError, Detection

# An event is bleed if another microphone has its own sound in this share of it, and in clearly more than this one.
BLEED_SHARE, CLEARLY_MORE = 0.5, 0.2


class Conversation:
    """One recording, or several tracks that start together.

    events: each event once, with its speaker, in order of time. It includes the rejected ones.
    bleed: events that were found only as bleed in another speaker's microphone.
    groups, speakers: the channels and the name of each microphone.
    track_of: the index of each channel's track.
    """

    def __init__(self, tracks: Sequence[Track]) -> None:
        self.tracks = tracks
        self.duration = max(track.media.duration for track in tracks)
        self.track_of = [number for number, track in enumerate(tracks) for _ in range(sum(track.media.channels))]
        levels = [track.levels for track in tracks if track.levels is not None]
        self.levels = stacked(levels) if levels else np.zeros((0, 0))
        self.microphones = Microphones(self.levels) if len(self.levels) > 1 else None
        self.groups = self.microphones.groups if self.microphones else []
        self.speakers = [self.speaker_at(group[0]) for group in self.groups]
        self.attribute_events()

    def close(self) -> None:
        for track in self.tracks:
            track.close()

    def samples(self, start: float, end: float) -> np.ndarray:
        """Return the audio of all tracks between two times, as (channels, samples). It needs `Keep.AUDIO`."""
        parts = [track.cache.read(start, end) for track in self.tracks if track.cache]
        return np.concatenate(parts) if parts[1:] else parts[0]

    def mixed(self, samples: np.ndarray) -> np.ndarray:
        """Mix (channels, samples) to mono, with every microphone at the same speech level."""
        if not self.microphones or len(self.groups) < 2:
            return mixdown(samples)
        leaders = [group[0] for group in self.groups]
        speech = self.microphones.speech[leaders]
        return (10 ** ((speech.max() - speech) / 20) @ samples[leaders] / len(leaders)).astype(np.float32)

    def mix(self, start: float, end: float) -> np.ndarray:
        return self.mixed(self.samples(start, end))

    def channels_of(self, track: int) -> list[int]:
        return [channel for channel, owner in enumerate(self.track_of) if owner == track]

    def microphones_of(self, track: int) -> list[int]:
        return [number for number, group in enumerate(self.groups) if self.track_of[group[0]] == track]

    def track_name(self, track: int) -> str | None:
        return distinct_names([track.path for track in self.tracks])[track] if len(self.tracks) > 1 else None

    def speaker_at(self, channel: int) -> str | None:
        track = self.track_of[channel]
        if len(self.microphones_of(track)) < 2:
            return self.track_name(track)
        streams = self.tracks[track].media.channels
        first = min(
            next(group for group in self.groups if group[0] == channel),
            key=lambda other: (self.track_of[other] != track, other),
        )
        places = [(stream, lane) for stream, count in enumerate(streams, start=1) for lane in range(1, count + 1)]
        stream, lane = places[first - self.channels_of(track)[0]]
        shares_stream = (
            sum(
                places[self.groups[other][0] - self.channels_of(track)[0]][0] == stream
                for other in self.microphones_of(track)
            )
            > 1
        )
        parts = (self.track_name(track), len(streams) > 1 and f"stream {stream}", shares_stream and f"channel {lane}")
        return " ".join(part for part in parts if part)

    def attribute_events(self) -> None:
        """Compute `events` and `bleed` from the tracks. Call it again after a track's events have changed."""
        events: list[Event] = []
        bleed: list[Event] = []
        for number, track in enumerate(self.tracks):
            for event, is_bleed in (self.attributed(event, number) for event in track.events):
                # Whether bleed is a filler is left to the track of its speaker.
                (bleed if is_bleed and event.status == PENDING else events).append(event)
        pending, accepted, rejected = ([event for event in events if event.status == status] for status in STATUSES)
        # A decision holds where its event was found, and where it now lies.
        places = sorted(
            (place, event) for event in accepted + rejected for place in {event.as_found, Interval(*bounds(event))}
        )
        undecided = [
            event
            for event, near in zip(pending, overlapping(pending, [place for place, _ in places]), strict=True)
            if not any(self.overrules(places[index][1], event) for index in near)
        ]
        listed = (event for same in (accepted, undecided) for event in deduplicated(same, merged, self.are_one))
        self.events = self.with_speakers(sorted([*listed, *rejected]))
        self.bleed = [event for event, near in zip(bleed, overlapping(bleed, self.events), strict=True) if not near]

    def attributed(self, event: Event, track: int) -> tuple[Event, bool]:
        """Return a track's event with its `origin` filled in, and whether it is only another microphone's bleed."""
        origin, channels = Origin(event.origin.channel, track, track), self.channels_of(track)
        if not self.microphones or not self.groups:
            return replace(event, origin=origin), False
        found_in = channels if origin.channel is None else [channels[origin.channel]]
        shares = self.microphones.own_shares(event) if len(self.groups) > 1 else np.ones(1)
        own = [number for number, group in enumerate(self.groups) if set(group) & set(found_in)]
        best, strongest = max(own, key=shares.__getitem__, default=None), int(shares.argmax())
        share = 0 if best is None else shares[best]
        is_bleed = (
            len(self.groups) > 1
            and share < BLEED_SHARE <= shares[strongest]
            and shares[strongest] > share + CLEARLY_MORE
        )
        microphone = strongest if is_bleed else best
        if microphone is None:
            return replace(event, origin=replace(origin, own_share=0)), False
        rivals = [other for other in own if other != microphone and shares[other] > shares[microphone] - CLEARLY_MORE]
        owner = track if event.status != PENDING else self.track_of[self.groups[microphone][0]]
        # A word that is said over another person's filler can be detected as a filler too.
        is_contested = bool(rivals or is_bleed or shares[strongest] > shares[microphone])
        origin = Origin(origin.channel, track, owner, microphone, float(shares[microphone]), is_contested)
        return replace(event, origin=origin), bool(is_bleed)

    def may_be_one(self, event: Event, other: Event) -> bool:
        """Return whether two events can be one sound: their microphones are the same, or pick each other up."""
        ours, theirs = event.origin.microphone, other.origin.microphone
        if not self.microphones or None in (ours, theirs):
            return True
        return ours == theirs or self.microphones.hear_each_other(ours, theirs)

    def are_one(self, event: Event, other: Event) -> bool:
        """Return whether two events were found in the same sound. Two items of one review never are, so none hides."""
        is_one_review = len({event.id, other.id} - {""}) == 2 and event.origin.found_on == other.origin.found_on
        return not is_one_review and are_duplicates(event.as_found, other.as_found) and self.may_be_one(event, other)

    def overrules(self, decided: Event, pending: Event) -> bool:
        """Return whether a reviewed event replaces an undecided one. It may have a new label and new edges."""
        is_covered = not pending.id and are_duplicates(decided, pending) and self.may_be_one(decided, pending)
        return is_covered or self.are_one(decided, pending)

    def with_speakers(self, events: Sequence[Event]) -> list[Event]:
        """Return the events with their speakers and their neighbouring words."""
        named = list(events)
        for number, track in enumerate(self.tracks):
            places = [index for index, event in enumerate(events) if event.origin.track == number]
            own, track_name = [events[index] for index in places], self.track_name(number)
            if track.words is not None:
                own = with_neighbours(own, track.words_without_fillers)
            by_turn = turns.speakers_of(own) if (turns := self.turns_of(number)) else None
            for nth, (index, event) in enumerate(zip(places, own, strict=True)):
                microphone = event.origin.microphone
                by_microphone = track_name if microphone is None else self.speakers[microphone]
                named[index] = replace(event, speaker=by_turn[nth] if by_turn else by_microphone or event.speaker)
        return named

    def turns_of(self, track: int) -> Turns | None:
        """Return a track's speaker turns: those that the user gave, or else the transcript's if there is one
        microphone.
        """
        given, words = self.tracks[track].turns, self.tracks[track].words or ()
        if given or len(self.groups) > 1:
            return given
        spoken = [Span(word.start, word.end, word.speaker) for word in words if word.speaker]
        return Turns(spoken) if spoken else None

    def speakers_of(self, track: int) -> tuple[str, ...]:
        if turns := self.turns_of(track):
            return turns.speakers
        names = [self.speakers[microphone] for microphone in self.microphones_of(track)] or [self.track_name(track)]
        names += [event.speaker for event in self.events if event.origin.track == track]
        return tuple(dict.fromkeys(filter(None, names)))

    def detections(self) -> list[Detection]:
        """Return a `Detection` for each track, without the rejected events."""
        found = []
        for number, track in enumerate(self.tracks):
            events = [event for event in self.events if event.origin.track == number and event.status != REJECTED]
            detection = Detection(
                **track.media.facts,
                events=tuple(event.as_result() for event in events),
                labels=tuple(dict.fromkeys([*track.labels, *(event.label for event in events)])),
                speakers=self.speakers_of(number),
                words=track.words,
                cut_thresholds=track.cut_thresholds,
                scores=track.scores,
            )
            found.append(detection)
        return found

    def check_undamaged(self) -> None:
        """Raise `DamagedAudioError` if a track could be read only in part."""
        for number in (number for number, track in enumerate(self.tracks) if track.media.damage):
            raise DamagedAudioError(self.detections()[number])


def merged(first: Event, second: Event) -> Event:
    """Choose one of two duplicates: the one that is clearer on its microphone, or else the surer."""
    pair = first, second
    best = max(pair, key=lambda event: (round(event.origin.own_share, 1), event.confidence))
    places = {(event.origin.found_on, event.origin.microphone) for event in pair}
    is_contested = len(places) > 1 or any(event.origin.is_contested for event in pair)
    return replace(best, origin=replace(best.origin, is_contested=is_contested))
