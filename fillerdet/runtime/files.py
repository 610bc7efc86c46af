"""Reading users' text files, and writing files atomically."""

import codecs
import io
import json
import os
import re
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO

from fillerdet.core.errors import FillerdetError

ASSETS = Path(__file__).parents[1] / "assets"
MAX_TEXT_BYTES = 500 * 10**6
PARTIAL_PREFIX, PARTIAL_SUFFIX = ".fillerdet-", ".partial"

StrPath = str | os.PathLike[str]


def as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    """Read the bytes that are not UTF-8. Four letters with accents in a row mean another alphabet, which is refused."""
    if (
        not isinstance(error, UnicodeDecodeError)
        or error.encoding != "utf-8"
        or re.match(rb"[\xc0-\xff]{4}", error.object[error.start : error.start + 4])
    ):
        raise error
    return error.object[error.start : error.end].decode("cp1252"), error.end


codecs.register_error("fillerdet-windows-1252", as_windows_1252)


def decoded(content: bytes, origin: StrPath) -> str:
    check_size(len(content), origin)
    try:
        return content.decode(json.detect_encoding(content), "fillerdet-windows-1252")
    except UnicodeDecodeError as error:
        raise FillerdetError(f"{origin}: not text in UTF-8, UTF-16 or Windows-1252; save it as UTF-8") from error


def check_size(size: int, origin: StrPath) -> None:
    if size > MAX_TEXT_BYTES:
        raise FillerdetError(f"{origin}: larger than the {MAX_TEXT_BYTES // 10**6} MB limit for text")


def read_bytes(path: Path) -> bytes:
    try:
        check_size(path.stat().st_size, path)
        return path.read_bytes()
    except OSError as error:
        raise FillerdetError(f"{path}: {str(error.strerror).lower()}") from error


def read_text(path: Path) -> str:
    return io.StringIO(decoded(read_bytes(path), path), newline=None).read()


def parsed_json(text: str, where: StrPath) -> Any:
    try:
        return json.loads(text)
    except RecursionError as error:
        raise FillerdetError(f"{where}: its JSON is nested too deeply") from error
    except ValueError as error:
        raise FillerdetError(f"{where}: not JSON ({error})") from error


def relative_path(path: StrPath, folder: StrPath) -> str:
    """Return `path` relative to `folder`, with forward slashes. On another drive, return the absolute path."""
    try:
        return Path(os.path.relpath(path, folder)).as_posix()
    except ValueError:
        return Path(path).absolute().as_posix()


def file_identity(path: StrPath) -> tuple[str, int, int]:
    """Return a file's real path, size and modification time, which change whenever it is saved again."""
    status = os.stat(path)
    return os.path.realpath(path), status.st_size, status.st_mtime_ns


def check_not_input(path: Path, inputs: Iterable[StrPath]) -> None:
    if os.path.isfile(path) and any(os.path.exists(source) and path.samefile(source) for source in inputs):
        raise FillerdetError(f"{path}: is an input, so it is not replaced")


def holds_data(path: Path) -> bool:
    return os.path.isfile(path) and path.stat().st_size > 0


def check_free(path: Path, overwrite: bool) -> None:
    if not overwrite and holds_data(path):
        raise FillerdetError(f"{path}: exists and may hold edits; add --overwrite to replace it")


def check_can_write(path: Path) -> None:
    """Refuse a path that cannot be written, before long work is spent on its content."""
    folder = next(folder for folder in path.absolute().parents if os.path.exists(folder))
    if not (os.path.exists(path) or (folder.is_dir() and os.access(folder, os.W_OK))):
        raise FillerdetError(f"{path}: cannot write, as {folder} is not a folder that you may write to")


def take_lock(file: BinaryIO) -> None:
    """Lock an open file until its process ends. Windows needs no lock, as it never deletes an open file."""
    if sys.platform != "win32":
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)


@cache
def remove_litter(folder: Path) -> None:
    """Delete the partial files that killed runs left in the folder."""
    for path in folder.glob(f"{PARTIAL_PREFIX}*{PARTIAL_SUFFIX}"):
        with suppress(OSError):
            with path.open("rb") as file:
                take_lock(file)
            path.unlink()


@contextmanager
def partial_file(folder: Path) -> Iterator[BinaryIO]:
    folder.mkdir(parents=True, exist_ok=True)
    remove_litter(folder)
    while True:
        path = folder / f"{PARTIAL_PREFIX}{os.urandom(6).hex()}{PARTIAL_SUFFIX}"
        try:
            with path.open("wb") as file:
                with suppress(OSError):  # Some network disks have no locks.
                    take_lock(file)
                if path.exists():  # Another run may have taken it for litter before it was locked.
                    yield file
                    return
        finally:
            path.unlink(missing_ok=True)


@contextmanager
def replacing(path: Path, overwrite: bool = True) -> Iterator[BinaryIO]:
    """Open a temporary file that atomically replaces `path` if the block ends without an error."""
    check_free(path, overwrite)
    try:
        existed = path.exists()
        if existed and not path.is_file():
            with path.open("wb") as device:  # Such as /dev/stdout, which must stay what it is.
                yield device
            return
        target = path.resolve()
        with partial_file(target.parent) as file:
            if existed:
                shutil.copymode(target, file.name)
            yield file
            file.flush()
            if sys.platform == "win32":  # It renames no open file.
                file.close()
            if not existed:
                target.touch(exist_ok=overwrite)
            os.replace(file.name, target)
    except FileExistsError as error:
        cause = "was written by another run meanwhile" if path.is_file() else "cannot write (a file is in the way)"
        raise FillerdetError(f"{path}: {cause}") from error
    except OSError as error:
        raise FillerdetError(f"{path}: cannot write ({error.strerror})") from error


def write_whole(path: Path, content: bytes, overwrite: bool = True) -> None:
    with replacing(path, overwrite) as file:
        file.write(content)
