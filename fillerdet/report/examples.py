"""Encoding short audio excerpts to embed in the page."""

import base64
import io

import av
import numpy as np

from fillerdet.core.clock import SAMPLE_RATE

BIT_RATE = 32_000


def as_data_url(samples: np.ndarray) -> str:
    content = io.BytesIO()
    with av.open(content, "w", format="mp3") as output:
        stream = output.add_stream("mp3", SAMPLE_RATE, layout="mono", bit_rate=BIT_RATE)
        frame = av.AudioFrame.from_ndarray(0.8 * samples[None] / max(float(np.abs(samples).max()), 1e-3), "flt", "mono")
        frame.rate = SAMPLE_RATE
        output.mux([*stream.encode(frame), *stream.encode(None)])
    return "data:audio/mpeg;base64," + base64.b64encode(content.getvalue()).decode()
