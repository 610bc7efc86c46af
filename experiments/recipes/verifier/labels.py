"""The verifier's training labels: the corpus's, the Whisper classifier's, and Parakeet's on the doubtful places.

All of them are model-labelled.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy import signal

from experiments.recipes.fillers.encode import HEARD
from experiments.recipes.fillers.work import ORIGINALS, UNLABELLED, Item, Work
from experiments.recipes.verifier.transcribe import ENGLISH, Opinion, read_opinions
from experiments.tables import read_words
from fillerdet.core.clock import FRAME_SAMPLES, FRAME_SECONDS, SAMPLE_RATE
from fillerdet.core.intervals import Interval, difference, union
from fillerdet.core.labels import FILLER_GROUP, FILLERS, LABELS, LOOKALIKE, UNSURE, Span
from fillerdet.core.masks import intervals_of
from fillerdet.core.words import Word
from fillerdet.language.vocabulary import spelling
from fillerdet.methods.candidates.classifiers import WHISPER
from fillerdet.methods.crnn.fusion import CRNN
from fillerdet.methods.crnn.spans import SpanRule, find_events
from fillerdet.training.fillers.augmentation.background import log_uniform, resampled

LABELLED, TEACHER = "labelled", "teacher"
# The Whisper classifier's mean scores from which an event is a label, and from which it is at least in doubt.
SURE, DOUBTFUL = 0.7, 0.2
EDGE_SECONDS, LOOKALIKE_SCORE, TEACHER_FEATURES = 0.04, 0.03, 128
# Parakeet's times come in steps of 80 ms.
SLACK_SECONDS = 0.12
# Cutting one of these by mistake loses a word.
SHORT_WORDS = {"a", "i", "oh", "o", "an", "am", "im", "of", "or", "are", "on", "up", "huh"}
# These may be fillers or not, so they settle nothing.
VAGUE_WORDS = {"ah", "eh", "er", "em", "mm", "hm", "hmm", "m", ""}


def teacher_spans(scores: np.ndarray) -> Iterator[Span]:
    for event in find_events(scores, LABELS, {FILLER_GROUP: SpanRule(DOUBTFUL, edge=0.4, min_seconds=0.06)}):
        yield Span(event.start, event.end, event.label if event.confidence >= SURE else UNSURE)


def settled(spans: list[Span], opinion: Opinion) -> list[Span]:
    """Return `spans` after Parakeet's opinion of one place: a filler where it wrote one, and none under a word."""
    place, words = opinion
    inside = [span for span in spans if span.overlap(place) > 0]
    others = [span for span in spans if span not in inside]
    reach = Interval(place.start - SLACK_SECONDS, max(place.start, place.end - SLACK_SECONDS / 2))
    heard = [spelling(word.text) for word in words if reach.holds(word.start)]
    sure = [span for span in inside if span.label in FILLERS]
    if "huh" not in heard and (written := [word for word in heard if word in FILLERS]):
        # Beside a word, the place may take in both, and the filler's edges are not known.
        label = written[0] if len(heard) == 1 and place.duration >= 0.1 else UNSURE
        return others + (inside if sure else [Span(place.start, place.end, label)])
    if heard and not VAGUE_WORDS & set(heard):
        return others + [replace(span, label=UNSURE) for span in sure]
    return spans


def lookalikes(work: Work, item: Item, spans: list[Span], words: list[Word]) -> list[Span]:
    """Return the places to visit more often: false proposals of the CRNN, short words, and coughs."""
    scores = work.read_array(CRNN, item.name).astype(np.float32)
    found = intervals_of(scores[:, :2].sum(axis=1) > LOOKALIKE_SCORE, FRAME_SECONDS)
    found += intervals_of(scores[:, 2] > 0.5, FRAME_SECONDS) if item.source == "sound" else []
    found += [word for word in words if spelling(word.text) in SHORT_WORDS][::2]
    near = [span.widened(0.15) for span in spans]
    return [Span(start, end, LOOKALIKE) for start, end in difference(union(found, 0.2), near)]


def muffled(work: Work, item: Item, random: np.random.Generator) -> Item:
    """Write a slower, low-passed copy of coughs. No throat clearing is at hand, and this comes closest."""
    samples, speed = work.read_audio(item.name), log_uniform(random, 0.6, 1)
    low_pass = signal.butter(2, log_uniform(random, 350, 1200), fs=SAMPLE_RATE, output="sos")
    length = int(len(samples) / speed) // FRAME_SAMPLES * FRAME_SAMPLES
    work.write_audio(name := f"muffled-{item.name}", signal.sosfilt(low_pass, resampled(samples, speed, length)))
    return replace(item, name=name, spans=[Span(start / speed, end / speed, label) for start, end, label in item.spans])


def labelled(work: Work, item: Item, words: list[Word]) -> Item:
    spans = item.spans
    if item.source in UNLABELLED:
        scores = work.read_array(WHISPER, item.name).astype(np.float32)
        spans = list(teacher_spans(scores))
        if item.source not in ENGLISH:
            work.write_array(TEACHER, f"{item.name}.scores", scores[:, :2].clip(min=1e-4))
        # A recording's mean is its voice and microphone, which the student should ignore.
        features = work.read_array(HEARD, item.name)[:, :TEACHER_FEATURES].astype(np.float32)
        work.write_array(TEACHER, item.name, features - features.mean(axis=0))
    for opinion in read_opinions(work, item.name) if item.source in ENGLISH else ():
        spans = settled(spans, opinion)
    edges = [replace(span.widened(EDGE_SECONDS), label=UNSURE) for span in spans if span not in item.spans]
    return replace(item, spans=sorted(spans + edges + lookalikes(work, item, spans, words)))


def label(work: Work) -> None:
    if work.has_items(LABELLED):
        return
    words, random = read_words(work.data / "corpus"), np.random.default_rng(0)
    items = [labelled(work, item, words[item.name]) for item in work.read_items(ORIGINALS) if item.split == "train"]
    work.write_items(LABELLED, items + [muffled(work, item, random) for item in items if "-cough" in item.name])
