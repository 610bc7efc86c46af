"""Recognising words and their times, with a CTC model or with Whisper."""

from collections.abc import Callable
from functools import cache
from itertools import groupby
from threading import Lock
from typing import Any

import numpy as np
import torch
from transformers import AutoConfig, AutoModelForCTC, AutoModelForSpeechSeq2Seq, AutoProcessor, pipeline

from fillerdet.core.clock import SAMPLE_RATE
from fillerdet.core.words import GuessedWord, Word
from fillerdet.methods.candidates.quantised import with_8_bit_products
from fillerdet.runtime.cpu import has_fast_bfloat16
from fillerdet.runtime.pretrained import DEVICE, loading, one_core, pretrained

Recogniser = Callable[[np.ndarray], list[Word]]

# The mean confidence of tokens. Parakeet has about 0.9 on learners' English, and 0.6 on other languages.
UNDERSTOOD = 0.78
WORD_BOUNDARIES = "\N{LOWER ONE EIGHTH BLOCK}| "


class CtcRecogniser:
    """A CTC recogniser. Its times mark the tokens, which are shorter than the spoken words."""

    def __init__(self, name: str) -> None:
        self.model = pretrained(AutoModelForCTC.from_pretrained, name, dtype=torch.float32).to(DEVICE)
        if DEVICE == "cpu":
            with_8_bit_products(self.model, name)
        self.processor = pretrained(AutoProcessor.from_pretrained, name)

    def __call__(self, samples: np.ndarray) -> list[Word]:
        with one_core():
            inputs = self.processor(audio=samples, sampling_rate=SAMPLE_RATE, return_tensors="pt")
            chances, tokens = self.model(**inputs.to(DEVICE)).logits[0].softmax(dim=-1).max(dim=-1)
        best = tokens.tolist()
        confidence = float(chances[tokens != self.model.config.pad_token_id].mean())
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
        return [GuessedWord(*word) for word in words] if confidence < UNDERSTOOD else words


class WhisperRecogniser:
    """A Whisper recogniser. Its word times leave no gaps, so they include the fillers between words."""

    def __init__(self, name: str) -> None:
        precision = torch.bfloat16 if DEVICE == "cpu" and has_fast_bfloat16() else torch.float32
        processor = pretrained(AutoProcessor.from_pretrained, name)
        self.pipeline: Any = pipeline(
            "automatic-speech-recognition",
            pretrained(AutoModelForSpeechSeq2Seq.from_pretrained, name, dtype=precision),
            tokenizer=processor.tokenizer,
            feature_extractor=processor.feature_extractor,
            device=DEVICE,
        )
        self.turn = Lock()  # It fills every core by itself.
        self.options: dict[str, object] = {"num_beams": 1}

    def __call__(self, samples: np.ndarray) -> list[Word]:
        with self.turn:
            chunks = self.pipeline(samples, return_timestamps="word", generate_kwargs=dict(self.options))["chunks"]
        timed = ((*chunk["timestamp"], chunk["text"].strip()) for chunk in chunks)
        return [Word(start, max(start, end or start), text) for start, end, text in timed if start is not None]


@cache
def load_recogniser(name: str) -> Recogniser:
    with loading(name, "--recogniser"):
        is_whisper = pretrained(AutoConfig.from_pretrained, name).model_type == "whisper"
        return WhisperRecogniser(name) if is_whisper else CtcRecogniser(name)
