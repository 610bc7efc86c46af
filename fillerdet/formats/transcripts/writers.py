"""Writing timed words as text, subtitles, JSON or a TextGrid."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from fillerdet.core.intervals import Interval
from fillerdet.core.labels import Span
from fillerdet.core.words import Word
from fillerdet.formats.escaping import one_line
from fillerdet.formats.labels.textgrid import TextGrid, interval_tier, textgrid_text
from fillerdet.formats.transcripts.cues import captions_of, in_turns, single_words
from fillerdet.formats.transcripts.subtitles import srt_of, vtt_of
from fillerdet.language.punctuation import ends_sentence

TRANSCRIPT_FORMATS = {"text": ".txt", "srt": ".srt", "vtt": ".vtt", "json": ".json", "textgrid": ".TextGrid"}
# In plain text, a longer pause starts a new line, in seconds.
BREAK_SECONDS = 0.9


def sentences_of(turn: Sequence[Word]) -> list[list[Word]]:
    sentences = [[turn[0]]]
    for before, word in pairwise(turn):
        if ends_sentence(before.text) or word.start - before.end > BREAK_SECONDS:
            sentences.append([])
        sentences[-1].append(word)
    return sentences


def joined_text(words: Iterable[Word]) -> str:
    return " ".join(one_line(word.text) for word in words)


def write_transcript(words: Sequence[Word], duration: float, format: str) -> str:
    if format == "text":
        return "".join(
            (f"{one_line(said[0].speaker)}: " if said[0].speaker else "") + f"{joined_text(said)}\n"
            for turn in in_turns(words)
            for said in sentences_of(turn)
        )
    if format == "srt":
        return srt_of((cue, cue.lines) for cue in captions_of([*single_words(words)], duration, with_names=True))
    if format == "vtt":
        cues = captions_of([*single_words(words)], duration, with_names=False)
        return vtt_of((cue, cue.lines, cue.speaker) for cue in cues)
    if format == "json":
        # As Whisper writes it, which most programs read.
        def entry(word: Word, name: str) -> dict[str, Any]:
            return {"start": round(word.start, 3), "end": round(word.end, 3), name: f" {word.text}"} | (
                {"speaker": word.speaker} if word.speaker else {}
            )

        stored = [
            entry(Word(said[0].start, max(word.end for word in said), joined_text(said), said[0].speaker), "text")
            | {"words": [entry(word, "word") for word in said]}
            for said in (cue.words for cue in captions_of(words, duration, with_names=False))
        ]
        return json.dumps({"text": f" {joined_text(words)}", "segments": stored}, ensure_ascii=False, indent=2) + "\n"
    tiers, extent = [], Interval(0, max([duration, *(word.end for word in words)]))
    for speaker in dict.fromkeys(word.speaker for word in words) or [None]:
        own = [word for word in words if word.speaker == speaker]
        name = f"{speaker} - words" if speaker else "words"
        tiers.append(interval_tier(name, tiling_spans(own), extent))
    return textgrid_text(TextGrid(extent, tiers))


def tiling_spans(words: Sequence[Word]) -> list[Span]:
    """Convert words to spans that do not overlap. A word that was stretched over a filler is shortened.

    A word with no time left is joined to its neighbour.
    """
    spans: list[Span] = []
    for word in words:
        edge = word.start
        if spans and word.start < spans[-1].end:
            edge = max(
                spans[-1].middle, min(word.start if word.duration < spans[-1].duration else spans[-1].end, word.middle)
            )
        if word.end <= edge and spans:
            spans[-1] = replace(spans[-1], label=f"{spans[-1].label} {word.text}")
        else:
            spans[-1:] = [replace(span, end=min(span.end, edge)) for span in spans[-1:]]
            spans.append(Span(round(edge, 6), round(max(word.end, edge + 0.001), 6), word.text))
            spans[-2:-1] = [replace(span, end=round(span.end, 6)) for span in spans[-2:-1]]
    return spans
