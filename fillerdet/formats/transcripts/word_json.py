"""The JSON that recognisers and aligners write: finding its words, their times and their speakers.

It knows Whisper and its API, WhisperX, whisper.cpp, transformers, Deepgram, AssemblyAI, AWS, Google, Rev and Vosk,
and the Montreal Forced Aligner.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple

from fillerdet.core.errors import FillerdetError
from fillerdet.formats.labels.marks import Mark
from fillerdet.formats.labels.own_tiers import speaker_of_tier
from fillerdet.formats.labels.tiers import WORD_TIER_NAME
from fillerdet.formats.times import TimeReader
from fillerdet.formats.transcripts.json_times import times_of
from fillerdet.language.vocabulary import spelling
from fillerdet.runtime.files import StrPath

TEXT_KEYS = ("punctuated_word", "word", "text", "value", "content")
SPEAKER_KEYS = ("speaker", "speaker_label", "speakerLabel", "speaker_id", "speakerTag", "speaker_tag")
WORD_LISTS = ("words", "word_segments", "chunks", "items", "elements", "result")
PARTS = ("results", "channels", "segments", "transcription", "monologues", "utterances", "response", "streams")
# Aligners' rounding can put an end this far before its start.
REVERSED_SECONDS = 0.25


class Entry(NamedTuple):
    """A word as it is stored in `node`. Its times are None where it has none."""

    node: Any
    start: Any
    end: Any
    text: str
    speaker: str | None


def text_slots(node: Any) -> list[tuple[Any, Any]]:
    """Return (container, key) for each place that stores a node's text."""
    if isinstance(node, list):
        return [(node, 2)]
    holder = (node.get("alternatives") or [node])[0]
    return [(holder, key) for key in TEXT_KEYS if isinstance(holder.get(key), str)]


def entry_of(node: Any, speaker: str | None) -> Entry:
    text = next((holder[key] for holder, key in text_slots(node)), "")
    return Entry(node, *times_of(node), text, speaker_in(node, speaker))


def speaker_in(node: Any, inherited: str | None) -> str | None:
    named = (str(node[key]) for key in SPEAKER_KEYS if isinstance(node, dict) and node.get(key) is not None)
    return next(named, inherited)


def entries_in(node: Any, speaker: str | None = None) -> Iterator[Entry]:
    """Yield the entries of the smallest parts that have text. A segment without words is one entry."""
    if isinstance(node, list | tuple):
        for part in node:
            yield from (
                entries_in(part, speaker)
                if isinstance(part, dict)
                else [entry_of(part if isinstance(part, list) else list(part), speaker)]
            )
        return
    speaker = speaker_in(node, speaker)
    if tiers := node.get("tiers"):
        for name in filter(WORD_TIER_NAME.search, tiers):
            yield from (entry_of(entry, speaker_of_tier(name)) for entry in tiers[name]["entries"])
    elif key := next(
        (key for key in (*WORD_LISTS, *PARTS) if node.get(key) and isinstance(node[key], list | dict)), None
    ):
        yield from entries_under(node, key, speaker)
    elif node.get("alternatives") and "words" in node["alternatives"][0]:
        yield from entries_in(node["alternatives"][0]["words"], speaker)
    elif "offsets" in node and node.get("tokens"):
        yield from (entry for entry in entries_in(node["tokens"], speaker) if not entry.text.startswith("[_"))
    elif text_slots(node):
        yield entry_of(node, speaker)


def entries_under(node: dict[str, Any], key: str, speaker: str | None) -> Iterator[Entry]:
    if key == "channels":
        for number, part in enumerate(node[key], start=1):
            yield from entries_in(part, f"channel {number}" if len(node[key]) > 1 else speaker)
    elif key == "results" and isinstance(node[key], list):
        parts = [[*entries_in(part, channel_of(part) or speaker)] for part in node[key]]
        # With diarisation, Google's last result has every word again, now with its speaker.
        is_summary = len(parts) > 1 and parts[0] and parts[-1] and parts[-1][0][1:4] == parts[0][0][1:4]
        yield from parts[-1] if is_summary else chain(*parts)
    elif isinstance(turns := node.get("speaker_labels"), dict):
        # AWS's older files name the speakers apart from the words.
        speakers = {item["start_time"]: speaker_in(turn, None) for turn in turns["segments"] for item in turn["items"]}
        for entry in entries_in(node[key], speaker):
            yield entry._replace(speaker=entry.speaker or speakers.get(entry.start))
    else:
        yield from entries_in(node[key], speaker)


