"""Opening any supported input as audio streams: a path, bytes, an open file or an array."""

import io
import os
from collections.abc import Generator
from typing import Any, BinaryIO

from numpy.typing import ArrayLike

from fillerdet.audio.array import SampleArray
from fillerdet.audio.media import MediaFile, each_stream
from fillerdet.core.errors import FillerdetError
from fillerdet.runtime.files import StrPath

Audio = StrPath | bytes | BinaryIO | ArrayLike


def streams_of(
    audio: Any, sample_rate: float | None, stream: int | None
) -> Generator[MediaFile | SampleArray, None, None]:
    if isinstance(audio, io.TextIOBase):
        raise FillerdetError("open the file in binary mode, with 'rb'")
    if isinstance(audio, bytes | bytearray) and sample_rate is None:
        audio = io.BytesIO(audio)
    if isinstance(audio, str | os.PathLike) or hasattr(audio, "readinto"):
        yield from each_stream(audio, stream)
    elif hasattr(audio, "read"):
        yield from each_stream(io.BytesIO(audio.read()), stream)
    else:
        yield SampleArray(audio, sample_rate)
