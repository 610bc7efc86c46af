"""A temporary folder that the next run removes if this one is killed."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

from fillerdet.runtime.files import take_lock

PREFIX, LOCK = "fillerdet-scratch-", "lock"


@contextmanager
def scratch_folder() -> Iterator[Path]:
    for lock in Path(gettempdir()).glob(f"{PREFIX}*/{LOCK}"):
        with suppress(OSError):
            # An empty one has not been locked yet.
            if lock.is_file() and lock.stat().st_size and not lock.parent.is_symlink():
                with lock.open("rb") as abandoned:
                    take_lock(abandoned)
                lock.unlink()
                shutil.rmtree(lock.parent)
    with (
        TemporaryDirectory(prefix=PREFIX, ignore_cleanup_errors=True) as folder,
        Path(folder, LOCK).open("wb", 0) as file,
    ):
        with suppress(OSError):  # Some network disks have no locks.
            take_lock(file)
            file.write(b"locked")
        yield Path(folder)
