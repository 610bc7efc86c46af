"""The Muon optimiser (Jordan et al. 2024) for hidden weights, with AdamW for the rest.

torch's own Muon takes only 2-D weights, so no convolutions.
"""

from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import Tensor

from fillerdet.runtime.cpu import has_fast_bfloat16

MOMENTUM = 0.95
NEWTON_SCHULZ = (3.4445, -4.775, 2.0315)
SMALLEST_HIDDEN_SIDE = 32


def orthogonalised(update: Tensor) -> Tensor:
    """Move the singular values of `update` toward one, by Newton-Schulz iteration."""
    matrix = update.flatten(1)
    tall = matrix.shape[0] > matrix.shape[1]
    wide = (matrix.T if tall else matrix) / (matrix.norm() + 1e-7)
    wide = wide.bfloat16() if has_fast_bfloat16() and wide.is_cpu else wide
    linear, cubic, quintic = NEWTON_SCHULZ
    for _ in range(5):
        gram = wide @ wide.T
        wide = linear * wide + (cubic * gram + quintic * gram @ gram) @ wide
    # This gives AdamW's step size, so that one learning rate serves both.
    return (wide.T if tall else wide).reshape(update.shape).float() * 0.2 * max(matrix.shape) ** 0.5


def is_hidden(weight: Tensor) -> bool:
    return weight.ndim > 1 and min(weight.flatten(1).shape) >= SMALLEST_HIDDEN_SIDE


class Muon(torch.optim.AdamW):
    def __init__(self, parameters: Iterable[Tensor], lr: float, weight_decay: float) -> None:
        weights = list(parameters)
        hidden = {"params": [weight for weight in weights if is_hidden(weight)], "weight_decay": weight_decay}
        rest = {"params": [weight for weight in weights if not is_hidden(weight)], "weight_decay": 0.0}
        super().__init__([hidden, rest], lr=lr, betas=(0.9, 0.99))

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        loss = closure() if closure else None
        hidden = self.param_groups[0]
        with torch.no_grad():
            for weight in hidden["params"]:
                if weight.grad is None:
                    continue
                state = self.state[weight]
                if not state:
                    state.update(step=torch.tensor(0.0), momentum=torch.zeros_like(weight))
                state["momentum"].lerp_(weight.grad, 1 - MOMENTUM)
                update = orthogonalised(weight.grad.lerp(state["momentum"], MOMENTUM))
                weight.mul_(1 - hidden["lr"] * hidden["weight_decay"]).sub_(update, alpha=hidden["lr"])
                weight.grad = None  # AdamW passes over weights without a gradient.
        super().step()
        return loss
