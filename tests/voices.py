"""A toy voice with known fillers, so that training is tested without real speech."""

import numpy as np
import soundfile
from scipy import signal

RATE = 16_000
VOWELS = [(300, 2300), (450, 2000), (320, 800), (480, 900)]


def vowel(seconds, pitches, formants):
    phase = np.cumsum(np.linspace(*pitches, int(seconds * RATE))) / RATE
    sound = phase % 1 - 0.5
    for hertz in formants:
        sound = signal.lfilter([1], [1, -2 * 0.98 * np.cos(2 * np.pi * hertz / RATE), 0.98**2], sound)
    return 0.3 * sound / np.abs(sound).max() * signal.windows.tukey(len(sound), 0.2)


def talk(seed, fillers=6):
    """Samples, and (start, end, label) of each filler."""
    random = np.random.default_rng(seed)
    pitch, pause = random.uniform(100, 200), np.zeros(RATE // 5)
    pieces, spans = [], []
    for number in range(fillers):
        for _ in range(5):
            pieces.append(vowel(0.16, pitch * random.uniform(0.8, 1.4, 2), VOWELS[random.integers(4)]))
        label = ("uh", "um")[number % 2]
        filler = vowel(0.4, (pitch, pitch), (650, 1250) if label == "uh" else (250, 1250))
        start = (sum(map(len, pieces)) + len(pause)) / RATE
        spans.append((round(start, 2), round(start + 0.4, 2), label))
        pieces += [pause, filler, pause]
    samples = np.concatenate(pieces)
    return samples + random.normal(0, 1e-3, len(samples)), spans


def write_toy_corpus(folder, recordings=4, rename=None):
    """Recordings with Audacity labels beside them."""
    folder.mkdir(parents=True, exist_ok=True)
    for seed in range(recordings):
        samples, spans = talk(seed)
        soundfile.write(folder / f"talk{seed}.wav", samples, RATE)
        lines = (f"{start}\t{end}\t{(rename or {}).get(label, label)}\n" for start, end, label in spans)
        (folder / f"talk{seed}.txt").write_text("".join(lines))
    return folder
