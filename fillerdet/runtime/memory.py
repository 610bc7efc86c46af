"""Returning freed memory to the system."""

import ctypes
import platform


def release_freed_memory() -> None:
    """Trim glibc's heap. The aligned buffers of torch and onnxruntime fragment it, by a gigabyte in an hour's audio."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
