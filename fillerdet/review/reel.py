"""A recording decoded in the background to a scratch file, for excerpts on exactly detection's clock.

Seeking in the source would be quicker, but lands tens of milliseconds off in many formats.
"""

import io
import wave
from contextlib import closing
from pathlib import Path
from threading import Condition, Thread

import numpy as np

from fillerdet.audio.media import MediaFile, each_stream
from fillerdet.audio.scratch import as_stored, read_stored
from fillerdet.core.clock import SAMPLE_RATE
from fillerdet.core.errors import FillerdetError


class AudioCache:
    def __init__(self, audio: str, folder: Path) -> None:
        with MediaFile(audio) as media:
            self.files = [folder / f"stream-{number}" for number in media.readable_streams]
        self.written = [0] * len(self.files)
        self.done = self.closed = False
        self.error: Exception | None = None
        self.progress = Condition()
        self.decoder = Thread(target=self.decode, args=[audio], daemon=True)
        self.decoder.start()

    def decode(self, audio: str) -> None:
        try:
            with closing(each_stream(audio, None)) as streams:
                for index, media in enumerate(streams):
                    with self.files[index].open("wb", buffering=0) as file:
                        for block in media.blocks():
                            if self.closed:
                                return
                            file.write(as_stored(block))
                            with self.progress:
                                self.written[index] += block.shape[1]
                                self.progress.notify_all()
        except (FillerdetError, OSError) as error:
            self.error = error
        finally:
            with self.progress:
                self.done = True
                self.progress.notify_all()

    def close(self) -> None:
        self.closed = True
        self.decoder.join()

    def excerpt(self, start: float, end: float) -> np.ndarray:
        """Waits until the decoder has come that far."""
        first, stop = round(start * SAMPLE_RATE), round(end * SAMPLE_RATE)
        with self.progress:
            self.progress.wait_for(lambda: self.done or min(self.written) >= stop)
        if self.error and min(self.written) < stop:
            raise FillerdetError(f"the sound could not be prepared: {self.error}")
        samples = np.zeros(stop - first, np.float32)
        for file, written in zip(self.files, self.written, strict=True):
            if first < written:
                part = read_stored(file, first, stop - first)
                samples[: len(part)] += part
        return samples


def as_wav(samples: np.ndarray, peak: float) -> bytes:
    """Brought to a listening level, given the `peak` of the sound around."""
    content = io.BytesIO()
    with wave.open(content, "wb") as file:
        file.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
        file.writeframes((samples * 26_000 / max(peak, 1e-3)).clip(-32_767, 32_767).astype("<i2").tobytes())
    return content.getvalue()
