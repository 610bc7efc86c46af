"""Synthesize the bundled sample with Piper's public-domain LJ Speech voice. Needs espeak-ng.

    python -m experiments.recipes.sample -o fillerdet/assets/synthesized-sample.opus

It prints where the fillers were put. No model is trained on it.
"""

import argparse
import json
import subprocess
from pathlib import Path

import numpy as np
import onnxruntime
import soundfile
import soxr
from huggingface_hub import hf_hub_download

from fillerdet.audio.log_mel import FeatureSettings, log_mel
from fillerdet.core.clock import SAMPLE_RATE
from fillerdet.core.labels import FILLERS

VOICE = "rhasspy/piper-voices", "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
SCRIPT = (
    "This voice is synthesized. So,",
    "um",
    "we tried the new microphone last week, and,",
    "uh",
    "it sounded a lot better. The only problem was,",
    "um",
    "the rain on the umbrella. I think we should,",
    "uh",
    "record it again.",
)
UM = "\N{MODIFIER LETTER VERTICAL LINE}ʌm,"
VOWEL_SAMPLES, FADE_SAMPLES, TAKES = 4800, 1000, 24
# People hesitate at a lower pitch than they read at.
LOWER = 0.9
PAUSE_SECONDS = 0.2


class Voice:
    def __init__(self) -> None:
        repository, file = VOICE
        onnxruntime.set_seed(0)
        self.session = onnxruntime.InferenceSession(hf_hub_download(repository, file))
        self.config = json.loads(Path(hf_hub_download(repository, f"{file}.json")).read_bytes())

    def say(self, phonemes: str, slowness: float) -> np.ndarray:
        table = self.config["phoneme_id_map"]
        ids = [number for phoneme in f"^{phonemes}" for number in table[phoneme] + table["_"]] + table["$"]
        scales = np.array([0.5, slowness, 0.3], np.float32)
        inputs = {"input": np.array([ids]), "input_lengths": np.array([len(ids)]), "scales": scales}
        samples = soxr.resample(
            self.session.run(None, inputs)[0].ravel(), self.config["audio"]["sample_rate"], SAMPLE_RATE
        )
        audible = np.flatnonzero(np.abs(samples) > 0.02 * np.abs(samples).max())
        return samples[audible[0] : audible[-1]]

    def utter(self, text: str) -> np.ndarray:
        if text not in FILLERS:
            return self.say(phonemes_of(text), 1.0)
        # A slow vowel often comes out broken in two, so keep the steadiest of several takes.
        um = min((self.say(UM, 2.2) for _ in range(TAKES)), key=unsteadiness)
        um = soxr.resample(um, SAMPLE_RATE * LOWER, SAMPLE_RATE)
        # Asked for the vowel alone, this voice says "awl". So an uh is the start of an um.
        if text == "um":
            return um
        uh = lengthened(um[:VOWEL_SAMPLES])
        return uh * np.minimum(1, np.arange(len(uh))[::-1] / FADE_SAMPLES)


def lengthened(vowel: np.ndarray) -> np.ndarray:
    """Lengthen a vowel to a natural filler's duration, by repeating whole periods from its middle."""
    at, fade = len(vowel) * 2 // 3, np.linspace(0, 1, 400)
    back = max(range(at - 1500, at - 1200), key=lambda first: vowel[first : first + 400] @ vowel[at : at + 400])
    join = vowel[at : at + 400] * (1 - fade) + vowel[back : back + 400] * fade
    return np.concatenate([vowel[:at], join, vowel[back + 400 :]])


def unsteadiness(samples: np.ndarray) -> float:
    return float(log_mel(samples[:VOWEL_SAMPLES], FeatureSettings())[4:, :40].std(axis=0).mean())


def phonemes_of(text: str) -> str:
    espeak = subprocess.run(
        ["espeak-ng", "-q", "--ipa", "-v", "en-us", text], capture_output=True, text=True, check=True
    )
    return ". ".join(line.strip() for line in espeak.stdout.splitlines()) + text[-1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-o", "--output", type=Path, required=True)
    voice, pause = Voice(), np.zeros(int(PAUSE_SECONDS * SAMPLE_RATE), np.float32)
    pieces = [pause]
    for text in SCRIPT:
        samples = voice.utter(text)
        if text in FILLERS:
            start = sum(map(len, pieces)) / SAMPLE_RATE
            print(f"{start:.2f}\t{start + len(samples) / SAMPLE_RATE:.2f}\t{text}")
        pieces += [samples, pause[len(samples) - VOWEL_SAMPLES :] if text == "uh" else pause]
    speech = np.concatenate(pieces)
    soundfile.write(parser.parse_args().output, 0.7 * speech / np.abs(speech).max(), SAMPLE_RATE, "OPUS", format="OGG")


if __name__ == "__main__":
    main()
