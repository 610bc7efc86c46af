"""The processor's capabilities, as torch reports them."""

import torch


def has_fast_bfloat16() -> bool:
    """Return whether bfloat16 is native. Then it is several times faster than float32, and otherwise slower."""
    return torch.cpu._is_avx512_bf16_supported()
