"""Loading a transformers model by name or from a folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock

import torch
import transformers

from fillerdet.core.cpu import has_fast_bfloat16
from fillerdet.core.errors import FillerdetError

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
PRECISION = torch.bfloat16 if DEVICE == "cpu" and has_fast_bfloat16() else torch.float32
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
