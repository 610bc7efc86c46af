"""A tagger's pretrained text encoder, which gives each word a vector that depends on its sentence."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from fillerdet.runtime.onnx_sessions import open_graph

ENCODER_FILE, PIECES_FILE = "encoder.onnx", "pieces.txt"
MOST_PIECES_A_WORD = 5


class WordPieces:
    """Split words into the encoder's pieces. `vocabulary` lists the pieces in the order of their numbers."""

    def __init__(self, vocabulary: Sequence[str]) -> None:
        from tokenizers import BertWordPieceTokenizer  # Only a tagger with an encoder pays for the import.

        numbers = {piece: number for number, piece in enumerate(vocabulary)}
        self.tokenizer: Any = BertWordPieceTokenizer(numbers)
        self.first, self.last, self.unknown = (numbers[name] for name in ("[CLS]", "[SEP]", "[UNK]"))
        self.of_word = lru_cache(200_000)(self.split)

    def split(self, word: str) -> list[int]:
        text = word[:100].replace("\u2019", "'").encode(errors="replace").decode()
        pieces = self.tokenizer.encode(text, add_special_tokens=False).ids or [self.unknown]
        # The last piece holds the punctuation.
        return pieces if len(pieces) <= MOST_PIECES_A_WORD else [*pieces[: MOST_PIECES_A_WORD - 1], pieces[-1]]

    def of(self, words: Sequence[str]) -> tuple[list[int], list[int]]:
        """Return the pieces of a passage, and the place of each word's first piece."""
        split = [[self.first], *map(self.of_word, words), [self.last]]
        return [*chain(*split)], [*accumulate(map(len, split[:-2]))]


class Encoded(NamedTuple):
    """`states` is (words, channels). `gaps` has each word's log odds that words are missing just before it."""

    states: np.ndarray
    gaps: np.ndarray


class TextEncoder:
    def __init__(self, folder: Path) -> None:
        self.folder, self.graph = folder, open_graph(folder / ENCODER_FILE)
        self.pieces = WordPieces((folder / PIECES_FILE).read_text("utf-8").split("\n"))

    def encoded(self, words: Sequence[str]) -> Encoded:
        """Encode one passage. In a batch, the 8-bit scales would make its result depend on the others."""
        pieces, firsts = self.pieces.of(words)
        rows = self.graph.run(None, {"pieces": np.array([pieces])})[0][0, firsts]
        return Encoded(rows[:, :-1], rows[:, -1])
