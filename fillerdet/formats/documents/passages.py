"""A document's speech as passages: what one speaker says without a break. No edit crosses from one to the next."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, combinations, groupby, pairwise
from typing import NamedTuple

from fillerdet.core.words import PASSAGE_GAP_SECONDS, continues_passage
from fillerdet.formats.documents.alignment import matches
from fillerdet.formats.documents.cues import MARKUP, Cue
from fillerdet.formats.documents.speaker_labels import ANYWHERE, LINE_START, NOTE, is_filler, label_at
from fillerdet.language.glued_words import unglued
from fillerdet.language.punctuation import UNFINISHED, ends_sentence, repunctuated, with_capital_of
from fillerdet.language.vocabulary import spelling

# In a line whose markup is blanked out with NULs, a word may have markup inside it but not at its edges.
WORD = re.compile(r"[^\s\0]++(?:\0++[^\s\0]++)*+")
VOICE = re.compile(r"<v[ .][^>]*>")
# A text with longer lines than this is not wrapped, so its line breaks are meant.
LONGEST_WRAPPED_LINE = 200
# One tier is a copy of another if they share so many of their words.
SHARE_OF_A_COPY = 0.9


class Token(NamedTuple):
    """A word without its markup, which lies from `first` to `stop` in its cue.

    `number` counts the space-separated words of its line from 1.
    """

    cue: int
    first: int
    stop: int
    text: str
    line: int
    number: int


def blanked(found: re.Match[str]) -> str:
    return "\0" * len(found[0])


def tokens_of(cue: Cue, number: int) -> Iterator[Token | str]:
    """Yield a cue's words. A string is a speaker's name, or a sign that another speaker begins."""
    offset = 0
    for row, line in enumerate(cue.text.split("\n")):
        if row and (voice := VOICE.match(line)):
            yield voice[0]
        line_number = cue.line + row if cue.line else number + 1
        for word in words_of(line):
            if isinstance(word, str):
                yield word
            else:
                first, text, index = word
                yield Token(number, offset + first, offset + first + len(text), text, line_number, index)
        offset += len(line) + 1


def words_of(line: str) -> Iterator[tuple[int, str, int] | str]:
    """Yield each spoken word's place in the line, its text and its index, or else a speaker's label."""
    plain = MARKUP.sub(blanked, line)
    spoken = NOTE.sub(lambda note: note[0] if is_filler(note[0]) else blanked(note), plain)
    reached = start.end() if (start := LINE_START.match(plain)) else 0
    begins, starts_line = True, True
    for index, chunk in enumerate(re.finditer(r"\S+", plain), start=1):
        at = max(reached, chunk.start() + len(chunk[0]) - len(chunk[0].lstrip("\0")))
        if at < chunk.end() and (label := (begins and label_at(plain, at, starts_line)) or ANYWHERE.match(plain, at)):
            yield label[0]
            reached = at = label.end()
        if at < chunk.end() and (word := WORD.search(spoken, at, chunk.end())):
            at, text = word.start(), line[word.start() : word.end()]
            begins, starts_line = ends_sentence(text), False
            for part in [text] if "\0" in word[0] else unglued(text):
                yield at, part, index
                at += len(part)


class Speech:
    """The spoken words of a document's cues, as passages.

    `copies` maps each word that only displays another again, as in rolling captions, to the original.
    """

    def __init__(self, cues: Sequence[Cue]) -> None:
        self.cues, found = cues, [[*tokens_of(cue, at)] if cue.is_speech else [] for at, cue in enumerate(cues)]
        tokens = [[token for token in own if isinstance(token, Token)] for own in found]
        self.copies = rolled_words(cues, tokens) | words_of_copied_tiers(cues, tokens)
        self.is_wrapped = all(len(cue.text) <= LONGEST_WRAPPED_LINE for cue in cues)
        self.is_punctuated = any(re.search(r"\w[.,?!](\s|$)", cue.text) for cue in cues[:200]) and any(
            not cue.text.islower() for cue in cues[:200] if spelling(cue.text[:200]).isalpha()
        )
        self.passages = self.joined(found)

    def joined(self, found: Sequence[Sequence[Token | str]]) -> list[list[Token]]:
        passages: list[list[Token]] = []
        latest: dict[str, list[Token]] = {}
        names: dict[str, str] = {}
        for cue, own in zip(self.cues, found, strict=True):
            for token in own:
                if isinstance(token, str):
                    # Subtitles name one speaker again in each cue.
                    if not (cue.time and token == names.get(cue.stream) and spelling(token)):
                        latest.pop(cue.stream, None)
                    names[cue.stream] = token
                elif token not in self.copies:
                    if not (passage := latest.get(cue.stream)) or not self.goes_on(passage[-1], token):
                        passages.append(passage := [])
                    passage.append(token)
                    latest[cue.stream] = passage
        return passages

    def goes_on(self, last: Token, token: Token) -> bool:
        """Return whether `token` continues the passage of `last`.

        A line of plain text may be a new turn, so lines join only where a sentence clearly continues.
        """
        earlier, cue = self.cues[last.cue], self.cues[token.cue]
        if last.cue == token.cue:
            return True
        gap = cue.time.start - earlier.time.end if cue.time and earlier.time else None
        if not continues_passage(earlier.speaker, cue.speaker, gap or 0):
            return False
        if gap is not None:
            return True
        if cue.line != earlier.line + 1 or ends_sentence(last.text) or not self.is_wrapped:
            return False
        is_lower = token.text[0].islower() or spelling(token.text) == spelling(last.text)
        return is_lower and (self.is_punctuated or spelling(last.text) in UNFINISHED)

    def without(self, removed: Collection[Token]) -> list[str]:
        """Return each cue's text without those words."""
        return self.texts(
            repunctuated([token.text for token in passage], [token in removed for token in passage])
            for passage in self.passages
        )

    def texts(self, words: Iterable[Sequence[str]]) -> list[str]:
        """Return each cue's text, with `words` in the places of the passages' tokens and of their copies."""
        pairs = zip(chain(*self.passages), chain(*words), strict=True)
        new = {token: text for token, text in pairs if text != token.text}
        for copy, original in self.copies.items():
            if original in new:
                new[copy] = (
                    new[original] if copy.text == original.text else following(copy.text, original.text, new[original])
                )
        texts = [cue.text for cue in self.cues]
        for number, changes in groupby(sorted(new.items()), lambda change: change[0].cue):
            texts[number] = changed(texts[number], [(token.first, token.stop, text) for token, text in changes])
        return texts


