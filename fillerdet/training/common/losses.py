"""The losses of all tasks. Logits have the shape (..., classes), and targets and weights the shape (...).

A target is a bit mask of the classes that the labels allow, which says exactly as much as the labels do. A filler's
frame allows one class. An unsure frame allows all, so it adds nothing to the loss.
"""

import torch
from torch import Tensor

# Bit 0 is the background class: speech, silence, or a fluent word. Bit i + 1 is label i.
OTHER = 1
ANYTHING = -1


def allowed_classes(targets: Tensor, classes: int) -> Tensor:
    """Unpack bit masks (...) to booleans (..., classes)."""
    return (targets[..., None] >> torch.arange(classes, device=targets.device) & 1).bool()


def set_loss(logits: Tensor, targets: Tensor, weights: Tensor) -> Tensor:
    """Return the weighted mean of minus the log of the total probability of the allowed classes."""
    logits = logits.float()
    allowed = logits.masked_fill(~allowed_classes(targets, logits.shape[-1]), -torch.inf)
    return ((logits.logsumexp(-1) - allowed.logsumexp(-1)) * weights).mean()


def retention_loss(logits: Tensor, original_logits: Tensor, targets: Tensor) -> Tensor:
    """Return the KL divergence from the original model, among those of its classes that the targets allow."""
    known = original_logits.shape[-1]
    ruled_out = ~allowed_classes(targets, known)
    ours, theirs = (values[..., :known].float().masked_fill(ruled_out, -1e4) for values in (logits, original_logits))
    divergence = theirs.softmax(-1) * (theirs.log_softmax(-1) - ours.log_softmax(-1))
    return divergence.sum(-1).mean()


def score_distillation_loss(logits: Tensor, probabilities: Tensor, weights: Tensor | float = 1.0) -> Tensor:
    """Return the cross-entropy with a teacher's probabilities (..., classes). Rows of zeros add nothing."""
    return -(weights * (probabilities * logits.float().log_softmax(-1)).sum(-1)).mean()


def feature_distillation_loss(predicted: Tensor, features: Tensor) -> Tensor:
    """Return the mean squared error to a teacher's features (..., width). Rows of zeros add nothing."""
    errors = (predicted.float() - features).square().mean(dim=-1)
    return (errors * features.any(dim=-1)).mean()
