"""Reading users' text files, and writing a file so that it is either whole or untouched."""

import io
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from fillerdet.core.errors import FillerdetError

ASSETS = Path(__file__).parents[1] / "assets"
MAX_TEXT_MEGABYTES = 500


def read_text(path: Path) -> str:
    from charset_normalizer import from_path  # Slow to import, and detection never needs it.

    if path.stat().st_size > MAX_TEXT_MEGABYTES * 1e6:
        raise FillerdetError(f"{path}: larger than the {MAX_TEXT_MEGABYTES} MB limit for labels")
    text = from_path(
        path, cp_isolation=["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"], threshold=1
    ).best()
    if text is None:
        raise FillerdetError(f"{path}: not text in UTF-8, UTF-16 or Windows-1252")
    return io.StringIO(str(text), newline=None).read()


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once the block ends without an error."""
    try:
        if path.exists() and not path.is_file():
            with path.open("wb") as device:  # Such as /dev/stdout, which must stay what it is.
                yield device
            return
        target = path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        partial = target.with_name(f".{os.urandom(6).hex()}.partial")
        try:
            with partial.open("wb") as file:
                if target.exists():
                    shutil.copymode(target, partial)
                yield file
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise FillerdetError(f"{path}: cannot write ({error.strerror})") from error


def write_whole(path: Path, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)