def channel_of(result: Any) -> str | None:
    number = isinstance(result, dict) and (result.get("channelTag") or result.get("channel_tag"))
    return f"channel {number}" if number else None


def unit_of(stored: Any) -> str:
    """Return the time unit, "s" or "ms". whisper.cpp and AssemblyAI use milliseconds."""
    keys = stored.keys() if isinstance(stored, dict) else set()
    if keys & {"transcription", "audio_url", "audio_duration", "acoustic_model"}:
        return "ms"
    words = stored["words"] if "words" in keys and isinstance(stored["words"], list) else []
    is_assembly = all({"text", "confidence"} <= word.keys() and isinstance(word.get("start"), int) for word in words)
    return "ms" if words and is_assembly else "s"


def word_entries(stored: Any, origin: StrPath) -> list[list[Entry]]:
    """Group the entries by word. Punctuation may have its own entry, and Whisper splits some words."""
    words: list[list[Entry]] = []
    try:
        entries = [entry for entry in entries_in(stored) if entry.text.strip()]
        # Whisper starts each word with a space, so an entry without one is a piece of the word before.
        spaced = sum(entry.text[0] == " " for entry in entries)
        is_tokens = spaced > len(entries) / 2 or (spaced > 0 and isinstance(stored, dict) and "transcription" in stored)
    except (AttributeError, LookupError, TypeError, ValueError, RecursionError) as error:
        raise FillerdetError(f"{origin}: this JSON holds no words with times that we can find") from error
    for entry in entries:
        if words and (entry.text[0] != " " if is_tokens else entry.start is None and not spelling(entry.text)):
            words[-1].append(entry)
        else:
            words.append([entry])
    return words


def text_of(entries: Sequence[Entry]) -> str:
    return "".join(entry.text for entry in entries).strip()


def json_marks(stored: Any, origin: StrPath, needs_times: bool = True) -> list[Mark]:
    """Return a mark for each word.

    A word with no time, such as a numeral in WhisperX, is put between its neighbours.
    """
    words, unit = word_entries(stored, origin), unit_of(stored)
    is_untimed = needs_times and not any(word[0].start is not None for word in words)
    if is_untimed if words else not is_empty_transcript(stored):
        raise FillerdetError(f"{origin}: has no word times; have the recogniser time each word")
    time = TimeReader(str(value) for word in words for value in (word[0].start, word[-1].end))
    marks: list[Mark] = []
    untimed: list[Mark] = []

    def place_untimed(start: float, end: float) -> None:
        step = (end - start) / max(1, len(untimed))
        marks.extend(
            replace(mark, start=start + n * step, end=start + (n + 1) * step) for n, mark in enumerate(untimed)
        )
        untimed.clear()

    for number, word in enumerate(words, start=1):
        mark = Mark(0, 0, text_of(word), f"{origin} word {number}", speaker=word[0].speaker)
        if word[0].start is None:
            untimed.append(mark)
            continue
        last = next((entry.end for entry in reversed(word) if entry.end is not None), word[0].start)
        start, end = (time(str(value), mark.where, unit) for value in (word[0].start, last))
        place_untimed(min(max(marks[-1].end if marks else 0, start - 2 * len(untimed)), start), start)
        marks.append(replace(mark, start=start, end=start if 0 < start - end <= REVERSED_SECONDS else end))
    reached = marks[-1].end if marks else 0
    place_untimed(reached, reached + len(untimed))
    return marks


def is_empty_transcript(stored: Any) -> bool:
    return stored == [] or (isinstance(stored, dict) and bool(stored.keys() & {*WORD_LISTS, *PARTS, "tiers"}))
