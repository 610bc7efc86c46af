"""The figures of one recording."""

from bisect import bisect_left
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from fillerdet.audio.channels import mixdown
from fillerdet.audio.media import each_stream
from fillerdet.audio.voice_activity import STEP_SECONDS, speech_probability
from fillerdet.core.events import Detection, Event
from fillerdet.core.intervals import Interval, union
from fillerdet.core.labels import FILLERS
from fillerdet.core.masks import runs

# A shorter silence is part of speaking. A longer one than a break is no part of speech time.
PAUSE_SECONDS, BREAK_SECONDS = 0.5, 2.0
WORST_SECONDS, WORST_COUNT, WORST_LEAST_FILLERS = 20, 3, 2
LOUDEST_GAIN = 100


@dataclass(frozen=True)
class Cluster(Interval):
    fillers: int


@dataclass(frozen=True)
class Fluency:
    """`voiced` are the stretches of speech between pauses."""

    detection: Detection
    voiced: Sequence[Interval]

    @property
    def fillers(self) -> list[Event]:
        return [event for event in self.detection.events if event.label in FILLERS]

    @property
    def talking(self) -> list[Interval]:
        return union(self.voiced, BREAK_SECONDS)

    @property
    def speech_seconds(self) -> float:
        return sum(end - start for start, end in self.talking)

    @property
    def per_minute(self) -> float:
        return 60 * len(self.fillers) / self.speech_seconds if self.voiced else 0.0

    @property
    def pauses(self) -> list[Interval]:
        return [Interval(end, start) for (_, end), (start, _) in pairwise(self.voiced)]

    @property
    def longest_fluent_run(self) -> Interval | None:
        """Speech with no filler and no break."""
        fillers = self.fillers
        starts = [event.start for event in fillers]
        found = []
        for start, end in self.talking:
            for event in fillers[bisect_left(starts, start) : bisect_left(starts, end)]:
                found.append(Interval(start, event.start))
                start = max(start, event.end)
            found.append(Interval(start, end))
        return max(found, key=lambda run: run.duration, default=None)

    @property
    def worst_stretches(self) -> list[Cluster]:
        fillers = self.fillers
        starts = [event.start for event in fillers]
        stops = [bisect_left(starts, start + WORST_SECONDS) for start in starts]
        clusters = [Cluster(starts[first], fillers[stop - 1].end, stop - first) for first, stop in enumerate(stops)]
        worst: list[Cluster] = []
        for cluster in sorted(clusters, key=lambda each: (-each.fillers, each.end - each.start)):
            apart = all(cluster.end <= other.start or other.end <= cluster.start for other in worst)
            if apart and cluster.fillers >= WORST_LEAST_FILLERS and len(worst) < WORST_COUNT:
                worst.append(cluster)
        return worst


def peak_normalised(samples: np.ndarray) -> np.ndarray:
    """The VAD misses very quiet speech."""
    centred = samples - samples.mean()
    return centred / max(2 * float(np.abs(centred).max()), 1 / LOUDEST_GAIN)


def fluency_of(detection: Detection) -> Fluency:
    voiced = [Interval(event.start, event.end) for event in detection.events if event.label in FILLERS]
    with closing(each_stream(detection.path or "", None)) as streams:
        for media in streams:
            probability = speech_probability(peak_normalised(mixdown(block)) for block in media.blocks())
            voiced += [
                Interval(first * STEP_SECONDS, stop * STEP_SECONDS)
                for first, stop in runs(probability > 0.5)
                if stop - first > 2
            ]
    return Fluency(detection, union(voiced, PAUSE_SECONDS))
