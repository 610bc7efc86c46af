"""The bundled sample as two speakers on two microphones."""

import numpy as np
import soundfile
import soxr

RATE = 16_000


def turns(speech):
    """The host says the sample, then the guest does, in a lower voice."""
    lower = soxr.resample(speech, 0.88 * RATE, RATE)
    return np.stack([np.pad(speech, (0, len(lower))), np.pad(lower, (len(speech), 0))])


def interrupt(tracks, event, speech):
    """Puts a word of the guest's in the middle of the host's event, and gives its samples' place."""
    word = soxr.resample(speech, 0.88 * RATE, RATE)[round(0.55 * RATE) :][: round(0.35 * RATE)]
    place = slice(first := round(event.middle * RATE) - len(word) // 2, first + len(word))
    tracks[1, place] += word * np.hanning(len(word)) ** 0.3
    return place


def recorded(tracks, bleed=None, gain=0):
    """Each voice is `bleed` decibels down in the other's microphone, and the guest's has `gain`."""
    heard = tracks + (np.roll(tracks[::-1], 70, axis=1) * 10 ** (-bleed / 20) if bleed else 0)
    heard = (heard + np.random.default_rng(0).normal(0, 2e-4, tracks.shape)) * np.array([[1], [10 ** (gain / 20)]])
    return heard / np.abs(heard).max() / 1.1


def saved(folder, heard, stereo=False):
    files = (
        {folder / "both.wav": heard.T} if stereo else {folder / "host.wav": heard[0], folder / "guest.wav": heard[1]}
    )
    for path, samples in files.items():
        soundfile.write(path, samples, RATE, "FLOAT")
    return list(files)
