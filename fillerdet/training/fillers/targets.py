"""Frame targets as sets of allowed classes, and the loss over them.

A set says exactly as much as the labels do. A filler's frame allows one class. An unsure frame
allows all, and so teaches nothing. Where nobody marked breaths, the rest allows speech and breath.
"""

from collections.abc import Iterable, Sequence

import numpy as np
import torch
from torch import Tensor

from fillerdet.core.clock import to_frames
from fillerdet.core.labels import MAYBE, UNSURE, Span, group_of

# Bit 0 stands for speech, silence and all else; bit i + 1 for label i.
OTHER = 1
ANYTHING = -1
MOST_LABELS = 30


def class_bit(label: str, labels: Sequence[str]) -> int:
    return 2 << labels.index(label)


def frame_targets(spans: Iterable[Span], frames: int, labels: Sequence[str], unmarked: Iterable[str]) -> np.ndarray:
    """One bit mask a frame. `unmarked` are the labels that this recording's annotation ignored."""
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


def allowed_classes(targets: Tensor, classes: int) -> Tensor:
    return (targets[..., None] >> torch.arange(classes, device=targets.device) & 1).bool()


def set_loss(logits: Tensor, targets: Tensor, frame_weights: Tensor) -> Tensor:
    """Minus the log of the probability that falls on each frame's allowed classes."""
    logits = logits.float()
    allowed = logits.masked_fill(~allowed_classes(targets, logits.shape[-1]), -torch.inf)
    return ((logits.logsumexp(-1) - allowed.logsumexp(-1)) * frame_weights).mean()


def retention_loss(logits: Tensor, original_logits: Tensor, targets: Tensor) -> Tensor:
    """Where the labels leave a choice among the original model's classes, keep its choice."""
    known = original_logits.shape[-1]
    ruled_out = ~allowed_classes(targets, known)
    ours, theirs = (values[..., :known].float().masked_fill(ruled_out, -1e4) for values in (logits, original_logits))
    divergence = theirs.softmax(-1) * (theirs.log_softmax(-1) - ours.log_softmax(-1))
    return divergence.sum(-1).mean()
