"""Voice activity detection, with the bundled Silero VAD (MIT licence)."""

from collections.abc import Iterable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from fillerdet.audio.spectra import stft
from fillerdet.core.clock import FRAME_SAMPLES, SAMPLE_RATE
from fillerdet.runtime.files import ASSETS
from fillerdet.runtime.onnx_sessions import bundled_graph

GRAPH = ASSETS / "silero" / "vad.onnx"
STEP_SAMPLES, CONTEXT_SAMPLES = 512, 64
VAD_STEP_SECONDS = STEP_SAMPLES / SAMPLE_RATE
# Silero's spectra: four frames for each step, the last of which runs into a mirror image of the step's end.
FRAMES, WINDOW, BINS, MIRRORED_SAMPLES = 4, 256, 129, 64
# A periodic Hann window, times what `stft` divides by.
TAPER = (WINDOW * np.hanning(WINDOW + 1)[:-1]).astype(np.float32)


def speech_probability(blocks: Iterable[np.ndarray]) -> np.ndarray:
    """Return the probability of speech in each step of 32 ms, as (batch, steps).

    The blocks are 16 kHz mono audio, as (batch, samples). Each row continues the same row of the block before.
    """
    found: list[np.ndarray] = []
    for block in blocks:
        if not found:
            hidden = cell = np.zeros((1, len(block), 128), np.float32)
            held, found = np.zeros((len(block), CONTEXT_SAMPLES), np.float32), [np.zeros((0, len(block)), np.float32)]
        held = np.concatenate([held, block], axis=1, dtype=np.float32)
        if held.shape[1] >= STEP_SAMPLES + CONTEXT_SAMPLES:
            steps = sliding_window_view(held, STEP_SAMPLES + CONTEXT_SAMPLES, axis=1)[:, ::STEP_SAMPLES].swapaxes(0, 1)
            mirrored = np.empty((*steps.shape[:2], steps.shape[2] + MIRRORED_SAMPLES), np.float32)
            np.concatenate([steps, steps[..., -2 : -2 - MIRRORED_SAMPLES : -1]], axis=2, out=mirrored)
            inputs = {"magnitudes": np.abs(stft(mirrored, WINDOW, WINDOW // 2, taper=TAPER)), "h": hidden, "c": cell}
            probability, hidden, cell = bundled_graph(GRAPH).run(None, inputs)
            found.append(probability)
            held = held[:, len(steps) * STEP_SAMPLES :]
    return np.concatenate(found).T


def speech_in_frames(samples: np.ndarray, frames: int) -> np.ndarray:
    (probability,) = speech_probability([np.pad(samples, (0, STEP_SAMPLES))[None]])
    return np.interp(
        (np.arange(frames) + 0.5) * FRAME_SAMPLES, (np.arange(len(probability)) + 0.5) * STEP_SAMPLES, probability
    )
