"""Train the gap classifier, on Parakeet's word times made to look like those of other recognisers too."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import torch
from numpy.random import Generator
from torch import nn

from experiments.recipes.fillers.classifier import CROP_FRAMES, Classifier, Example
from experiments.recipes.fillers.copies import DEGRADED
from experiments.recipes.fillers.encode import SOUND
from experiments.recipes.fillers.whisper_classifier import targets_of
from experiments.recipes.fillers.word_styles import restyled
from experiments.recipes.fillers.work import COPIES, ORIGINALS, Item, Work, work_from_arguments
from experiments.tables import read_words
from fillerdet.core.clock import FRAME_SECONDS
from fillerdet.core.intervals import Interval
from fillerdet.core.words import Word
from fillerdet.methods.candidates.acoustic_features import BANDS
from fillerdet.methods.candidates.gaps import word_features
from fillerdet.runtime.files import write_whole
from fillerdet.training.common.export import exported
from fillerdet.training.common.losses import OTHER
from fillerdet.training.fillers.data.crops import sampling_chances

GRAPH_FILE = "gaps.onnx"
CHANNELS, DILATIONS, STEPS = 48, (1, 2, 4, 8, 16, 4, 1), 1200


def example(
    stretches: Sequence[tuple[np.ndarray, np.ndarray, list[Word]]], chances: np.ndarray, random: Generator
) -> Example:
    sound, targets, words = stretches[int(np.searchsorted(chances, random.random(), "right"))]
    tracks = word_features(restyled(random, words, sound, targets & OTHER == 0), len(sound))
    crop = slice(first := int(random.integers(len(sound) - CROP_FRAMES + 1)), first + CROP_FRAMES)
    rows = np.hstack([sound[crop], tracks[crop]], dtype=np.float32)
    rows[:, sound.shape[1] - BANDS : sound.shape[1]] += random.normal(0, 0.12, BANDS).cumsum() / 2
    return rows, targets[crop]


def stretches_of(
    work: Work, item: Item, targets: np.ndarray, words: Sequence[Word]
) -> Iterator[tuple[np.ndarray, np.ndarray, list[Word]]]:
    sound = work.read_array(SOUND, item.name).astype(np.float32)
    if item.origin:  # A copy at another speed, in another room.
        times = np.array(item.frames) * FRAME_SECONDS
        inside = (word for word in words if times[0] <= word.start and word.end <= times[-1])
        moved = partial(np.interp, xp=times, fp=np.arange(len(times)) * FRAME_SECONDS)
        words = [Word(float(moved(word.start)), float(moved(word.end)), word.text) for word in inside]
    for first in range(0, len(sound) - CROP_FRAMES, 2 * CROP_FRAMES):
        stretch = Interval(first * FRAME_SECONDS, (first + 3 * CROP_FRAMES) * FRAME_SECONDS)
        said = [word.shifted(-stretch.start) for word in words if stretch.holds(word.start) and stretch.holds(word.end)]
        yield from [(sound[first : first + 3 * CROP_FRAMES], targets[first : first + 3 * CROP_FRAMES], said)] * bool(
            said
        )


def main() -> None:
    work = work_from_arguments(__doc__)
    if (work.folder / GRAPH_FILE).exists():
        return
    words = read_words(work.data / "corpus")
    items = [
        item for item in work.read_items(ORIGINALS, COPIES) if item.split == "train" and words[item.origin or item.name]
    ]
    items = [item for item in items if not item.origin or item.source == DEGRADED]
    targets = targets_of(items, {item.name: len(work.read_array(SOUND, item.name)) for item in items})
    sourced = [
        (item.source, stretch)
        for item in items
        for stretch in stretches_of(work, item, targets[item.name], words[item.origin or item.name])
    ]
    draw = partial(
        example,
        [stretch for _, stretch in sourced],
        sampling_chances([source for source, _ in sourced], [1] * len(sourced)),
    )
    torch.manual_seed(0)
    inputs = draw(np.random.default_rng(0))[0].shape[1]
    classifier = Classifier(inputs, CHANNELS, DILATIONS, dropout=0).learn(draw, STEPS)
    write_whole(work.folder / GRAPH_FILE, exported(nn.Sequential(classifier), inputs))


if __name__ == "__main__":
    main()
