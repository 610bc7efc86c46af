import librosa
import numpy as np
import pytest

from fillerdet.audio.log_mel import FeatureSettings, mel_power
from fillerdet.core.clock import HOP_SAMPLES, SAMPLE_RATE


@pytest.mark.slow
def test_the_mel_power_is_librosas(speech):
    """Ours takes each window's mean off, and its triangles are straight in hertz as librosa's are."""
    settings = FeatureSettings()
    ours = mel_power(speech, settings)
    lead = (settings.fft_samples - HOP_SAMPLES) // 2
    theirs = (
        librosa.feature.melspectrogram(
            y=np.pad(speech, lead, "reflect"),
            sr=SAMPLE_RATE,
            n_fft=settings.fft_samples,
            hop_length=HOP_SAMPLES,
            win_length=settings.window_samples,
            center=False,
            n_mels=settings.bands,
            fmin=settings.low_hz,
            fmax=settings.high_hz,
            htk=True,
            norm=None,
        ).T
        / settings.fft_samples**2
    )
    loud = theirs > theirs.max() * 1e-6
    decibels = np.abs(10 * np.log10(ours[: len(theirs)][loud] / theirs[loud]))
    assert np.median(decibels) < 0.05
    assert np.percentile(decibels, 99) < 1
