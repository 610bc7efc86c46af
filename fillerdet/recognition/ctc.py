"""Recognising words with a CTC model."""

from itertools import groupby

import numpy as np
import torch
from transformers import AutoModelForCTC, AutoProcessor

from fillerdet.core.clock import SAMPLE_RATE
from fillerdet.core.words import Word
from fillerdet.recognition.tokens import Token, joined_tokens
from fillerdet.runtime.pretrained import DEVICE, one_core, pretrained
from fillerdet.runtime.quantised import with_8_bit_products

# The mean confidence of tokens. Parakeet CTC has about 0.9 on learners' English, and 0.6 on other languages.
UNDERSTOOD = 0.78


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
        frame, found = 0, []
        for number, repeats in groupby(best):
            start, frame = frame, frame + len(list(repeats))
            token = tokenizer.convert_ids_to_tokens(number) or ""
            if number not in silent or token == "|":
                found.append(Token(start * step, frame * step, token.lower()))
        return joined_tokens(found, is_guess=confidence < UNDERSTOOD)
