"""Splitting timed words into cues that are fit to publish."""

import math
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, groupby, pairwise

from fillerdet.core.intervals import Interval
from fillerdet.core.words import Word
from fillerdet.formats.escaping import one_line
from fillerdet.language.punctuation import JOINERS, SUBORDINATORS, UNFINISHED, ends_sentence, parts_of
from fillerdet.language.vocabulary import spelling

LINE_LETTERS, LONGEST_SECONDS = 42, 7
# A cue stays for at least so long, and long enough to be read at this speed, if the next one allows it.
SHORTEST_SECONDS, LETTERS_A_SECOND = 1, 17
# Where people talk at once, each cue gets at least this long, and the next one waits.
LEAST_SECONDS = 0.4
# No cue lasts through a longer pause: inside a sentence, and after one.
LONGEST_PAUSE_SECONDS, SENTENCE_PAUSE_SECONDS = 1.5, 0.25
# Another speaker's cue may come between two parts of a sentence at such a pause, or after so much of it.
PART_PAUSE_SECONDS, LONGEST_PART_SECONDS = 0.3, 3
LONGEST_NAME = 24
# What one more cue costs, beside the costs of `break_cost`.
CUE_COST = 1.5
CLAUSE_STARTS = {*JOINERS, *SUBORDINATORS, *"and or that who where what how why".split()}
PHRASE_STARTS = set("to in on at for with from by about into as".split())
# These belong to the word after them.
LEADING = UNFINISHED | set("this these those any some no not on about into as if when that mr mrs ms dr".split())


@dataclass(frozen=True)
class Caption(Interval):
    """One cue. `lines` start with the speaker's name if that was asked for."""

    words: Sequence[Word]
    lines: Sequence[str]

    @property
    def speaker(self) -> str | None:
        return self.words[0].speaker


def break_cost(before: Word, after: Word) -> float:
    """Return how badly a break between two words reads: 0 at a sentence's end, and up to 12 inside a phrase."""
    if ends_sentence(before.text):
        return 0
    if parts_of(before.text).stop:
        cost = 1.5
    elif spelling(before.text) in LEADING:
        cost = 12
    else:
        cost = 3.5 if spelling(after.text) in CLAUSE_STARTS else 6 if spelling(after.text) in PHRASE_STARTS else 8
    return cost * (1 - 0.7 * min(1, max(0, after.start - before.end) / 0.7))


def single_words(entries: Iterable[Word]) -> Iterator[Word]:
    """Split each entry that holds a whole phrase. Its words share its time by their lengths."""
    for entry in entries:
        texts = entry.text.split()
        edges = [*accumulate(map(len, texts), initial=0)]
        times = [entry.start + entry.duration * edge / max(1, edges[-1]) for edge in edges]
        yield from (Word(*span, text, entry.speaker) for span, text in zip(pairwise(times), texts, strict=False))


def in_turns(words: Sequence[Word]) -> list[list[Word]]:
    """Group the words into turns. Where people talk at once, whole phrases alternate, and not single words."""
    parts: list[list[Word]] = []
    latest: dict[str | None, list[Word]] = {}
    for word in words:
        part = latest.get(word.speaker)
        if (
            not part
            or ends_sentence(part[-1].text)
            or word.start - part[-1].end > PART_PAUSE_SECONDS
            or (word.end - part[0].start > LONGEST_PART_SECONDS and spelling(part[-1].text) not in LEADING)
        ):
            parts.append(part := [])
            latest[word.speaker] = part
        part.append(word)
    return [list(chain(*own)) for _, own in groupby(parts, lambda part: part[0].speaker)]


def best_lines(texts: Sequence[str], costs: Sequence[float], name: str) -> tuple[float, list[str]]:
    """Return the cost and the lines of the best layout, given the `costs` of a break after each word but the last."""
    whole = name + " ".join(texts)
    if len(whole) <= LINE_LETTERS:
        return 0, [whole]
    best, at = (math.inf, [whole]), len(name) - 1
    for text, cost in zip(texts, costs, strict=False):
        at += len(text) + 1
        if at <= LINE_LETTERS and len(whole) - at - 1 <= LINE_LETTERS:
            best = min(best, (0.4 * cost + 0.04 * abs(len(whole) - 2 * at), [whole[:at], whole[at + 1 :]]))
    return best


def split_turn(words: Sequence[Word], name: str) -> list[Caption]:
    """Split one turn into the cues of least total cost, by dynamic programming."""
    texts, costs = [one_line(word.text) for word in words], [*map(break_cost, words, words[1:]), 0]
    # For each number of words: the least cost, where the last cue then starts, and its lines.
    best: list[tuple[float, int, list[str]]] = [(0, 0, [])]
    for stop in range(1, len(words) + 1):
        alone = textwrap.wrap(name + texts[stop - 1], LINE_LETTERS)
        options, inner = (
            [(best[stop - 1][0] + CUE_COST + 3 * (not ends_sentence(texts[stop - 1])), stop - 1, alone)],
            0.0,
        )
        for first in range(stop - 2, -1, -1):
            cost, lines = best_lines(texts[first:stop], costs[first : stop - 1], name)
            pause = words[first + 1].start - words[first].end
            # Where the speakers are not known, an answer or a sentence after a pause may be another person's.
            is_paused = pause > (LONGEST_PAUSE_SECONDS if costs[first] else SENTENCE_PAUSE_SECONDS) or texts[
                first
            ].endswith("?")
            if is_paused or math.isinf(cost) or words[stop - 1].end - words[first].start > LONGEST_SECONDS:
                break
            # Whole sentences may share a cue, but a sentence's end beside another's beginning reads badly.
            is_whole = not costs[stop - 1] and not (first and costs[first - 1])
            inner += not costs[first]
            options.append((best[first][0] + CUE_COST + cost + inner * (1 if is_whole else 6), first, lines))
        total, first, lines = min(options)
        best.append((total + costs[stop - 1], first, lines))
    cues, stop = [], len(words)
    while stop:
        _, first, lines = best[stop]
        cues.append(Caption(words[first].start, max(word.end for word in words[first:stop]), words[first:stop], lines))
        stop = first
    return cues[::-1]


def captions_of(words: Sequence[Word], duration: float, with_names: bool) -> list[Caption]:
    """Return cues of at most two lines and 7 s, which never overlap and never hold two speakers."""
    cues = []
    for turn in in_turns(words):
        name = one_line(turn[0].speaker or "") if with_names else ""
        name = name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 9]}\u2026{name[-8:]}"
        cues += split_turn(turn, name and f"{name}: ")
    timed: list[Caption] = []
    for cue, following in zip(cues, [*(cue.start for cue in cues[1:]), math.inf], strict=False):
        start = round(max(cue.start, timed[-1].end if timed else 0), 3)
        reading = max(SHORTEST_SECONDS, sum(map(len, cue.lines)) / LETTERS_A_SECOND)
        end = min(max(cue.end, min(start + reading, duration)), following, start + LONGEST_SECONDS)
        least = LEAST_SECONDS if following < cue.end - 0.05 or start > cue.start + 0.05 else 0.05
        timed.append(Caption(start, round(max(end, start + least), 3), cue.words, cue.lines))
    return timed
