"""Show what cleaning takes out, and the doubtful edits that it leaves: as a diff, a page or a table."""

import json
from collections.abc import Iterator, Mapping
from html import escape, unescape
from itertools import groupby
from typing import NamedTuple

from fillerdet.core.labels import FILLER_GROUP, FRAGMENT, MARKER, REPAIR, REPEAT
from fillerdet.formats.documents.cues import MARKUP
from fillerdet.formats.documents.passages import Token
from fillerdet.formats.escaping import clock_time, one_line, records_as_csv
from fillerdet.language.punctuation import ends_sentence
from fillerdet.runtime.stored import StoredFormat
from fillerdet.text.cleaning import CleanText
from fillerdet.text.tagging.tags import KEEP, edits_in, kind_of

WORD_COLUMNS = ("file", "line", "index", "word", "label", "confidence")
COLOURS = {REPAIR: "#d2404e", REPEAT: "#5b67dd", FRAGMENT: "#8b92a3", MARKER: "#16a06a", FILLER_GROUP: "#f0a030"}
LONGEST_LINE_WORDS = 25


class Piece(NamedTuple):
    """A part of a line. An edit has a `label`, and is either `gone` or kept as doubtful."""

    text: str
    label: str = ""
    confidence: float = 0
    gone: bool = False


def pieces_by_cue(result: CleanText) -> list[list[Piece]]:
    """Return each cue's whole text, split where its edits begin and end."""
    speech = result.speech
    found: dict[Token, tuple[Token, Piece]] = {}
    for passage, tags in zip(speech.passages, result.tags, strict=True):
        for places in edits_in(tags):
            label = kind_of({tags[at].doubt or tags[at].label for at in places})
            edit = passage[places[0]], Piece("", label, tags[places[0]].confidence, tags[places[0]].label != KEEP)
            found |= {passage[at]: edit for at in places}
    found |= {copy: found[original] for copy, original in speech.copies.items() if original in found}
    pieces = [[Piece(cue.text)] for cue in speech.cues]
    for number, tokens in groupby(sorted(found), lambda token: token.cue):
        text, pieces[number], reached = speech.cues[number].text, [], 0
        last: Token | None = None
        for token in tokens:
            between = text[reached : token.first]
            if last and found[last] == found[token] and not between.strip(" "):
                pieces[number][-1] = pieces[number][-1]._replace(text=pieces[number][-1].text + between + token.text)
            else:
                pieces[number] += [Piece(between), found[token][1]._replace(text=token.text)]
            last, reached = token, token.stop
        pieces[number].append(Piece(text[reached:]))
    return pieces


def lines_of(result: CleanText) -> Iterator[list[Piece]]:
    """Yield each line or cue with its time and speaker. Timed words are joined into sentences."""
    cues = result.speech.cues
    line: list[Piece] = []
    for number, (cue, pieces) in enumerate(zip(cues, pieces_by_cue(result), strict=True)):
        if cue.time and not (cue.is_speech and cue.text.strip()):
            continue
        if result.suffix == ".vtt":  # As a player shows it.
            pieces = [piece._replace(text=unescape(MARKUP.sub("", piece.text))) for piece in pieces]
        if not line and cue.time:
            is_named = not cue.speaker or cue.speaker in "".join(piece.text for piece in pieces)
            speaker = "" if is_named else f"{cue.speaker}: "
            line, first = [Piece(f"{clock_time(cue.time.start)}  {speaker}")], number
        line += pieces
        later = cues[number + 1] if number + 1 < len(cues) else None
        is_word = cue.time and not any(map(str.isspace, cue.text)) and not ends_sentence(cue.text)
        if (
            is_word
            and later
            and (later.speaker, later.stream) == (cue.speaker, cue.stream)
            and number - first < LONGEST_LINE_WORDS
        ):
            line.append(Piece(" "))
        else:
            yield line
            line = []
    yield from [line] if line else []


def struck_through(result: CleanText, on_terminal: bool) -> str:
    """Return the text with its edits marked, and under each line a row for each of its edits."""
    marks = {True: ("\x1b[9;31m", "\x1b[0m"), False: ("\x1b[4;33m", "\x1b[0m")}
    marks = marks if on_terminal else {True: ("[-", "-]"), False: ("[?", "?]")}
    rows = []
    for line in lines_of(result):
        shown = (one_line(own.text).join(marks[own.gone]) if own.label else one_line(own.text) for own in line)
        rows.append("".join(shown).rstrip())
        for edit in (own for own in line if own.label):
            sign, verdict = ("-", "") if edit.gone else ("?", ", kept")
            rows.append(f"    {sign} {edit.confidence:.2f} {edit.label}{verdict}: {one_line(edit.text)}")
    return "\n".join(rows).rstrip("\n") + "\n"


def as_page(results: Mapping[str, CleanText]) -> str:
    def marked(piece: Piece) -> str:
        text, tag = escape(one_line(piece.text)), "del" if piece.gone else "u"
        title = piece.label + ("" if piece.gone else ": doubtful, so it stays")
        edit = f'<{tag} class="{piece.label}" title="{title}">{text}</{tag}><sub>{piece.confidence:.2f}</sub>'
        return edit if piece.label else text

    style = "".join(f".{label}{{--colour:{colour};--tint:{colour}44}}" for label, colour in COLOURS.items())
    body = "".join(
        f"<h2>{escape(one_line(name))}</h2>"
        + "".join(f"<p>{''.join(map(marked, line))}</p>" for line in lines_of(result))
        for name, result in results.items()
    )
    return f"""<!doctype html>
<html><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark"><title>What cleaning removes</title>
<style>body{{max-width:46em;margin:2em auto;padding:0 1em;font:17px/1.7 system-ui,sans-serif;overflow-wrap:anywhere}}
del,span{{padding:1px 3px;border-radius:4px;background:var(--tint)}}sub{{font-size:11px;opacity:.7;margin-left:2px}}
u{{text-decoration:underline dotted 2px var(--colour)}}{style}</style></head>
<body><p>{" ".join(f'<span class="{label}">{label}</span>' for label in COLOURS)}<br>
<small>Struck words go. Underlined words are doubtful, and stay. Each number is an edit's confidence.</small></p>
{body}</body></html>
"""


def removed_words_text(results: Mapping[str, CleanText], format: str) -> str:
    records = [{"file": name, **vars(word)} for name, result in results.items() for word in result.removed]
    if format == "csv":
        return records_as_csv(WORD_COLUMNS, records)
    return json.dumps(StoredFormat("words", 1).header | {"words": records}, indent=2) + "\n"
