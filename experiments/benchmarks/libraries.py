"""Time our feature and augmentation code beside the libraries' nearest functions, on one training crop.

    python -m experiments.benchmarks.libraries

Install audiomentations first, with `pip install --no-deps audiomentations numpy-minmax numpy-rms python-stretch`, as it
would otherwise downgrade soxr.
"""

from collections.abc import Callable
from statistics import median
from timeit import repeat
from typing import Any

import audiomentations
import librosa
import numpy as np
import soundfile
from threadpoolctl import threadpool_limits

from fillerdet import SAMPLE
from fillerdet.audio.log_mel import FeatureSettings, mel_power
from fillerdet.core.clock import HOP_SAMPLES, HOPS_PER_FRAME, SAMPLE_RATE
from fillerdet.formats.escaping import aligned
from fillerdet.training.fillers.augmentation.background import coloured_noise, mixed
from fillerdet.training.fillers.augmentation.prosody import retimed
from fillerdet.training.fillers.augmentation.timbre import recoloured

CROP_SECONDS = 5


def main() -> None:
    samples = soundfile.read(SAMPLE, CROP_SECONDS * SAMPLE_RATE, dtype="float32")[0]
    random, settings = np.random.default_rng(0), FeatureSettings()
    power = mel_power(samples, settings)
    in_event = np.arange(len(power) // HOPS_PER_FRAME) // 25 == 6
    mel: dict[str, Any] = {
        "n_fft": settings.fft_samples,
        "win_length": settings.window_samples,
        "n_mels": settings.bands,
    }
    equaliser, noise = audiomentations.SevenBandParametricEQ(p=1), audiomentations.AddColorNoise(p=1)
    pairs: dict[str, tuple[Callable[[], object], Callable[[], object]]] = {
        "mel power": (
            lambda: mel_power(samples, settings),
            lambda: librosa.feature.melspectrogram(y=samples, sr=SAMPLE_RATE, hop_length=HOP_SAMPLES, **mel),
        ),
        "retiming": (
            lambda: retimed(random, power, in_event, 7),
            lambda: librosa.effects.time_stretch(samples, rate=1.2),
        ),
        "equalisation": (lambda: recoloured(random, power, settings), lambda: equaliser(samples, SAMPLE_RATE)),
        "noise": (
            lambda: mixed(samples, coloured_noise(random, len(samples)), 20),
            lambda: noise(samples, SAMPLE_RATE),
        ),
    }
    with threadpool_limits(1):
        rows = [
            [name, *(f"{1000 * median(repeat(call, number=1, repeat=101)):.1f}" for call in calls)]
            for name, calls in pairs.items()
        ]
    print(aligned([["ms", "ours", "library"], *rows]))


if __name__ == "__main__":
    main()
