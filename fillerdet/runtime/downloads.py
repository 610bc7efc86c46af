"""Downloading a pretrained model's weights, with their size, the progress, and the cause of a failure."""

import errno
import io
import logging
from pathlib import Path
from typing import Any

from huggingface_hub import constants, hf_hub_download, try_to_load_from_cache
from huggingface_hub.errors import HfHubHTTPError, HFValidationError, RemoteEntryNotFoundError
from tqdm import tqdm

from fillerdet.core.errors import FillerdetError
from fillerdet.runtime.progress import OnNote, OnProgress, ignore

WEIGHTS_FILE = "model.safetensors"
# Every model that is used by default. The bundled models and the documented figures come from exactly these weights.
REVISIONS = {
    "nvidia/parakeet-tdt-0.6b-v3": "541d1f99c6b0c3cd0b11a95167540bb8edefd82b",
    "openai/whisper-small": "973afd24965f72e36ca33b3055d56a652f456b4d",
    "google-t5/t5-small": "df1b051c49625cf57a3d0d8d3863ed4d13564fe4",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    "FacebookAI/xlm-roberta-base": "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089",
}


def fetch_weights(name: str, option: str, on_note: OnNote, on_progress: OnProgress) -> None:
    """Download a model's weights, unless `name` is a folder or they are cached. `option` is named in errors."""

    class Reporter(tqdm):
        def __init__(self, **options: Any) -> None:
            super().__init__(total=options.get("total"), initial=options.get("initial", 0), file=io.StringIO())

        def display(self, *_: object, **__: object) -> None:
            on_progress(f"downloading {name}", self.n / (self.total or size))

    revision = REVISIONS.get(name)
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)  # It would print each of its retries.
    try:
        # A model with other files is noted as such in the cache, and left to transformers.
        if Path(name).is_dir() or try_to_load_from_cache(name, WEIGHTS_FILE, revision=revision) is not None:
            return
        size = hf_hub_download(name, WEIGHTS_FILE, revision=revision, dry_run=True).file_size or 1
        # A caller that takes no notes must still learn of gigabytes.
        say = logging.getLogger("fillerdet").warning if on_note is ignore else on_note
        say(f"Downloading {name}, {size / 1e9:.2g} GB, to {constants.HF_HUB_CACHE}. This happens only once.")
        hf_hub_download(name, WEIGHTS_FILE, revision=revision, tqdm_class=Reporter)
    except RemoteEntryNotFoundError:
        return
    except Exception as error:  # The errors of the hub's HTTP client have no narrower base.
        raise download_error(name, option, error) from error


def download_error(name: str, option: str, error: BaseException) -> FillerdetError:
    """Return an error that says why a model could not be downloaded."""
    causes = [error]
    while cause := causes[-1].__cause__:
        causes.append(cause)
    status = next((cause.response.status_code for cause in causes if isinstance(cause, HfHubHTTPError)), None)
    if status in (401, 403, 404) or any(isinstance(cause, HFValidationError) for cause in causes):
        return FillerdetError(f"{option} {name}: no such folder, and Hugging Face gives no model of that name")
    for cause in causes:
        if isinstance(cause, OSError) and cause.errno in (errno.ENOSPC, errno.EDQUOT, errno.EACCES, errno.EROFS):
            return FillerdetError(
                f"{name}: cannot be stored in {constants.HF_HUB_CACHE} ({str(cause.strerror).lower()}); "
                "set HF_HOME to another folder"
            )
    why = "HF_HUB_OFFLINE is set" if constants.HF_HUB_OFFLINE else "there is no connection to Hugging Face"
    pinned = f" --revision {REVISIONS[name]}" if name in REVISIONS else ""
    return FillerdetError(
        f"{name}: needs a download, but {f'Hugging Face answered {status}' if status else why}. With a connection, "
        f"run: hf download {name}{pinned} --local-dir FOLDER; then give {option} FOLDER"
    )