def following(copy: str, old: str, new: str) -> str:
    """Return what a word that is written in another style becomes, when its original changes from `old` to `new`."""
    return new if spelling(new) != spelling(old) else copy if copy[:1] != old[:1] else with_capital_of(new, copy)


def rolled_words(cues: Sequence[Cue], tokens: Sequence[Sequence[Token]]) -> dict[Token, Token]:
    """Find the lines that roll up: in live and automatic captions, each cue starts with the last of the one before."""
    timed = [
        (cue.time, [[*line] for _, line in groupby(own, lambda token: token.line)])
        for cue, own in zip(cues, tokens, strict=True)
        if cue.time and own and "\n" in cue.text
    ]
    copies: dict[Token, Token] = {}
    rolls = []
    for (before, earlier), (time, lines) in pairwise(timed):
        for count in range(min(len(earlier), len(lines)), 0, -1):
            old, new = ([*chain(*own)] for own in (earlier[-count:], lines[:count]))
            if time.start - before.end < PASSAGE_GAP_SECONDS and [t.text for t in old] == [t.text for t in new]:
                copies |= {copy: copies.get(original, original) for copy, original in zip(new, old, strict=True)}
                rolls.append(max(len(earlier), len(lines)) > 1)
                break
    return copies if any(rolls) and len(rolls) >= (len(timed) - 1) / 2 else {}


def words_of_copied_tiers(cues: Sequence[Cue], tokens: Sequence[Sequence[Token]]) -> dict[Token, Token]:
    """Find the tiers that hold the same speech as another, such as its words. The most punctuated is the original."""
    tiers: dict[str, list[Token]] = defaultdict(list)
    for cue, own in zip(cues, tokens, strict=True):
        tiers[cue.stream] += own if cue.is_tier else ()
    ranked = sorted(filter(None, tiers.values()), key=lambda own: -sum(not token.text.isalnum() for token in own))
    copies: dict[Token, Token] = {}
    for original, copy in combinations(ranked, 2):
        if (
            original[0] in copies
            or copy[0] in copies
            or min(len(copy), len(original)) < max(len(copy), len(original)) / 2
        ):
            continue
        found = matches([token.text for token in copy], [token.text for token in original])
        pairs = {token: original[own[0]] for token, own in zip(copy, found, strict=True) if own}
        # Two speakers may say the same words, but not at the same time.
        times = ((cues[ours.cue].time, cues[theirs.cue].time) for ours, theirs in pairs.items())
        together = sum(bool(ours and theirs and ours.overlap(theirs) > 0) for ours, theirs in times)
        copies |= pairs if together >= SHARE_OF_A_COPY * len(copy) else {}
    return copies


def changed(text: str, changes: Sequence[tuple[int, int, str]]) -> str:
    """Replace the spans of `text`, which are in order. A word that goes takes one of its spaces along."""
    pieces, reached = [], 0
    for (first, stop, new), (following_first, _, _) in pairwise([*changes, (len(text), 0, "")]):
        before, after = text[reached:first], text[stop:following_first]
        spaces = len(after) - len(after.lstrip(" \t"))
        pieces += [before, new]
        reached = stop
        if text[stop : stop + 1].isalnum():
            # Glued words that lose the dash between them need a space instead.
            last = next(filter(None, reversed(pieces)), " ")
            pieces += [" "] if last[-1].isalnum() else []
        elif new:
            continue
        elif spaces and text[stop + spaces : stop + spaces + 1].strip() and not text[first - 1 : first].strip(" >}]-"):
            reached += spaces
        else:
            while pieces and not pieces[-1].strip(" \t"):
                pieces.pop()
            pieces[-1:] = [piece.rstrip(" \t") for piece in pieces[-1:]]
    return "".join(pieces) + text[reached:]
