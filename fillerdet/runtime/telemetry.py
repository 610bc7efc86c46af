"""Turning off the telemetry of our dependencies, so that nothing leaves the user's machine."""

import os
import sys


def disable_telemetry() -> None:
    """Set the variables that onnxruntime and Hugging Face's client read on import. Child processes inherit them."""
    os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")
    # Where the caller's program loaded them first.
    if runtime := sys.modules.get("onnxruntime"):
        runtime.disable_telemetry_events()
    if constants := sys.modules.get("huggingface_hub.constants"):
        constants.HF_HUB_DISABLE_TELEMETRY = True  # type: ignore[attr-defined]
