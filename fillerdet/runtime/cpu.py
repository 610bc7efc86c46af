"""What torch can do on this processor."""

import torch


def has_fast_bfloat16() -> bool:
    """Where it is native, it is several times faster than single precision. Elsewhere it is slower."""
    return torch.cpu._is_avx512_bf16_supported()
