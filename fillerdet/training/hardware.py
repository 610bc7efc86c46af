"""Fitting a run to the machine."""

import ctypes
import platform
from typing import Any

import torch

from fillerdet.errors import FillerdetError
from fillerdet.parallel import core_count
from fillerdet.training.plan import Plan

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3
MOST_WORKERS = 12


def uses_gpu(plan: Plan) -> bool:
    if plan.device == "cuda" and not torch.cuda.is_available():
        raise FillerdetError("--device cuda: torch finds no GPU")
    return plan.device != "cpu" and torch.cuda.is_available()


def process_count(plan: Plan) -> int:
    """On this machine."""
    if not uses_gpu(plan):
        return plan.devices or 1
    if (plan.devices or 0) > torch.cuda.device_count():
        raise FillerdetError(f"--devices {plan.devices}: torch finds {torch.cuda.device_count()} GPUs")
    return plan.devices or torch.cuda.device_count()


def share_cores(plan: Plan) -> int:
    """Gives torch its threads, and returns how many workers make crops for each process."""
    cores = max(1, core_count() // process_count(plan))
    workers = plan.workers
    if workers is None:
        workers = min(cores - 1, MOST_WORKERS) if uses_gpu(plan) else min(cores // 2, 4)
    torch.set_num_threads(max(1, min(cores - workers, 8)))
    return workers


def speed_up_cpu() -> None:
    torch.set_flush_denormal(True)
    if platform.libc_ver()[0] == "glibc":
        # Otherwise every step hands its activations back to the kernel, and faults them in again.
        for threshold in (M_TRIM_THRESHOLD, M_MMAP_THRESHOLD):
            ctypes.CDLL(None).mallopt(threshold, 1 << 30)


def trainer_settings(plan: Plan) -> dict[str, Any]:
    # A GPU waits for crops at any precision. A CPU gains from bfloat16 only where it is native.
    halved = not uses_gpu(plan) and torch.cpu._is_avx512_bf16_supported()
    return {
        "accelerator": "cuda" if uses_gpu(plan) else "cpu",
        "devices": process_count(plan),
        "num_nodes": plan.nodes,
        "strategy": "ddp" if process_count(plan) * plan.nodes > 1 else "auto",
        "precision": "bf16-mixed" if halved else "32-true",
    }
