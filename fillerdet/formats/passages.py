"""A document's words as passages: what one speaker says without a break. Nothing is mended across passages."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

from fillerdet.formats.cues import MARKUP, Cue
from fillerdet.text.mending import UNFINISHED, ends_sentence, mended
from fillerdet.text.vocabulary import spelling

# White space inside a tag separates nothing.
TOKEN = re.compile(rf"(?:{MARKUP.pattern}|\S)+")
WRAPPED = re.compile(rf"((?:{MARKUP.pattern})*+)(.*?)((?:{MARKUP.pattern})*+)", re.DOTALL)
SPEAKERS_NAME = re.compile(
    r"(?:\[?\(?[\d:.]{4,}\)?\]? +)?(?:>> *)?"  # A time may come first.
    r"(\[[^\]\n]{1,30}\]:|[^\W\d_a-z][\w.'-]*(?: [^\W_a-z][\w.'-]*){0,2}(?: \([\d:]+\))?:(?=\s|$)"
    r"|[-\u2013\u2014](?= )|>>)"
)
LONGEST_GAP_SECONDS = 3


@dataclass(frozen=True)
class Token:
    """A word without its tags, which lies from `first` to `stop` in its cue.

    `index` counts the words of its line from 1.
    """

    text: str
    cue: int
    first: int
    stop: int
    line: int
    index: int


def tokens_of(cue: Cue, number: int) -> Iterator[Token | str]:
    """A string is a speaker's name, or a sign that another begins."""
    offset = 0
    for row, line in enumerate(cue.text.split("\n")):
        plain = MARKUP.sub(lambda tag: "\0" * len(tag[0]), line).lstrip("\0 \t")
        named = SPEAKERS_NAME.match(plain)
        skipped = len(line) - len(plain) + named.end() if named else 0
        if named:
            yield named[1]
        for index, found in enumerate(TOKEN.finditer(line), start=1):
            parts = WRAPPED.fullmatch(found[0]) if found[0][0] in "<{" or found[0][-1] in ">}" else None
            first, stop = (found.start() + edge for edge in (parts.span(2) if parts else (0, len(found[0]))))
            if row and (voice := re.match(r"<v[ .][^>]*>", found[0])):
                yield voice[0]
            if skipped <= first < stop:
                yield Token(
                    line[first:stop],
                    number,
                    offset + first,
                    offset + stop,
                    cue.line + row if cue.line else number + 1,
                    index,
                )
        offset += len(line) + 1


def goes_on(earlier: Cue, last: Token, cue: Cue, token: Token, is_punctuated: bool) -> bool:
    """Lines of plain text may be turns or only wrapped, so they join only where a sentence plainly goes on."""
    if cue.speaker not in (None, earlier.speaker):
        return False
    if cue.time and earlier.time:
        return cue.time.start - earlier.time.end < LONGEST_GAP_SECONDS
    if cue.line != earlier.line + 1 or ends_sentence(last.text):
        return False
    is_lower = token.text[0].islower() or spelling(token.text) == spelling(last.text)
    return is_lower and (is_punctuated or spelling(last.text) in UNFINISHED)


def passages_in(cues: Sequence[Cue]) -> list[list[Token]]:
    passages: list[list[Token]] = []
    latest: dict[str, list[Token]] = {}
    names: dict[str, str] = {}
    is_punctuated = any(re.search(r"\w[.,?!](\s|$)", cue.text) for cue in cues[:200]) and any(
        not cue.text.islower() for cue in cues[:200] if spelling(cue.text).isalpha()
    )
    for number, cue in enumerate(cues):
        for token in tokens_of(cue, number) if cue.is_speech else ():
            if isinstance(token, str):
                if not (cue.time and token == names.get(cue.stream) and len(token) > 2):
                    latest.pop(cue.stream, None)
                names[cue.stream] = token
                continue
            passage = latest.get(cue.stream)
            if not passage or (
                passage[-1].cue != number and not goes_on(cues[passage[-1].cue], passage[-1], cue, token, is_punctuated)
            ):
                passages.append(passage := [])
            passage.append(token)
            latest[cue.stream] = passage
    return passages


def mended_words(passages: Iterable[Sequence[Token]], removed: Collection[Token]) -> list[list[str]]:
    """Each token as it reads once those have gone, and "" for them."""
    return [mended([token.text for token in passage], [token in removed for token in passage]) for passage in passages]


def texts_with(cues: Sequence[Cue], passages: Iterable[Sequence[Token]], words: Iterable[Sequence[str]]) -> list[str]:
    """Each cue's text, with those `words` in its tokens' places."""
    changes: dict[int, list[tuple[Token, str]]] = defaultdict(list)
    for passage, texts in zip(passages, words, strict=True):
        for token, text in zip(passage, texts, strict=True):
            if text != token.text:
                changes[token.cue].append((token, text))
    return [changed(cue.text, changes[number]) if number in changes else cue.text for number, cue in enumerate(cues)]


def changed(text: str, changes: Sequence[tuple[Token, str]]) -> str:
    pieces, reached = [], 0
    for token, new in sorted(changes, key=lambda change: change[0].first):
        pieces += [text[reached : token.first], new or "\0"]
        reached = token.stop
    # A word that goes takes one of its spaces along: the one after it, unless that ends the line or its tag.
    marked = re.sub(r"\0(?:[ \t]+\0)*", "\0", "".join(pieces) + text[reached:])
    return re.sub(r"[ \t]*\0", "", re.sub(r"\0[ \t]+(?=\S)", "", marked))
