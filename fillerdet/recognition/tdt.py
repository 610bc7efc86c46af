"""Recognising words with a token-and-duration transducer (TDT), such as Parakeet v3."""

from collections.abc import Callable, Iterator
from functools import partial
from statistics import fmean

import numpy as np
import torch
from torch import Tensor, nn
from transformers import AutoModelForTDT, AutoProcessor

from fillerdet.core.clock import SAMPLE_RATE
from fillerdet.core.words import Word
from fillerdet.recognition.tokens import Token, joined_tokens
from fillerdet.recognition.word_edges import aligned_words
from fillerdet.runtime.pretrained import DEVICE, one_core, pretrained
from fillerdet.runtime.quantised import QuantisedLinear, with_8_bit_products

# The mean probability of tokens. It is over 0.9 in a language that Parakeet v3 knows, and about 0.6 in others.
UNDERSTOOD = 0.76
FRAMES_AT_ONCE = 32

State = list[tuple[Tensor, Tensor]]


class KeptPositions(nn.Module):
    """A projection of relative positions that is computed once. A shorter window has the middle of a longer one's."""

    def __init__(self, projection: nn.Module) -> None:
        super().__init__()
        self.projection, self.kept = projection, torch.zeros(1, 0, 0)

    def forward(self, positions: Tensor) -> Tensor:
        if (kept := self.kept).shape[1] < positions.shape[1]:
            kept = self.kept = self.projection(positions)
        return kept.narrow(1, (kept.shape[1] - positions.shape[1]) // 2, positions.shape[1])


class SubsamplingInParts(nn.Module):
    """The encoder's first convolutions, on a few seconds at a time. On a whole window they would take 250 MB."""

    def __init__(self, subsampling: nn.Module, factor: int) -> None:
        super().__init__()
        self.subsampling, self.factor = subsampling, factor

    def forward(self, features: Tensor, mask: None = None) -> Tensor:
        # A frame depends on less than one frame's hops before it, and on none after it.
        size = FRAMES_AT_ONCE * self.factor
        parts = [
            self.subsampling(features[:, max(0, first - self.factor) : first + size])[:, bool(first) :]
            for first in range(0, features.shape[1], size)
        ]
        return torch.cat(parts, dim=1)


class TdtRecogniser:
    """A TDT recogniser. It has its own greedy search, as `generate` keeps state in the model, which threads share."""

    def __init__(self, name: str) -> None:
        self.model = pretrained(AutoModelForTDT.from_pretrained, name, dtype=torch.float32).to(DEVICE)
        self.processor = pretrained(AutoProcessor.from_pretrained, name)
        if DEVICE == "cpu":
            with_8_bit_products(self.model, name)
        for layer in self.model.encoder.layers:
            layer.self_attn.relative_k_proj = KeptPositions(layer.self_attn.relative_k_proj)
        self.gates = [*map(gate_layer, self.model.decoder.lstm.all_weights)]
        hops = self.model.config.encoder_config.subsampling_factor
        self.model.encoder.subsampling = SubsamplingInParts(self.model.encoder.subsampling, hops)
        self.step_seconds = hops * self.processor.feature_extractor.hop_length / SAMPLE_RATE

    def __call__(self, samples: np.ndarray) -> list[Word]:
        return aligned_words(self.coarse_words(samples), samples)

    def coarse_words(self, samples: np.ndarray) -> list[Word]:
        """Return the words with the transducer's own times, which come in steps of 80 ms."""
        with one_core():
            features = self.processor.feature_extractor(samples, sampling_rate=SAMPLE_RATE, return_tensors="pt")
            frames = self.model.get_audio_features(features.input_features.to(DEVICE)).pooler_output[0]
            found = list(self.search(frames))
        is_guess = bool(found) and fmean(chance for _, chance in found) < UNDERSTOOD
        return joined_tokens((token for token, _ in found), is_guess)

    def search(self, frames: Tensor) -> Iterator[tuple[Token, float]]:
        """Yield the likeliest tokens of the encoder's (frames, features), each with its probability."""
        config, tokenizer = self.model.config, self.processor.tokenizer
        zeros = frames.new_zeros(1, frames.shape[1])
        expected, state = self.predicted(config.blank_token_id, [(zeros, zeros)] * len(self.gates))
        at = on_this_frame = 0
        while at < len(frames):
            logits = self.model.joint(expected, frames[at : at + 1])[0]
            chance, best = logits[: config.vocab_size].softmax(dim=0).max(dim=0)
            number, steps = int(best), config.durations[int(logits[config.vocab_size :].argmax())]
            on_this_frame += 1
            if number == config.blank_token_id or on_this_frame >= config.max_symbols_per_step:
                steps = max(steps, 1)
            if number != config.blank_token_id:
                expected, state = self.predicted(number, state)
                if not (text := tokenizer.convert_ids_to_tokens(number)).startswith("<"):
                    yield Token(at * self.step_seconds, (at + max(steps, 1)) * self.step_seconds, text), float(chance)
            at, on_this_frame = at + steps, 0 if steps else on_this_frame

    def predicted(self, token: int, state: State) -> tuple[Tensor, State]:
        """Advance the prediction network by one token. Its LSTM is unrolled here, so that it can run in int8."""
        hidden, after = self.model.decoder.embedding.weight[token : token + 1], []
        for gates, (before, cell) in zip(self.gates, state, strict=True):
            admit, keep, new, show = gates(torch.cat([hidden, before], dim=1)).chunk(4, dim=1)
            cell = keep.sigmoid() * cell + admit.sigmoid() * new.tanh()
            hidden = show.sigmoid() * cell.tanh()
            after.append((hidden, cell))
        return self.model.decoder.decoder_projector(hidden), after


def gate_layer(weights: list[Tensor]) -> Callable[[Tensor], Tensor]:
    """Return one LSTM layer's four gates, as a linear layer on its input and its last output."""
    of_input, of_output, *biases = (weight.detach() for weight in weights)
    weight, bias = torch.cat([of_input, of_output], dim=1), biases[0] + biases[1]
    return QuantisedLinear(weight, bias) if DEVICE == "cpu" else partial(nn.functional.linear, weight=weight, bias=bias)
