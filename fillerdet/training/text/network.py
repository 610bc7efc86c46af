"""The tagger's network, which maps each word's vector and copy features to label logits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from fillerdet.text.tagging.features import FEATURE_COLUMNS, SUFFIX_BUCKETS
from fillerdet.text.tagging.tags import TEXT_LABELS

SUFFIX_CHANNELS, WORD_DROPOUT = 16, 0.08


@dataclass(frozen=True)
class TaggerSize:
    vector_columns: int = 96
    learned_words: int = 4000
    word_channels: int = 48
    channels: int = 192
    recurrent_channels: int = 128
    dropout: float = 0.15
    encoder_channels: int = 0


class TaggerNetwork(nn.Module):
    """A bidirectional LSTM tagger. Only frequent words learn an embedding, but all have a pretrained vector."""

    def __init__(self, size: TaggerSize) -> None:
        super().__init__()
        self.size = size
        self.words = nn.Embedding(size.learned_words, size.word_channels)
        self.suffixes = nn.Embedding(SUFFIX_BUCKETS, SUFFIX_CHANNELS)
        self.enter = nn.Linear(
            size.word_channels + SUFFIX_CHANNELS + size.vector_columns + FEATURE_COLUMNS, size.channels
        )
        self.local = nn.Conv1d(size.channels, size.channels, 3, padding=1)
        self.recurrent = nn.LSTM(size.channels, size.recurrent_channels, 2, batch_first=True, bidirectional=True)
        self.dropout = nn.Dropout(size.dropout)
        self.classify = nn.Linear(2 * size.recurrent_channels, 1 + len(TEXT_LABELS))
        for table in (self.words, self.suffixes):
            nn.init.normal_(table.weight, std=0.1)
        if size.encoder_channels:
            # These start at zero, so that a network that has learned without an encoder loses nothing.
            self.joined = nn.Linear(size.encoder_channels, size.channels)
            self.direct = nn.Linear(size.encoder_channels, self.classify.out_features)
            for parameter in (*self.joined.parameters(), *self.direct.parameters()):
                nn.init.zeros_(parameter)

    def embed(self, words: Tensor, suffixes: Tensor, features: Tensor) -> Tensor:
        is_learned = words < self.size.learned_words
        if self.training:
            is_learned &= torch.rand(words.shape) > WORD_DROPOUT
        return self.enter(torch.cat([self.words(words * is_learned), self.suffixes(suffixes), features], dim=-1))

    def states(self, embedded: Tensor) -> Tensor:
        hidden = self.dropout(embedded.relu())
        hidden = hidden + self.local(hidden.transpose(1, 2)).transpose(1, 2).relu()
        return self.dropout(self.recurrent(hidden)[0])

    def logits_and_states(
        self, words: Tensor, suffixes: Tensor, features: Tensor, encoded: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """Return the logits, and the LSTM's states for auxiliary tasks. `encoded` is a text encoder's output."""
        embedded = self.embed(words, suffixes, features)
        states = self.states(embedded if encoded is None else embedded + self.joined(encoded))
        return self.classify(states) if encoded is None else self.classify(states) + self.direct(encoded), states

    def forward(self, words: Tensor, suffixes: Tensor, features: Tensor, encoded: Tensor | None = None) -> Tensor:
        """Return logits (batch, words, classes). Class 0 is a fluent word."""
        return self.logits_and_states(words, suffixes, features, encoded)[0]

    def logits_of(self, passages: Sequence[Sequence[str]], inputs: Mapping[str, np.ndarray | Tensor]) -> Tensor:
        """Return the logits for prepared `inputs`. A subclass with its own encoder also reads the `passages`."""
        return self(**{name: torch.as_tensor(values) for name, values in inputs.items()})
