"""From a file or an array to a Detection."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits

from fillerdet.audio import MediaFile, SampleArray
from fillerdet.channels import listed_once, originals
from fillerdet.clock import FRAME_SAMPLES, SAMPLE_RATE
from fillerdet.detection import Detection
from fillerdet.errors import DamagedAudioError, FillerdetError
from fillerdet.labels import chosen_labels, group_of
from fillerdet.model import Model, load_model
from fillerdet.parallel import core_count, threaded_map
from fillerdet.spans import EventFinder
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
    stream: which of a file's audio streams to read, counting from 1.
    threads: how many score the audio. By default one for each core.
    on_progress: called with the seconds read and the seconds expected, which may be 0.

    Raises FillerdetError for bad input, and DamagedAudioError for a file that reads only in part.
    """
    if threshold is not None and not 0 <= threshold <= 1:
        raise FillerdetError(f"the threshold must be between 0 and 1, not {threshold}")
    loaded = load_model(model)
    threads = min(threads or core_count(), MAX_THREADS)
    run = partial(detect_in, loaded, chosen_labels(labels, loaded.settings.labels), threshold, threads, on_progress)
    if not isinstance(audio, str | os.PathLike):
        return run(SampleArray(audio, sample_rate))
    with MediaFile(os.fspath(audio), stream) as media:
        detection = replace(run(media), path=media.name)
    if detection.damage:
        raise DamagedAudioError(detection)
    return detection


def detect_in(
    model: Model,
    labels: Sequence[str],
    threshold: float | None,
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

    rules = {group: model.settings.rules[group] for group in map(group_of, labels)}
    if threshold is not None:
        rules = {group: replace(rule, threshold=threshold) for group, rule in rules.items()}
    finders = [EventFinder(model.settings.labels, rules) for _ in range(source.channels)]
    windows = split_windows(counted_blocks(), model.settings.windows)
    with threadpool_limits(1, "blas"):  # Its threads would only fight ours.
        for scores in threaded_map(partial(score_channels, model), windows, threads):
            for finder, channel_scores in zip(finders, scores, strict=True):
                finder.push(channel_scores)

    duration = round(samples_read / SAMPLE_RATE, 3)
    events = listed_once(event for finder in finders for event in finder.finish())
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
