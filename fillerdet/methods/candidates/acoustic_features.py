"""Coarse acoustic features, which the gap classifier and the Whisper classifier both read."""

import numpy as np

from fillerdet.audio.log_mel import FeatureSettings, log_mel
from fillerdet.audio.voice_activity import speech_in_frames
from fillerdet.core.clock import HOPS_PER_FRAME

BANDS = 8
VOICE_COLUMN = 0


def acoustic_features(samples: np.ndarray) -> np.ndarray:
    """Return (frames, 10) for level-normalised samples: speech probability, spectral change, and eight bands."""
    mel = log_mel(samples, FeatureSettings())
    mel = mel.reshape(-1, HOPS_PER_FRAME, mel.shape[1]).mean(axis=1)
    change = np.abs(np.diff(mel.clip(min=-0.5), axis=0, prepend=mel[:1])).mean(axis=1)
    envelope = mel.reshape(len(mel), BANDS, -1).mean(axis=2)
    return np.column_stack([speech_in_frames(samples, len(mel)), 5 * change, envelope]).astype(np.float32)
