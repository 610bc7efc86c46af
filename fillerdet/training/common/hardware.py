"""Choosing devices, precision, threads and workers for the machine."""

import ctypes
import logging
import platform
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

import torch
from pytorch_lightning import Trainer
from threadpoolctl import threadpool_limits

from fillerdet.core.errors import FillerdetError
from fillerdet.runtime.cpu import has_fast_bfloat16
from fillerdet.runtime.parallel import core_count
from fillerdet.training.common.settings import TrainingSettings

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3
MOST_WORKERS = 12
ENDLESS_MINUTES = 1e9


def uses_gpu(settings: TrainingSettings) -> bool:
    if settings.device == "cuda" and not torch.cuda.is_available():
        raise FillerdetError("--device cuda: torch finds no GPU")
    return settings.device != "cpu" and torch.cuda.is_available()


def process_count(settings: TrainingSettings) -> int:
    """Return the number of training processes on this machine."""
    if not uses_gpu(settings):
        return settings.devices or 1
    if (settings.devices or 0) > torch.cuda.device_count():
        raise FillerdetError(f"--devices {settings.devices}: torch finds {torch.cuda.device_count()} GPUs")
    return settings.devices or torch.cuda.device_count()


def share_cores(settings: TrainingSettings) -> int:
    """Set torch's thread count, and return the number of data loader workers for each process."""
    cores = max(1, core_count() // process_count(settings))
    workers = settings.workers
    if workers is None:
        workers = min(cores - 1, MOST_WORKERS) if uses_gpu(settings) else min(cores // 2, 4)
    torch.set_num_threads(max(1, min(cores - workers, 8)))
    return workers


def speed_up_cpu() -> None:
    torch.set_flush_denormal(True)
    if platform.libc_ver()[0] == "glibc":
        # Otherwise every step hands its activations back to the kernel, and faults them in again.
        for threshold in (M_TRIM_THRESHOLD, M_MMAP_THRESHOLD):
            ctypes.CDLL(None).mallopt(threshold, 1 << 30)


def trainer_settings(settings: TrainingSettings) -> dict[str, Any]:
    # A GPU waits for crops at any precision. A CPU gains from bfloat16 only where it is native.
    halved = not uses_gpu(settings) and has_fast_bfloat16()
    return {
        "accelerator": "cuda" if uses_gpu(settings) else "cpu",
        "devices": process_count(settings),
        "num_nodes": settings.nodes,
        "strategy": "ddp" if process_count(settings) * settings.nodes > 1 else "auto",
        "precision": "bf16-mixed" if halved else "32-true",
    }


def time_limit(minutes: float) -> timedelta:
    """Convert minutes, which may be infinite, to Lightning's `max_time`."""
    return timedelta(minutes=min(minutes, ENDLESS_MINUTES))


def quieten_lightning() -> None:
    for name in ("pytorch_lightning", "lightning_fabric"):
        logging.getLogger(name).setLevel(logging.ERROR)


@contextmanager
def quiet_training() -> Iterator[None]:
    """Hide the libraries' warnings, and keep NumPy's BLAS threads from competing with torch's."""
    with warnings.catch_warnings(), threadpool_limits(1, "blas"):
        warnings.filterwarnings("ignore", module="pytorch_lightning|lightning_fabric|torchmetrics|torch")
        yield


def quiet_trainer(steps: int, on_gpu: bool = False, checkpoints: bool = False, **options: Any) -> Trainer:
    """Return a silent `Trainer` for a short run on one device, with no logs and by default no checkpoints."""
    speed_up_cpu()
    quieten_lightning()
    return Trainer(
        accelerator="cuda" if on_gpu else "cpu",
        devices=1,
        precision="bf16-mixed" if has_fast_bfloat16() and not on_gpu else "32-true",
        max_steps=steps,
        max_epochs=-1,
        logger=False,
        enable_progress_bar=False,
        enable_model_summary=False,
        enable_checkpointing=checkpoints,
        **options,
    )
