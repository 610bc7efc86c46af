"""Words and their times, from a CTC model or from Whisper."""

from collections.abc import Callable
from functools import cache
from itertools import groupby
from typing import Any

import numpy as np
import torch
from transformers import AutoConfig, AutoModelForCTC, AutoProcessor, pipeline

from fillerdet.candidates.pretrained import DEVICE, PRECISION, TURN, loading
from fillerdet.core.clock import SAMPLE_RATE
from fillerdet.core.words import Word

Recogniser = Callable[[np.ndarray], list[Word]]

WORD_BOUNDARIES = "\N{LOWER ONE EIGHTH BLOCK}| "


class CtcRecogniser:
    """Its times mark tokens, which are shorter than the words."""

    def __init__(self, name: str) -> None:
        self.model = AutoModelForCTC.from_pretrained(name, dtype=PRECISION).to(DEVICE)
        self.processor = AutoProcessor.from_pretrained(name)

    def __call__(self, samples: np.ndarray) -> list[Word]:
        inputs = self.processor(audio=samples, sampling_rate=SAMPLE_RATE, return_tensors="pt")
        with TURN, torch.inference_mode():
            best = self.model(**inputs.to(device=DEVICE, dtype=PRECISION)).logits[0].argmax(dim=-1).tolist()
        tokenizer, step = self.processor.tokenizer, len(samples) / SAMPLE_RATE / len(best)
        silent = {self.model.config.pad_token_id, *tokenizer.all_special_ids}
        words: list[Word] = []
        frame, word_is_open = 0, False
        for number, repeats in groupby(best):
            start, frame = frame, frame + len(list(repeats))
            token = tokenizer.convert_ids_to_tokens(number) or ""
            letters = token.lstrip(WORD_BOUNDARIES).lower()
            word_is_open &= len(letters) == len(token)
            if letters and number not in silent:
                before = words.pop() if word_is_open else Word(start * step, 0, "")
                words.append(Word(before.start, frame * step, before.text + letters))
                word_is_open = True
        return words


class WhisperRecogniser:
    """Its words touch each other, and so swallow the fillers between them."""

    def __init__(self, name: str) -> None:
        self.pipeline: Any = pipeline("automatic-speech-recognition", name, dtype=PRECISION, device=DEVICE)
        self.options: dict[str, object] = {"num_beams": 1}

    def __call__(self, samples: np.ndarray) -> list[Word]:
        with TURN:
            chunks = self.pipeline(samples, return_timestamps="word", generate_kwargs=dict(self.options))["chunks"]
        timed = ((*chunk["timestamp"], chunk["text"].strip()) for chunk in chunks)
        return [Word(start, max(start, end or start), text) for start, end, text in timed if start is not None]


@cache
def load_recogniser(name: str) -> Recogniser:
    with loading(name, "--recogniser"):
        is_whisper = AutoConfig.from_pretrained(name).model_type == "whisper"
        return WhisperRecogniser(name) if is_whisper else CtcRecogniser(name)
