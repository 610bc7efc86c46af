"""From a file or an array to a Detection."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits

from fillerdet.audio.array import SampleArray
from fillerdet.audio.channels import listed_once, originals
from fillerdet.audio.media import MediaFile, each_stream
from fillerdet.core.clock import FRAME_SAMPLES, SAMPLE_RATE
from fillerdet.core.errors import DamagedAudioError, FillerdetError
from fillerdet.core.events import Detection, Event
from fillerdet.core.labels import chosen_labels
from fillerdet.core.parallel import core_count, threaded_map
from fillerdet.crnn.model import Model, ModelSettings, load_model
from fillerdet.crnn.spans import EventFinder, SpanRule
from fillerdet.crnn.windows import Window, split_windows

if TYPE_CHECKING:
    from fillerdet.candidates.method import Candidates

# One decoder cannot feed more, and each costs memory.
MAX_THREADS = 6

Progress = Callable[[float, float], None]
Name = str | os.PathLike[str] | None
Finder = Callable[[Iterable[np.ndarray]], list[Event]]


def detect(
    audio: str | os.PathLike[str] | ArrayLike,
    sample_rate: float | None = None,
    *,
    labels: str | Iterable[str] | None = None,
    threshold: float | None = None,
    model: Model | str | os.PathLike[str] | None = None,
    method: "str | Candidates | None" = None,
    transcript: Name = None,
    recogniser: Name = None,
    listener: Name = None,
    stream: int | None = None,
    threads: int | None = None,
    on_progress: Progress | None = None,
) -> Detection:
    """Find fillers in an audio or video file, or in an array of samples at `sample_rate`.

    labels: which to list, such as "um", ["uh", "nonverbal"] or "all". By default uh and um.
    threshold: the least confidence to list. By default the model's own.
    model: a folder that `fillerdet train` wrote, or a `Model`. By default the bundled one.
    method: "crnn", the default, or "candidates", which the next three also choose.
    transcript: a file of word times, or a folder with one named like the recording.
    recogniser: a CTC or Whisper model's Hugging Face name or folder, to get the words from.
    listener: Whisper small's name or folder, or "none" to do without it.
    stream: which of a file's audio streams to read, counting from 1. By default all.
    threads: how many score the audio. By default one for each core.
    on_progress: called with the seconds read and the seconds expected, which may be 0.

    Raises FillerdetError for bad input, and DamagedAudioError for a file that reads only in part.
    """
    loaded = load_model(model)
    chosen = chosen_labels(labels, loaded.settings.labels)
    candidates = chosen_method(method, transcript, recogniser, listener)
    rules = settings_of(loaded, candidates).rules_for(chosen, threshold)
    threads = min(threads or core_count(), MAX_THREADS)
    path = os.fspath(audio) if isinstance(audio, str | os.PathLike) else None
    transcribed = candidates.transcript_of(path) if candidates else None
    find: Finder = partial(crnn_events, loaded, rules, threads)
    if candidates:
        find = candidates.finder(loaded, rules, threads, transcribed)
    run = partial(detect_in, find, chosen, on_progress)
    if isinstance(audio, str | os.PathLike):
        with closing(each_stream(os.fspath(audio), stream)) as streams:
            detection = merged([run(media) for media in streams], path)
    else:
        detection = run(SampleArray(audio, sample_rate))
    if detection.damage:
        raise DamagedAudioError(detection)
    if transcribed:
        transcribed.check_fits(detection.duration)
    return detection


def merged(streams: Sequence[Detection], path: str | None) -> Detection:
    return replace(
        streams[0],
        path=path,
        duration=max(each.duration for each in streams),
        events=tuple(listed_once(event for each in streams for event in each.events)),
        damage=next((each.damage for each in streams if each.damage), None),
    )


def chosen_method(
    method: "str | Candidates | None", transcript: Name, recogniser: Name, listener: Name
) -> "Candidates | None":
    """None for the CRNN alone."""
    if method is not None and not isinstance(method, str):
        return method
    with_words = bool(transcript or recogniser or listener)
    if method not in (None, "crnn", "candidates"):
        raise FillerdetError(f"the method is crnn or candidates, not {method}")
    if method == "crnn" and with_words:
        raise FillerdetError("a transcript, recogniser or listener needs the candidates method")
    if method != "candidates" and not with_words:
        return None
    from fillerdet.candidates.method import Candidates

    return Candidates(transcript, recogniser, listener)


def settings_of(model: Model, candidates: "Candidates | None") -> ModelSettings:
    return candidates.settings_for(model) if candidates else model.settings


def detect_in(
    find: Finder, labels: Sequence[str], on_progress: Progress | None, source: MediaFile | SampleArray
) -> Detection:
    samples_read = 0

    def counted_blocks() -> Iterator[np.ndarray]:
        nonlocal samples_read
        for block in source.blocks():
            samples_read += block.shape[1]
            if on_progress:
                on_progress(samples_read / SAMPLE_RATE, source.expected_seconds)
            yield block

    with threadpool_limits(1, "blas"):  # Its threads would only fight ours.
        events = find(counted_blocks())
    duration = round(samples_read / SAMPLE_RATE, 3)
    listed = tuple(replace(event, end=min(event.end, duration)) for event in events if event.label in labels)
    return Detection(None, duration, listed, tuple(labels), source.damage, source.video)


def crnn_events(model: Model, rules: Mapping[str, SpanRule], threads: int, blocks: Iterable[np.ndarray]) -> list[Event]:
    finders: dict[int, EventFinder] = defaultdict(lambda: EventFinder(model.settings.labels, rules))
    events = []
    for scores in threaded_map(partial(score_channels, model), split_windows(blocks, model.settings.windows), threads):
        for channel, channel_scores in enumerate(scores):
            events += finders[channel].push(channel_scores)
    return listed_once(events + [event for finder in finders.values() for event in finder.finish()])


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
