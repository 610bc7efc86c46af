"""A recording's decoded audio in temporary files, for random access at exactly the times that detection used.

Seeking in the source would need no disk, but in many formats it lands tens of milliseconds off.
"""

from collections.abc import Iterable, Iterator
from tempfile import TemporaryFile, gettempdir
from threading import Lock
from typing import IO

import numpy as np

from fillerdet.core.clock import SAMPLE_RATE
from fillerdet.core.errors import FillerdetError


class AudioCache:
    """Stores every channel of every stream. The files have no names, so even a killed process leaves none behind."""

    def __init__(self) -> None:
        self.streams: list[tuple[IO[bytes], int]] = []
        self.lock = Lock()

    def close(self) -> None:
        for file, _ in self.streams:
            file.close()

    def stored(self, blocks: Iterable[np.ndarray], channels: int) -> Iterator[np.ndarray]:
        """Store a stream's blocks of (channels, samples), while passing them on."""
        file = TemporaryFile(buffering=0)  # noqa: SIM115
        self.streams.append((file, channels))
        for block in blocks:
            # The upper half of a float keeps any level, at 50 dB over its rounding.
            halves = np.ascontiguousarray(block.T, "<f4").view("<u2")[:, 1::2].tobytes()
            try:
                if file.write(halves) < len(halves):
                    file.write(b"\0")  # Only this says why.
            except OSError as error:
                raise FillerdetError(f"{gettempdir()}: cannot write the decoded sound ({error.strerror})") from error
            yield block

    def read(self, start: float, end: float) -> np.ndarray:
        """Return the audio between two times in seconds, as (channels, samples).

        Outside the recording it is silence.
        """
        first = round(start * SAMPLE_RATE)
        count = round(end * SAMPLE_RATE) - round(start * SAMPLE_RATE)
        lead, row = min(count, max(0, -first)), 0
        samples = np.zeros((sum(channels for _, channels in self.streams), count), "<u4")
        for file, channels in self.streams:
            with self.lock:
                file.seek(2 * channels * max(0, first))
                halves = np.frombuffer(file.read(2 * channels * (count - lead)), "<u2").reshape(-1, channels)
            np.left_shift(halves.T, 16, samples[row : row + channels, lead : lead + len(halves)], dtype=np.uint32)
            row += channels
        return samples.view("<f4")
