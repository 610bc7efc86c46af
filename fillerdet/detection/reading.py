"""Reading a recording in one pass, which finds its events and keeps what later steps need of its audio."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from fillerdet.audio.array import SampleArray
from fillerdet.audio.cache import AudioCache
from fillerdet.audio.levels import LevelMeter, stacked
from fillerdet.audio.media import MediaFile
from fillerdet.core.clock import SAMPLE_RATE
from fillerdet.core.events import Event, Origin
from fillerdet.core.media import MediaInfo
from fillerdet.methods.base import Findings, Search

Find = Callable[[Iterable[np.ndarray]], Findings]
# Called with the seconds read and the seconds expected, which may be 0.
OnSeconds = Callable[[float, float], None]


class Keep(IntEnum):
    """What to keep of a recording after reading it. Each value includes those before it."""

    EVENTS = 0
    LEVELS = 1
    AUDIO = 2


class Reading(NamedTuple):
    """The result of one pass over a stream or a file. `levels` are in dB, as (channels, hops)."""

    media: MediaInfo
    found: Findings
    levels: np.ndarray | None


def read_streams(
    streams: Iterable[MediaFile | SampleArray],
    find: Find,
    keep: Keep,
    cache: AudioCache | None,
    on_progress: OnSeconds | None,
) -> Reading:
    """Run `find` on each audio stream of a recording in turn, and join the results. `cache` receives the samples."""
    readings: list[Reading] = []
    with threadpool_limits(1, "blas"):  # BLAS threads would only compete with ours.
        for stream in streams:
            first_channel = sum(sum(reading.media.channels) for reading in readings)
            readings.append(read_stream(stream, first_channel, find, keep, cache, on_progress))
    parts, findings = [reading.media for reading in readings], [reading.found for reading in readings]
    media = replace(
        parts[0],
        duration=max(part.duration for part in parts),
        damage=next((part.damage for part in parts if part.damage), None),
        channels=tuple(count for part in parts for count in part.channels),
    )
    words = findings[0].words
    if words is not None and len(findings) > 1:
        words = sorted(
            dict.fromkeys(word for found in findings for word in found.words or ()), key=lambda word: word.start
        )
    scores = max(filter(None, (found.scores for found in findings)), key=lambda own: own.values.sum(), default=None)
    levels = [reading.levels for reading in readings if reading.levels is not None]
    events = [event for found in findings for event in found.events]
    speech_seconds = max(found.speech_seconds for found in findings)
    return Reading(media, Findings(events, words, scores, speech_seconds), stacked(levels) if levels else None)


def read_stream(
    stream: MediaFile | SampleArray,
    first_channel: int,
    find: Find,
    keep: Keep,
    cache: AudioCache | None,
    on_progress: OnSeconds | None,
) -> Reading:
    samples_read = 0

    def counted_blocks() -> Iterator[np.ndarray]:
        nonlocal samples_read
        for block in stream.blocks():
            samples_read += block.shape[1]
            if on_progress:
                on_progress(samples_read / SAMPLE_RATE, stream.expected_seconds)
            yield block

    def placed(event: Event) -> Event:
        channel = None if event.origin.channel is None else first_channel + event.origin.channel
        return replace(event, end=min(event.end, duration), origin=Origin(channel))

    # With several channels, the levels are always needed to tell their speakers apart.
    meter = LevelMeter() if keep >= Keep.LEVELS or stream.total_channels > 1 else None
    blocks = meter.measured(counted_blocks()) if meter else counted_blocks()
    found = find(cache.stored(blocks, stream.channels) if cache else blocks)
    duration = round(samples_read / SAMPLE_RATE, 3)
    found = replace(found, events=[*map(placed, found.events)])
    return Reading(stream.info(duration), found, meter.levels() if meter else None)


def find_nothing(blocks: Iterable[np.ndarray], search: Search) -> Findings:
    """Read the audio without running a model, for when the events are given."""
    deque(blocks, maxlen=0)
    return Findings([], list(search.transcript.words) if search.transcript else search.recognised)
