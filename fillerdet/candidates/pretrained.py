"""Loading a transformers model by name or from a folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock

import torch
import transformers

from fillerdet.errors import FillerdetError

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
# Several times faster where the processor has it, and several times slower elsewhere.
PRECISION = torch.bfloat16 if DEVICE == "cpu" and torch.cpu._is_avx512_bf16_supported() else torch.float32
# torch fills every core by itself, so files that run side by side take turns.
TURN = Lock()


@contextmanager
def loading(name: str, option: str) -> Iterator[None]:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield
    except (OSError, ValueError) as error:
        cause = str(error).strip().splitlines()[0]
        if Path(name).is_dir() or not isinstance(error, OSError):
            raise FillerdetError(f"{option} {name}: not a model that this can use ({cause})") from error
        raise FillerdetError(
            f"{option} {name}: no such folder, and it did not download. "
            f"With a connection, run: hf download {name} --local-dir FOLDER; then give {option} FOLDER"
        ) from error
