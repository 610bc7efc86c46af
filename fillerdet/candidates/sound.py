"""A coarse picture of the sound, and where Silero hears a voice in it."""

import numpy as np

from fillerdet.audio.voice_activity import speech_in_frames
from fillerdet.core.clock import FRAME_SAMPLES, HOPS_PER_FRAME
from fillerdet.crnn.features import FeatureSettings, log_mel

BANDS = 8
VOICE_COLUMN = 0
USUAL_LEVEL = 0.1


def normalised_level(samples: np.ndarray) -> np.ndarray:
    """Silero and the recognisers, unlike our own features, depend on the level."""
    centred = samples - samples.mean()
    frames = np.pad(centred, (0, -len(samples) % FRAME_SAMPLES)).reshape(-1, FRAME_SAMPLES).std(axis=1)
    loud = max(np.quantile(frames, 0.95), frames.max() / 30, 1e-12)
    return (centred * (USUAL_LEVEL / loud)).astype(np.float32)


def sound_tracks(samples: np.ndarray) -> np.ndarray:
    """For each frame, at the usual level: the chance of a voice, how fast the spectrum changes, and its outline."""
    mel = log_mel(samples, FeatureSettings())
    mel = mel.reshape(-1, HOPS_PER_FRAME, mel.shape[1]).mean(axis=1)
    change = np.abs(np.diff(mel.clip(min=-0.5), axis=0, prepend=mel[:1])).mean(axis=1)
    outline = mel.reshape(len(mel), BANDS, -1).mean(axis=2)
    return np.column_stack([speech_in_frames(samples, len(mel)), 5 * change, outline]).astype(np.float32)
