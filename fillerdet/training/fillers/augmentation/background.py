"""Waveform augmentation: resampling, reverberation, noise, music and clipping."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from librosa import resample
from librosa.util import fix_length
from numpy.random import Generator
from scipy import signal

from fillerdet.audio.finding import media_under
from fillerdet.core.clock import SAMPLE_RATE
from fillerdet.training.fillers.data.cache import Clip

BACKGROUND_KINDS = ("noise", "music", "rooms")
LONGEST_ECHO_SAMPLES = SAMPLE_RATE * 3 // 4


def log_uniform(random: Generator, low: float, high: float) -> float:
    return float(np.exp(random.uniform(np.log(low), np.log(high))))


def rms(samples: np.ndarray) -> float:
    return float(np.sqrt(np.dot(samples, samples) / len(samples))) + 1e-9


def mixed(speech: np.ndarray, sound: np.ndarray, decibels_under: float) -> np.ndarray:
    return speech + sound * (rms(speech) / rms(sound) * 10 ** (-decibels_under / 20))


def resampled(samples: np.ndarray, speed: float, length: int) -> np.ndarray:
    """Play the samples `speed` times as fast, and cut or pad the result to `length`."""
    if speed != 1 and len(samples):
        samples = resample(samples, orig_sr=SAMPLE_RATE * speed, target_sr=SAMPLE_RATE, res_type="soxr_lq")
    return fix_length(samples, size=length)


def excerpt(random: Generator, clips: Sequence[Clip], length: int) -> np.ndarray:
    clip = clips[int(random.integers(len(clips)))]
    speed = log_uniform(random, 0.7, 1.4)
    needed = int(length * speed) + 1
    samples = clip.read(int(random.integers(max(1, clip.samples - needed))), needed)
    return resampled(np.resize(samples, needed), speed, length)


def coloured_noise(random: Generator, length: int) -> np.ndarray:
    white = random.random(length, np.float32) - 0.5
    return signal.lfilter([1], [1, -random.choice([0, 0.7, 0.9, 0.98, 0.995])], white).astype(np.float32)


def tones(random: Generator, length: int) -> np.ndarray:
    """Synthesize hum, beeps or held notes, which are steady and pitched like a filler but are no voice."""
    partials = np.arange(1, random.integers(2, 30))
    strengths = random.random(len(partials)) / partials ** random.uniform(0, 2)
    period = int(SAMPLE_RATE / log_uniform(random, 50, 800))
    cycle = strengths @ np.sin(2 * np.pi * np.outer(partials, np.arange(period)) / period)
    note = int(log_uniform(random, 0.15, 6) * SAMPLE_RATE)
    sounding = np.repeat(random.random(length // note + 1) < 0.65, note)[:length]
    return np.resize(cycle.astype(np.float32), length) * sounding


def bang(random: Generator, length: int) -> np.ndarray:
    since = np.arange(length, dtype=np.float32) - int(random.integers(length))
    decay = np.exp(-np.abs(since) / (log_uniform(random, 0.005, 0.08) * SAMPLE_RATE))
    return coloured_noise(random, length) * decay * (since >= 0)


@dataclass(frozen=True)
class Backgrounds:
    """Noise, music and room impulse responses to mix in. Without any, noise and rooms are synthesized."""

    noise: Sequence[Clip] = ()
    music: Sequence[Clip] = ()
    rooms: Sequence[Clip] = ()

    def around(self, random: Generator, speech: np.ndarray) -> np.ndarray:
        length = len(speech)
        if random.random() < 0.45:
            speech = self.reverberated(random, speech)
        if self.noise and random.random() < 0.35:
            speech = mixed(speech, excerpt(random, self.noise, length), random.uniform(5, 35))
        if self.music and random.random() < 0.2:
            speech = mixed(speech, excerpt(random, self.music, length), random.uniform(6, 28))
        if random.random() < 0.4:
            speech = mixed(speech, coloured_noise(random, length), random.uniform(10, 45))
        if random.random() < 0.05:
            speech = mixed(speech, tones(random, length), random.uniform(12, 35))
        if random.random() < 0.04:
            speech = mixed(speech, bang(random, length), random.uniform(-30, 5))
        if random.random() < 0.2:
            ceiling = float(np.abs(speech).max()) * log_uniform(random, 0.04, 0.5)
            speech = speech.clip(-ceiling, ceiling)
        return speech

    def without_speech(self, random: Generator, length: int) -> np.ndarray:
        clips = (self.music, self.music, self.noise, ())[random.integers(4)]
        if clips:
            sound = excerpt(random, clips, length)
        else:
            sound = (tones if random.random() < 0.6 else coloured_noise)(random, length)
        return self.around(random, sound) if random.random() < 0.5 else sound

    def reverberated(self, random: Generator, speech: np.ndarray) -> np.ndarray:
        if self.rooms and random.random() < 0.75:
            response = self.rooms[int(random.integers(len(self.rooms)))].read(0, SAMPLE_RATE)
            # Starting at the direct sound keeps the labels in place.
            response = response[max(0, int(np.abs(response).argmax()) - 8) :][:LONGEST_ECHO_SAMPLES]
        else:
            decay = np.arange(LONGEST_ECHO_SAMPLES, dtype=np.float32) / SAMPLE_RATE / random.uniform(0.15, 0.9)
            response = coloured_noise(random, LONGEST_ECHO_SAMPLES) * 10 ** (-3 * decay)
        wet = signal.fftconvolve(speech, response)[: len(speech)]
        return wet if random.random() < 0.45 else mixed(speech, wet, random.uniform(-3, 12))


def background_files(folder: Path) -> list[list[Path]]:
    """Return the audio files in the subfolders `noise`, `music` and `rooms`, which may be missing."""
    return [media_under(folder / kind) if (folder / kind).is_dir() else [] for kind in BACKGROUND_KINDS]
