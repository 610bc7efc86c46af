"""The processor's capabilities, as torch reports them."""

import torch


def has_fast_bfloat16() -> bool:
    """Return whether bfloat16 is native. Then it is several times faster than float32, and otherwise slower.

    A torch that is too old to say gets float32.
    """
    return hasattr(torch.cpu, "get_capabilities") and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
