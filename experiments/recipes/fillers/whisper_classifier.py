"""Train the Whisper classifier, which is also the CRNN's teacher, by self-training on the unlabelled voices.

Each round learns from the labels that the last one gave to clean audio, on changed copies too.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import torch
from numpy.random import Generator
from torch import nn

from experiments.recipes.fillers.classifier import CROP_FRAMES, Classifier, Example
from experiments.recipes.fillers.copies import ALONE, GRAFTED
from experiments.recipes.fillers.encode import SOUND, features_of
from experiments.recipes.fillers.work import COPIES, ORIGINALS, UNLABELLED, Item, Work, work_from_arguments
from fillerdet.core.labels import FILLER_GROUP, FILLERS, LABELS, MAYBE, NONVERBAL, UNSURE, Span
from fillerdet.methods.candidates.acoustic_features import BANDS
from fillerdet.methods.crnn.spans import SpanRule, find_events
from fillerdet.runtime.files import write_whole
from fillerdet.training.common.export import exported
from fillerdet.training.fillers.augmentation.background import log_uniform
from fillerdet.training.fillers.data.crops import sampling_chances
from fillerdet.training.fillers.targets import frame_targets

GRAPH_FILE = "whisper.onnx"
CHANNELS, DILATIONS, DROPOUT = 128, (1, 2, 4, 8, 2, 1), 0.15
ROUNDS_OF_STEPS = (900, 1500)
# Mean scores from which an event is a label, and from which it is at least in doubt.
SURE, DOUBTFUL = 0.75, 0.4
# On `dev`, the Whisper classifier was worse with synthesized sounds than without.
LEFT_OUT = ("vowel", GRAFTED, ALONE)


def scores_of(classifier: nn.Module, features: np.ndarray) -> np.ndarray:
    with torch.inference_mode():
        return classifier(torch.from_numpy(features[None]).float())[0].softmax(dim=-1)[:, 1:].numpy()


def model_labelled(item: Item, scores: np.ndarray) -> Item:
    rule, spans = SpanRule(threshold=DOUBTFUL, edge=0.4, min_seconds=0.06), []
    for event in find_events(scores, LABELS, {FILLER_GROUP: rule, NONVERBAL: rule}):
        is_filler = event.label in FILLERS
        spans.append(Span(max(0, event.start - 0.04), event.end + 0.04, UNSURE if is_filler else MAYBE + NONVERBAL))
        spans += [Span(event.start, event.end, event.label)] if event.confidence >= SURE else []
    return replace(item, spans=spans)


def targets_of(items: Sequence[Item], lengths: dict[str, int]) -> dict[str, np.ndarray]:
    """Return the frame targets of the originals among `items`, and of their copies, by name."""
    targets: dict[str, np.ndarray] = {}
    for item in items:
        own = frame_targets(item.spans, lengths[item.name], LABELS, ())
        if item.origin is None:
            targets[item.name] = own
        elif item.origin in targets:
            frames = np.array(item.frames)
            targets[item.name] = np.where(frames < 0, own, targets[item.origin][frames])
    return targets


def shifted(random: Generator, rows: np.ndarray, sound_columns: int) -> np.ndarray:
    """Add random offsets to the features, to simulate another microphone, voice or clip length."""
    rows[:, sound_columns - BANDS : sound_columns] += random.normal(0, 0.12, BANDS).cumsum() / 2
    heard = rows[:, sound_columns:]
    heard += (random.normal(0, 0.25, heard.shape[1]) - random.random() ** 2 * heard.mean(axis=0)).astype(np.float32)
    return rows


def example(examples: Sequence[Example], chances: np.ndarray, sound_columns: int, random: Generator) -> Example:
    features, targets = examples[int(np.searchsorted(chances, random.random(), "right"))]
    steps = (np.arange(CROP_FRAMES) * log_uniform(random, 0.8, 1.7)).astype(int)
    frames = (random.integers(max(1, len(targets) - steps[-1])) + steps) % len(targets)
    rows = torch.from_numpy(features[frames]).float().numpy()  # NumPy is slow to widen half precision.
    return shifted(random, rows, sound_columns), targets[frames]


def trained(work: Work, items: Sequence[Item], features: dict[str, np.ndarray], steps: int) -> Classifier:
    targets = targets_of(items, {name: len(rows) for name, rows in features.items()})
    used = [item for item in items if item.name in targets]
    chances = sampling_chances([item.source for item in used], [len(targets[item.name]) for item in used])
    examples = [(features[item.name], targets[item.name]) for item in used]
    draw = partial(example, examples, chances, work.read_array(SOUND, used[0].name).shape[1])
    return Classifier(examples[0][0].shape[1], CHANNELS, DILATIONS, DROPOUT).learn(draw, steps)


def main() -> None:
    work = work_from_arguments(__doc__)
    if (work.folder / GRAPH_FILE).exists():
        return
    items = [
        item for item in work.read_items(ORIGINALS, COPIES) if item.split == "train" and item.source not in LEFT_OUT
    ]
    features = {item.name: features_of(work, item.name) for item in items}
    labelled = [item for item in items if item.source not in UNLABELLED]
    for number, steps in enumerate(ROUNDS_OF_STEPS):
        torch.manual_seed(number)
        classifier = trained(work, labelled, features, steps)
        labelled = [
            model_labelled(item, scores_of(classifier, features[item.name])) if item.source in UNLABELLED else item
            for item in items
        ]
    write_whole(work.folder / GRAPH_FILE, exported(nn.Sequential(classifier), features[items[0].name].shape[1]))


if __name__ == "__main__":
    main()
