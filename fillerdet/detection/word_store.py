"""Keeping a recording's recognised words beside it, so that it is recognised only once."""

import hashlib
import os
from dataclasses import dataclass
from functools import lru_cache

from fillerdet.core.errors import FillerdetError
from fillerdet.core.words import Word
from fillerdet.formats.stored.words import StoredWords, read_words, words_path, write_words
from fillerdet.runtime.files import file_identity


@lru_cache(1000)
def sha256_of(identity: tuple[str, int, int]) -> str:
    with open(identity[0], "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@dataclass(frozen=True)
class WordStore:
    """The stored words of recordings. Unless the `recogniser` `is_named` by the user, those of any other will do."""

    recogniser: str
    is_named: bool
    stream: int | None

    def read(self, path: str | None) -> list[list[Word]] | None:
        """Return the words of each audio stream, or None if there are none of the recording as it is now."""
        if not (path and os.path.isfile(path) and words_path(path).is_file()):
            return None
        try:
            stored = read_words(words_path(path))
        except FillerdetError as error:  # It may hold a person's corrections, so it is not replaced.
            raise FillerdetError(f"{error}; mend it, or move it away to recognise the words again") from error
        is_wanted = stored.stream == self.stream and (stored.recogniser == self.recogniser or not self.is_named)
        return stored.streams if is_wanted and stored.sha256 == sha256_of(file_identity(path)) else None

    def write(self, path: str, identity: tuple[str, int, int], streams: list[list[Word]]) -> None:
        """Store the words, unless the recording has changed since it had this `identity`."""
        if identity == file_identity(path):
            write_words(StoredWords(sha256_of(identity), self.recogniser, self.stream, streams), path)
