"""What the candidate path's classifiers train on: stretches of the corpus, some of them roughened."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile
from numpy.random import Generator

from experiments.tables import read_words
from fillerdet.candidates.encoder import load_encoder
from fillerdet.candidates.evidence import CORE_FRAMES
from fillerdet.candidates.experts import centred, read_projection
from fillerdet.candidates.method import LISTENER
from fillerdet.candidates.sound import levelled, sound_tracks
from fillerdet.candidates.words import sorted_out
from fillerdet.clock import FRAME_SAMPLES, FRAME_SECONDS
from fillerdet.corpus import Recording, read_corpus
from fillerdet.labels import LABELS, Span
from fillerdet.training.material import scene_of
from fillerdet.training.plan import Plan
from fillerdet.training.scene import Scene, log_uniform, resampled
from fillerdet.training.targets import frame_targets

# How many roughened stretches each source gives.
ROUGHENED = {"interview": 110, "phone": 40, "read": 20, "sneeze": 4}
SHORTEST_FRAMES = 300


@dataclass(frozen=True)
class Stretch:
    """`source` sets how often it is drawn. Read speech has no `words`."""

    source: str
    sound: np.ndarray
    heard: np.ndarray
    targets: np.ndarray
    words: Sequence[Span]


def moved(spans: Sequence[Span], first: int, frames: int, speed: float) -> list[Span]:
    offset, seconds = first * FRAME_SECONDS, frames * FRAME_SECONDS
    shifted = (Span((start - offset) / speed, (end - offset) / speed, label) for start, end, label in spans)
    return [each._replace(start=max(0, each.start)) for each in shifted if each.end > 0 and each.start < seconds]


def as_recorded(recording: Recording, words: Sequence[Span], teacher: Path) -> Iterator[Stretch]:
    samples, heard = soundfile.read(recording.path, dtype="float32")[0], np.load(teacher / f"{recording.path.stem}.npy")
    for first in range(0, len(heard) - SHORTEST_FRAMES, CORE_FRAMES):
        rows = heard[first : first + CORE_FRAMES]
        sound = sound_tracks(levelled(samples[first * FRAME_SAMPLES :][: len(rows) * FRAME_SAMPLES]))
        spans, said = (moved(each, first, len(rows), 1) for each in (recording.spans, words))
        targets = frame_targets(spans, len(rows), LABELS, ())
        yield Stretch(recording.source, sound, centred(rows.astype("f")).astype("e"), targets, said)


def roughened(random: Generator, recording: Recording, words: Sequence[Span], scene: Scene, teacher: Path) -> Stretch:
    speed, available = log_uniform(random, 0.82, 1.22), soundfile.info(recording.path).frames // FRAME_SAMPLES
    first = int(random.integers(max(1, available - int(CORE_FRAMES * speed))))
    samples, _ = soundfile.read(recording.path, 2 * CORE_FRAMES * FRAME_SAMPLES, first * FRAME_SAMPLES, dtype="float32")
    samples = levelled(scene.around(random, resampled(samples, speed, CORE_FRAMES * FRAME_SAMPLES)))
    heard = centred(load_encoder(LISTENER).projected(samples, slice(0, CORE_FRAMES), read_projection(teacher)))
    spans, said = (moved(each, first, CORE_FRAMES, speed) for each in (recording.spans, words))
    return Stretch("roughened", sound_tracks(samples), heard, frame_targets(spans, CORE_FRAMES, LABELS, ()), said)


def stretches(source: Path, prepared: Path, teacher: Path, scratch: Path) -> Iterator[Stretch]:
    corpus, random = read_corpus(prepared), np.random.default_rng(0)
    scene = scene_of(corpus, Plan(scratch, None, 0), lambda *_: None)
    words = read_words(source)
    for name, count in ROUGHENED.items():
        recordings = [each for each in corpus.in_split("train") if each.source == name]
        said = {each.path: sorted_out(words[each.path.stem])[0] for each in recordings}
        for recording in recordings if name != "sneeze" else ():
            yield from as_recorded(recording, said[recording.path], teacher)
        fillers = np.array([0.1 + sum(span.label in LABELS[:2] for span in each.spans) for each in recordings])
        for index in random.choice(len(recordings), count, p=fillers / fillers.sum()):
            yield roughened(random, recordings[index], said[recordings[index].path], scene, teacher)
