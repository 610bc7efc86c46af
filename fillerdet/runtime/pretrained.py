"""Loading a transformers model by name or from a folder."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import torch
import transformers
from safetensors import SafetensorError

from fillerdet.core.errors import FillerdetError
from fillerdet.runtime.cpu import has_fast_bfloat16
from fillerdet.runtime.downloads import REVISIONS, download_error

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
# Otherwise transformers asks its hub to convert a model's weights, which is a request that the user did not make.
os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")

Loaded = TypeVar("Loaded")


@contextmanager
def loading(name: str, option: str) -> Iterator[None]:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield
    except (OSError, ValueError, SafetensorError) as error:
        cause = str(error).strip().splitlines()[0]
        if Path(name).is_dir() or not isinstance(error, OSError):
            raise FillerdetError(f"{option} {name}: not a model that this can use ({cause})") from error
        raise download_error(name, option, error) from error


def pretrained(load: Callable[..., Loaded], name: str, **options: Any) -> Loaded:
    """Call `load` on the local cache first, and download only if that fails."""
    options |= {"revision": REVISIONS[name]} if name in REVISIONS else {}
    try:
        return load(name, local_files_only=True, **options)
    except (OSError, TypeError, ValueError):  # A download that stopped half way raises any of these.
        return load(name, **options)


@contextmanager
def one_core() -> Iterator[None]:
    """Run torch on one thread in inference mode. Windows run in parallel, which is faster than splitting one."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.inference_mode():
            yield
    finally:
        torch.set_num_threads(before)


def pretrained_tokenizer(name: str) -> Any:
    """Load a tokenizer.

    If only the model's config is cached, transformers returns an empty one, so we then download.
    """
    tokenizer = pretrained(transformers.AutoTokenizer.from_pretrained, name)
    return (
        tokenizer
        if len(tokenizer) > 200
        else transformers.AutoTokenizer.from_pretrained(name, revision=REVISIONS.get(name))
    )


def pretrained_seq2seq(name: str, option: str, **options: Any) -> tuple[Any, Any]:
    """Load a sequence-to-sequence model and its tokenizer. `option` is named in errors."""
    with loading(name, option):
        model = pretrained(transformers.AutoModelForSeq2SeqLM.from_pretrained, name, **options)
        return model, pretrained_tokenizer(name)


def ready(model: Any) -> Any:
    """Move a model to the fastest device and precision for inference."""
    return model.to(DEVICE, torch.bfloat16 if DEVICE == "cpu" and has_fast_bfloat16() else torch.float32).eval()
