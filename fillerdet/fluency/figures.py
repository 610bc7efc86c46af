"""Fluency figures for one speaker in one recording."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from fillerdet.conversation.conversation import Conversation
from fillerdet.conversation.speech import SpeakerKey, speakers_of_words, speech_by_speaker
from fillerdet.core.events import Event
from fillerdet.core.intervals import Interval, difference, overlapping, total_duration, union
from fillerdet.core.labels import FILLER_GROUP, group_of
from fillerdet.prosody.committee import Committee
from fillerdet.prosody.hesitation import Chunk, chunks_of, rated
from fillerdet.results.detection import Detection

# The shortest silence that is a pause, and the longest that still counts as speech time, in seconds.
PAUSE_SECONDS, BREAK_SECONDS = 0.5, 2.0
# Less speech than this from someone else is a backchannel, such as "yeah", and not a turn.
TURN_SECONDS = 0.5
WORST_SECONDS, WORST_COUNT, WORST_LEAST_FILLERS = 20, 3, 2


@dataclass(frozen=True)
class Cluster(Interval):
    fillers: int


@dataclass(frozen=True)
class Fluency:
    """One speaker's fluency in one recording.

    detection: only this speaker's events and words.
    voiced, others: the intervals in which this speaker, and anyone else, speaks.
    chunks: this speaker's speech between pauses, with hesitation ratings.
    """

    detection: Detection
    speaker: str | None
    voiced: Sequence[Interval]
    others: Sequence[Interval] = ()
    chunks: Sequence[Chunk] = ()

    @cached_property
    def hesitation(self) -> float | None:
        """The mean hesitation rating of the chunks, weighted by their duration."""
        weighted = sum((chunk.hesitation or 0) * chunk.duration for chunk in self.chunks)
        return weighted / total_duration(self.chunks) if self.chunks else None

    @cached_property
    def fillers(self) -> list[Event]:
        return [event for event in self.detection.events if group_of(event.label) == FILLER_GROUP]

    @cached_property
    def talking(self) -> list[Interval]:
        return union([*self.voiced, *(pause for pause in self.pauses if pause.duration <= BREAK_SECONDS)])

    @cached_property
    def speech_seconds(self) -> float:
        return total_duration(self.talking)

    @cached_property
    def per_minute(self) -> float | None:
        """Fillers per minute of speech, or None if there is no speech."""
        return 60 * len(self.fillers) / self.speech_seconds if self.voiced else None

    @cached_property
    def pauses(self) -> list[Interval]:
        """The speaker's silences, except those in which someone else has the turn."""
        between = [Interval(end, start) for (_, end), (start, _) in pairwise(self.voiced)]
        return [
            gap
            for gap, near in zip(between, overlapping(between, self.others), strict=True)
            if sum(gap.overlap(self.others[index]) for index in near) < TURN_SECONDS
        ]

    @cached_property
    def longest_fluent_run(self) -> Interval | None:
        """The longest interval of speech with no filler and no break."""
        return max(difference(self.talking, self.fillers), key=lambda run: run.duration, default=None)

    @cached_property
    def worst_stretches(self) -> list[Cluster]:
        fillers = self.fillers
        starts = [event.start for event in fillers]
        stops = [bisect_left(starts, start + WORST_SECONDS) for start in starts]
        clusters = [Cluster(starts[first], fillers[stop - 1].end, stop - first) for first, stop in enumerate(stops)]
        worst: list[Cluster] = []
        for cluster in sorted(clusters, key=lambda cluster: (-cluster.fillers, cluster.end - cluster.start)):
            apart = all(cluster.end <= other.start or other.end <= cluster.start for other in worst)
            if apart and cluster.fillers >= WORST_LEAST_FILLERS and len(worst) < WORST_COUNT:
                worst.append(cluster)
        return worst


def fluencies(conversation: Conversation, committee: Committee, with_causes: bool = False) -> list[Fluency]:
    """Return a `Fluency` for each track and speaker. Events outside any turn go to an extra one with no name."""
    speech, found = speech_by_speaker(conversation), []
    chunks = list(rated(chunks_of(conversation, speech=speech), committee, with_causes))
    for track, detection in enumerate(conversation.detections()):
        names, words = [key.name for key in speech if key.track == track], detection.words
        said_by = speakers_of_words(conversation, track, words or ())
        for name in dict.fromkeys([*names, *(event.speaker for event in detection.events)]):
            events = tuple(event for event in detection.events if event.speaker == name)
            own_words = words and tuple(word for word, speaker in zip(words, said_by, strict=True) if speaker == name)
            voiced = union(
                [
                    *speech.get(SpeakerKey(track, name), ()),
                    *(event for event in events if group_of(event.label) == FILLER_GROUP),
                ],
                PAUSE_SECONDS,
            )
            others = union(
                interval for key, intervals in speech.items() if key != (track, name) for interval in intervals
            )
            own = [chunk for chunk in chunks if (chunk.file, chunk.speaker) == (detection.path or "", name)]
            found.append(Fluency(replace(detection, events=events, words=own_words), name, voiced, others, own))
    return found
