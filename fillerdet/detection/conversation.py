"""The tracks of one conversation: whose each sound is, with each listed once and a person's decisions applied."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fillerdet.audio.channels import mixdown, same_sound
from fillerdet.audio.finding import distinct_names
from fillerdet.audio.levels import stacked
from fillerdet.audio.microphones import Microphones
from fillerdet.candidates.words import split_words_and_fillers, with_neighbours
from fillerdet.core.events import ACCEPTED, PENDING, REJECTED, Detection, ReviewItem
from fillerdet.core.intervals import overlapping
from fillerdet.core.labels import Span, group_of
from fillerdet.detection.tracks import Sighting, Track
from fillerdet.formats.speakers import Turns

# Shares of an event in which a microphone has sound of its own.
BLEED_SHARE, CLEARLY_MORE = 0.5, 0.2


@dataclass(frozen=True)
class Sound:
    """One event of the conversation, on the track of the microphone that it is from.

    It is `contested` where it may be from another after all, which matters only if two speak at once.
    """

    item: ReviewItem
    track: int
    seen_on: int
    microphone: int | None
    own_share: float = 1
    contested: bool = False

    @property
    def rank(self) -> tuple[bool, float, float]:
        return self.item.status == ACCEPTED, round(self.own_share, 1), self.item.confidence


class Conversation:
    """One recording, or several that start together. `sounds` include the rejected ones."""

    def __init__(self, tracks: Sequence[Track]) -> None:
        self.tracks = tracks
        self.duration = max(track.detection.duration for track in tracks)
        self.track_of = [number for number, track in enumerate(tracks) for _ in range(sum(track.detection.channels))]
        levels = [track.levels for track in tracks if track.levels is not None]
        self.levels = stacked(levels) if levels else np.zeros((0, 0))
        self.microphones = Microphones(self.levels) if len(self.levels) > 1 else None
        self.groups = self.microphones.groups if self.microphones else []
        self.speakers = [self.speaker_at(group[0]) for group in self.groups]
        self.settle()

    def close(self) -> None:
        for track in self.tracks:
            track.close()

    def samples(self, start: float, end: float) -> np.ndarray:
        """Of every channel of every track, where their sound was kept."""
        return np.concatenate([track.cache.read(start, end) for track in self.tracks if track.cache])

    def mixed(self, samples: np.ndarray) -> np.ndarray:
        """One signal of `samples`, with each microphone as loud as the others."""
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
        streams = self.tracks[track].detection.channels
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

    def settle(self) -> None:
        """Call it again when a track's sightings have changed."""
        sounds: list[Sound] = []
        bleed: list[Sound] = []
        for number, track in enumerate(self.tracks):
            for sighting in track.sightings:
                sound, is_bleed = self.placed(sighting, number)
                # The speaker's own track decides about what another only overheard.
                (bleed if is_bleed and sound.item.status == PENDING else sounds).append(sound)
        decided = sorted((sound for sound in sounds if sound.item.status != PENDING), key=lambda sound: sound.item)
        pending = [sound for sound in sounds if sound.item.status == PENDING]
        near = overlapping((sound.item for sound in pending), [sound.item for sound in decided])
        undecided = [
            sound
            for sound, indices in zip(pending, near, strict=True)
            if not any(self.overrules(decided[index], sound) for index in indices)
        ]
        rejected = [sound for sound in decided if sound.item.status == REJECTED]
        standing = self.listed_once([sound for sound in decided if sound.item.status == ACCEPTED] + undecided)
        self.sounds = self.with_speakers(sorted(standing + rejected, key=lambda sound: sound.item))
        claimed = overlapping((sound.item for sound in bleed), [sound.item for sound in self.sounds])
        self.overheard = [sound for sound, indices in zip(bleed, claimed, strict=True) if not indices]

    def placed(self, sighting: Sighting, track: int) -> tuple[Sound, bool]:
        """On its microphone, and whether it was seen only as that one's bleed."""
        item, channels = sighting.item, self.channels_of(track)
        if not self.microphones or not self.groups:
            return Sound(item, track, track, None), False
        seen_on = channels if sighting.channel is None else [channels[sighting.channel]]
        shares = self.microphones.own_shares(item) if len(self.groups) > 1 else np.ones(1)
        own = [number for number, group in enumerate(self.groups) if set(group) & set(seen_on)]
        best, strongest = max(own, key=shares.__getitem__, default=None), int(shares.argmax())
        share = 0 if best is None else shares[best]
        is_bleed = (
            len(self.groups) > 1
            and share < BLEED_SHARE <= shares[strongest]
            and shares[strongest] > share + CLEARLY_MORE
        )
        microphone = strongest if is_bleed else best
        if microphone is None:
            return Sound(item, track, track, None, 0), False
        rivals = [other for other in own if other != microphone and shares[other] > shares[microphone] - CLEARLY_MORE]
        owner = track if item.status != PENDING else self.track_of[self.groups[microphone][0]]
        # A word over another's filler can pass for a filler itself.
        is_contested = bool(rivals or is_bleed or shares[strongest] > shares[microphone])
        return Sound(item, owner, track, microphone, float(shares[microphone]), is_contested), bool(is_bleed)

    def may_be_one(self, sound: Sound, other: Sound) -> bool:
        if not self.microphones or None in (sound.microphone, other.microphone):
            return True
        return sound.microphone == other.microphone or self.microphones.hear_each_other(
            sound.microphone, other.microphone
        )

    def overrules(self, decided: Sound, pending: Sound) -> bool:
        """A person may have given the event another label."""
        same_kind = group_of(decided.item.label) == group_of(pending.item.label)
        return self.may_be_one(decided, pending) and (same_kind or same_sound(*sorted([decided.item, pending.item])))

    def listed_once(self, sounds: Sequence[Sound]) -> list[Sound]:
        kept: dict[str, list[Sound]] = defaultdict(list)
        for sound in sorted(sounds, key=lambda sound: sound.item):
            group = kept[group_of(sound.item.label)]
            if group and same_sound(group[-1].item, sound.item) and self.may_be_one(group[-1], sound):
                places = {(rival.seen_on, rival.microphone) for rival in (group[-1], sound)}
                contested = group[-1].contested or sound.contested or len(places) > 1
                group[-1] = replace(max(group[-1], sound, key=lambda rival: rival.rank), contested=contested)
            else:
                group.append(sound)
        return [sound for group in kept.values() for sound in group]

    def with_speakers(self, sounds: Sequence[Sound]) -> list[Sound]:
        """And with their neighbouring words."""
        named = list(sounds)
        for number, track in enumerate(self.tracks):
            places = [index for index, sound in enumerate(sounds) if sound.track == number]
            items, track_name = [sounds[index].item for index in places], self.track_name(number)
            if track.detection.words is not None:
                items = with_neighbours(items, split_words_and_fillers(track.detection.words)[0])
            by_turn = turns.speakers_of(items) if (turns := self.turns_of(number)) else None
            for nth, (index, item) in enumerate(zip(places, items, strict=True)):
                microphone = sounds[index].microphone
                by_microphone = track_name if microphone is None else self.speakers[microphone]
                speaker = by_turn[nth] if by_turn else by_microphone or item.speaker
                named[index] = replace(sounds[index], item=replace(item, speaker=speaker))
        return named

    def turns_of(self, track: int) -> Turns | None:
        """Those that were given, or else a transcript's, where there are no microphones to go by."""
        given, words = self.tracks[track].turns, self.tracks[track].detection.words or ()
        if given or len(self.groups) > 1:
            return given
        spoken = [Span(word.start, word.end, word.speaker) for word in words if word.speaker]
        return Turns(spoken) if spoken else None

    def speakers_of(self, track: int) -> tuple[str, ...]:
        if turns := self.turns_of(track):
            return turns.speakers
        names = [self.speakers[microphone] for microphone in self.microphones_of(track)] or [self.track_name(track)]
        names += [sound.item.speaker for sound in self.sounds if sound.track == track]
        return tuple(dict.fromkeys(filter(None, names)))

    def detections(self) -> list[Detection]:
        """For each track, all that is not rejected."""
        found = []
        for number, track in enumerate(self.tracks):
            items = [sound.item for sound in self.sounds if sound.track == number and sound.item.status != REJECTED]
            labels = tuple(dict.fromkeys([*track.detection.labels, *(item.label for item in items)]))
            events = tuple(item.event for item in items)
            found.append(replace(track.detection, events=events, labels=labels, speakers=self.speakers_of(number)))
        return found
