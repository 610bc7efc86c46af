"""Turning reference spans into frame targets: bit masks of allowed classes, as `common.losses` reads them."""

from collections.abc import Iterable, Sequence

import numpy as np

from fillerdet.core.clock import to_frames
from fillerdet.core.labels import MAYBE, UNSURE, Span, group_of
from fillerdet.training.common.losses import ANYTHING, OTHER

MOST_LABELS = 30


def class_bit(label: str, labels: Sequence[str]) -> int:
    return 2 << labels.index(label)


def frame_targets(spans: Iterable[Span], frames: int, labels: Sequence[str], unmarked: Iterable[str]) -> np.ndarray:
    """Return a bit mask of allowed classes for each frame.

    `unmarked` labels were not annotated, so they stay allowed.
    """
    doubtful = np.full(frames, OTHER + sum(class_bit(label, labels) for label in unmarked), np.int32)
    sure = np.zeros(frames, np.int32)
    for start, end, label in spans:
        where = slice(to_frames(start), max(to_frames(end), to_frames(start) + 1))
        if label == UNSURE:
            doubtful[where] = ANYTHING
        else:
            name = label.removeprefix(MAYBE)
            bits = sum(class_bit(known, labels) for known in labels if name in (known, group_of(known)))
            (sure if name == label else doubtful)[where] |= bits
    return np.where(sure > 0, sure, doubtful)
