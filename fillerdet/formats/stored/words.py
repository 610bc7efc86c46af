"""A recording's recognised words, as a file beside it. Later releases must still read it."""

import json
import math
import os
import stat
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fillerdet.core.words import Word
from fillerdet.runtime.files import StrPath, replacing
from fillerdet.runtime.stored import StoredFormat

WORDS_FORMAT = StoredFormat("transcript", 1)
SUFFIX = ".words.json"


@dataclass(frozen=True)
class StoredWords:
    """The words of each audio stream that was read.

    sha256: of the recording's bytes, so that any change to it makes the words stale.
    stream: the number of the one stream that was read, or None for all.
    """

    sha256: str
    recogniser: str
    stream: int | None
    streams: list[list[Word]]


def words_path(audio: StrPath) -> Path:
    return Path(f"{audio}{SUFFIX}")


def is_stored_words(path: Path) -> bool:
    """Return whether the file is named as ours are: like a recording that lies beside it."""
    return path.name.endswith(SUFFIX) and os.path.isfile(str(path).removesuffix(SUFFIX))


def stored_word(stored: dict[str, Any]) -> Word:
    start, end, text = float(stored["start"]), float(stored["end"]), str(stored["text"] or "").strip()
    if not 0 <= start <= end < math.inf:
        raise ValueError(f"{text} runs from {start} to {end}, which is not a span of time")
    return Word(start, end, text, is_guess=bool(stored.get("guess")), is_aligned=bool(stored.get("aligned")))


def read_words(path: Path) -> StoredWords:
    with WORDS_FORMAT.reading(path) as stored:
        streams = [
            sorted((word for word in map(stored_word, stream["words"]) if word.text), key=lambda word: word.start)
            for stream in stored["streams"]
        ]
        return StoredWords(str(stored["sha256"]), str(stored["recogniser"]), stored["stream"], streams)


def word_fields(word: Word) -> dict[str, Any]:
    flags = {name: True for name, is_set in (("guess", word.is_guess), ("aligned", word.is_aligned)) if is_set}
    return {"text": word.text, "start": word.start, "end": word.end, **flags}


def write_words(words: StoredWords, audio: StrPath) -> None:
    """Write one word on each line, so that a person can correct it."""

    def line(word: Word) -> str:
        return json.dumps(word_fields(word), ensure_ascii=False)

    facts = WORDS_FORMAT.header | {"sha256": words.sha256, "recogniser": words.recogniser, "stream": words.stream}
    streams = ", ".join('{"words": [\n' + ",\n".join(map(line, stream)) + "\n]}" for stream in words.streams)
    with replacing(words_path(audio)) as file:
        # Whoever may not hear the recording may not read its words.
        os.chmod(file.name, os.stat(audio).st_mode & 0o666 | stat.S_IWUSR)
        file.write(f'{json.dumps(facts)[:-1]}, "streams": [{streams}]}}\n'.encode())
