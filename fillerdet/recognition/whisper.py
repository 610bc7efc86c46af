"""Recognising words with Whisper."""

from threading import Lock
from typing import Any

import numpy as np
import torch
from transformers import AutoModelForSpeechSeq2Seq, AutoProcessor, GenerationConfig, pipeline

from fillerdet.core.words import Word
from fillerdet.runtime.cpu import has_fast_bfloat16
from fillerdet.runtime.pretrained import DEVICE, pretrained


class WhisperRecogniser:
    """A Whisper recogniser. Its word times leave no gaps, so they include the fillers between words."""

    def __init__(self, name: str) -> None:
        precision = torch.bfloat16 if DEVICE == "cpu" and has_fast_bfloat16() else torch.float32
        processor = pretrained(AutoProcessor.from_pretrained, name)
        model = pretrained(AutoModelForSpeechSeq2Seq.from_pretrained, name, dtype=precision)
        # A cached model loads without this file, and then cannot time its words.
        model.generation_config = pretrained(GenerationConfig.from_pretrained, name)
        self.pipeline: Any = pipeline(
            "automatic-speech-recognition",
            model,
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
