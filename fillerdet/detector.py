"""From a file or an array to a Detection."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits

from fillerdet.audio import MediaFile, SampleArray, each_stream
from fillerdet.channels import listed_once, originals
from fillerdet.clock import FRAME_SAMPLES, SAMPLE_RATE
from fillerdet.detection import Detection
from fillerdet.errors import DamagedAudioError
from fillerdet.labels import chosen_labels
from fillerdet.model import Model, load_model
from fillerdet.parallel import core_count, threaded_map
from fillerdet.spans import EventFinder, SpanRule
from fillerdet.windows import Window, split_windows

# One decoder cannot feed more, and each costs memory.
MAX_THREADS = 6

Progress = Callable[[float, float], None]


def detect(
    audio: str | os.PathLike[str] | ArrayLike,
    sample_rate: float | None = None,
    *,
    labels: str | Iterable[str] | None = None,
    threshold: float | None = None,
    model: Model | str | os.PathLike[str] | None = None,
    stream: int | None = None,
    threads: int | None = None,
    on_progress: Progress | None = None,
) -> Detection:
    """Find fillers in an audio or video file, or in an array of samples at `sample_rate`.

    labels: which to list, such as "um", ["uh", "nonverbal"] or "all". By default uh and um.
    threshold: the least confidence to list. By default the model's own.
    model: a folder that `fillerdet train` wrote, or a `Model`. By default the bundled one.
    stream: which of a file's audio streams to read, counting from 1. By default all.
    threads: how many score the audio. By default one for each core.
    on_progress: called with the seconds read and the seconds expected, which may be 0.

    Raises FillerdetError for bad input, and DamagedAudioError for a file that reads only in part.
    """
    loaded = load_model(model)
    chosen = chosen_labels(labels, loaded.settings.labels)
    rules = loaded.settings.rules_for(chosen, threshold)
    run = partial(detect_in, loaded, chosen, rules, min(threads or core_count(), MAX_THREADS), on_progress)
    if not isinstance(audio, str | os.PathLike):
        return run(SampleArray(audio, sample_rate))
    with closing(each_stream(os.fspath(audio), stream)) as streams:
        found = [run(media) for media in streams]
    detection = replace(
        found[0],
        path=os.fspath(audio),
        duration=max(each.duration for each in found),
        events=tuple(listed_once(event for each in found for event in each.events)),
        damage=next((each.damage for each in found if each.damage), None),
    )
    if detection.damage:
        raise DamagedAudioError(detection)
    return detection


def detect_in(
    model: Model,
    labels: Sequence[str],
    rules: Mapping[str, SpanRule],
    threads: int,
    on_progress: Progress | None,
    source: MediaFile | SampleArray,
) -> Detection:
    samples_read = 0

    def counted_blocks() -> Iterator[np.ndarray]:
        nonlocal samples_read
        for block in source.blocks():
            samples_read += block.shape[1]
            if on_progress:
                on_progress(samples_read / SAMPLE_RATE, source.expected_seconds)
            yield block

    finders = [EventFinder(model.settings.labels, rules) for _ in range(source.channels)]
    windows = split_windows(counted_blocks(), model.settings.windows)
    events = []
    with threadpool_limits(1, "blas"):  # Its threads would only fight ours.
        for scores in threaded_map(partial(score_channels, model), windows, threads):
            for finder, channel_scores in zip(finders, scores, strict=True):
                events += finder.push(channel_scores)

    duration = round(samples_read / SAMPLE_RATE, 3)
    events = listed_once(events + [event for finder in finders for event in finder.finish()])
    listed = tuple(replace(event, end=min(event.end, duration)) for event in events if event.label in labels)
    return Detection(None, duration, listed, tuple(labels), source.damage, source.video)


def score_channels(model: Model, window: Window) -> list[np.ndarray]:
    """The core's scores for each channel. Copies are scored once, and digital silence not at all."""
    sources = originals(window.samples)
    frames = -(-window.samples.shape[1] // FRAME_SAMPLES)
    scores = {
        channel: np.zeros((frames, len(model.settings.labels)), np.float32)
        if channel is None
        else model.score(window.samples[channel])
        for channel in set(sources)
    }
    return [scores[channel][window.core] for channel in sources]
