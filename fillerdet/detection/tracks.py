"""One pass over a recording: its facts, its events, and whatever of its sound a later step needs."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from fillerdet.audio.array import SampleArray
from fillerdet.audio.cache import AudioCache
from fillerdet.audio.levels import LevelMeter, stacked
from fillerdet.audio.media import MediaFile
from fillerdet.core.clock import SAMPLE_RATE
from fillerdet.core.events import Detection, Findings, ReviewItem
from fillerdet.formats.review import Review
from fillerdet.formats.speakers import Turns

Find = Callable[[Iterable[np.ndarray]], Findings]
# The seconds read and the seconds expected, which may be 0.
OnSeconds = Callable[[float, float], None]


class Keep(IntEnum):
    """Each includes those before it."""

    EVENTS = 0
    LEVELS = 1
    SOUND = 2


class Sighting(NamedTuple):
    """`channel` counts through all of a recording's streams. It is None where the event may be on any."""

    item: ReviewItem
    channel: int | None = None


@dataclass
class Track:
    """`detection` has all but the events, which `Conversation` settles from the sightings of every track."""

    detection: Detection
    sightings: list[Sighting]
    levels: np.ndarray | None = None
    cache: AudioCache | None = None
    turns: Turns | None = None
    review: Review | None = None

    @property
    def path(self) -> str:
        return self.detection.path or "the audio"

    def close(self) -> None:
        if self.cache:
            self.cache.close()


def listen(streams: Iterable[MediaFile | SampleArray], find: Find, keep: Keep, on_progress: OnSeconds | None) -> Track:
    cache = AudioCache() if keep >= Keep.SOUND else None
    tracks: list[Track] = []
    with threadpool_limits(1, "blas"):  # Its threads would only fight ours.
        for stream in streams:
            first_channel = sum(sum(track.detection.channels) for track in tracks)
            tracks.append(listen_to_stream(stream, first_channel, find, keep, cache, on_progress))
    parts = [track.detection for track in tracks]
    scored = [part.scores for part in parts if part.scores]
    words = [word for part in parts for word in part.words or ()]
    detection = replace(
        parts[0],
        duration=max(part.duration for part in parts),
        damage=next((part.damage for part in parts if part.damage), None),
        channels=tuple(count for part in parts for count in part.channels),
        words=None
        if parts[0].words is None
        else tuple(sorted(dict.fromkeys(words), key=lambda word: word.start) if parts[1:] else words),
        scores=max(scored, key=lambda scores: scores.values.sum(), default=None),
    )
    levels = [track.levels for track in tracks if track.levels is not None]
    sightings = [sighting for track in tracks for sighting in track.sightings]
    return Track(detection, sightings, stacked(levels) if levels else None, cache)


def listen_to_stream(
    stream: MediaFile | SampleArray,
    first_channel: int,
    find: Find,
    keep: Keep,
    cache: AudioCache | None,
    on_progress: OnSeconds | None,
) -> Track:
    samples_read = 0

    def counted_blocks() -> Iterator[np.ndarray]:
        nonlocal samples_read
        for block in stream.blocks():
            samples_read += block.shape[1]
            if on_progress:
                on_progress(samples_read / SAMPLE_RATE, stream.expected_seconds)
            yield block

    # Levels tell the speakers of several channels apart.
    meter = LevelMeter() if keep >= Keep.LEVELS or stream.total_channels > 1 else None
    blocks = meter.measured(counted_blocks()) if meter else counted_blocks()
    found = find(cache.stored(blocks, stream.channels) if cache else blocks)
    duration = round(samples_read / SAMPLE_RATE, 3)
    sightings = [
        Sighting(
            ReviewItem.of(replace(event, end=min(event.end, duration))),
            None if channel is None else first_channel + channel,
        )
        for event, channel in found.events
    ]
    words = None if found.words is None else tuple(found.words)
    return Track(
        Detection(**stream.info(duration).facts, words=words, scores=found.scores),
        sightings,
        meter.levels() if meter else None,
    )
