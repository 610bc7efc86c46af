"""Short excerpts, small enough to live inside the page."""

import base64
import io
from collections.abc import Sequence
from contextlib import closing

import av
import numpy as np

from fillerdet.audio.channels import mixdown
from fillerdet.audio.media import each_stream
from fillerdet.core.clock import SAMPLE_RATE
from fillerdet.core.intervals import Interval

BIT_RATE = 32_000


def excerpts(path: str, stretches: Sequence[Interval]) -> list[np.ndarray]:
    places = [(round(start * SAMPLE_RATE), round(end * SAMPLE_RATE)) for start, end in stretches]
    found = [np.zeros(stop - first, np.float32) for first, stop in places]
    with closing(each_stream(path, None)) as streams:
        for media in streams:
            at = 0
            for block in media.blocks():
                for (first, stop), samples in zip(places, found, strict=True):
                    if first < at + block.shape[1] and at < stop:
                        part = mixdown(block)[max(0, first - at) : stop - at]
                        samples[max(0, at - first) :][: len(part)] += part
                at += block.shape[1]
                if all(stop <= at for _, stop in places):
                    break
    return found


def as_data_url(samples: np.ndarray) -> str:
    content = io.BytesIO()
    with av.open(content, "w", format="mp3") as output:
        stream = output.add_stream("mp3", SAMPLE_RATE, layout="mono", bit_rate=BIT_RATE)
        frame = av.AudioFrame.from_ndarray(0.8 * samples[None] / max(float(np.abs(samples).max()), 1e-3), "flt", "mono")
        frame.rate = SAMPLE_RATE
        output.mux([*stream.encode(frame), *stream.encode(None)])
    return "data:audio/mpeg;base64," + base64.b64encode(content.getvalue()).decode()
