"""The tagger: each word's vector and copy features in, its label's logits out."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from fillerdet.text.features import FEATURE_COLUMNS, SUFFIX_BUCKETS
from fillerdet.text.tagger import TEXT_LABELS

LEARNED_WORDS, WORD_CHANNELS, SUFFIX_CHANNELS = 4000, 48, 16
CHANNELS, RECURRENT_CHANNELS = 192, 128
DROPOUT, WORD_DROPOUT = 0.15, 0.08


class TaggerNetwork(nn.Module):
    """Only the commonest words learn an embedding.

    All keep their pretrained vector, which so serves unseen words too.
    """

    def __init__(self, vector_columns: int) -> None:
        super().__init__()
        self.words = nn.Embedding(LEARNED_WORDS, WORD_CHANNELS)
        self.suffixes = nn.Embedding(SUFFIX_BUCKETS, SUFFIX_CHANNELS)
        self.enter = nn.Linear(WORD_CHANNELS + SUFFIX_CHANNELS + vector_columns + FEATURE_COLUMNS, CHANNELS)
        self.local = nn.Conv1d(CHANNELS, CHANNELS, 3, padding=1)
        self.recurrent = nn.LSTM(CHANNELS, RECURRENT_CHANNELS, 2, batch_first=True, bidirectional=True)
        self.dropout = nn.Dropout(DROPOUT)
        self.classify = nn.Linear(2 * RECURRENT_CHANNELS, 1 + len(TEXT_LABELS))
        for table in (self.words, self.suffixes):
            nn.init.normal_(table.weight, std=0.1)

    def embed(self, words: Tensor, suffixes: Tensor, features: Tensor) -> Tensor:
        is_learned = words < LEARNED_WORDS
        if self.training:
            is_learned &= torch.rand(words.shape) > WORD_DROPOUT
        return self.enter(torch.cat([self.words(words * is_learned), self.suffixes(suffixes), features], dim=-1))

    def logits(self, embedded: Tensor) -> Tensor:
        hidden = self.dropout(embedded.relu())
        hidden = hidden + self.local(hidden.transpose(1, 2)).transpose(1, 2).relu()
        return self.classify(self.dropout(self.recurrent(hidden)[0]))

    def forward(self, words: Tensor, suffixes: Tensor, features: Tensor) -> Tensor:
        """Class 0 is a fluent word."""
        return self.logits(self.embed(words, suffixes, features))

    def logits_of(self, passages: Sequence[Sequence[str]], inputs: Mapping[str, np.ndarray | Tensor]) -> Tensor:
        """A larger network may read the `passages` themselves too."""
        return self(**{name: torch.as_tensor(values) for name, values in inputs.items()})
