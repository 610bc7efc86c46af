"""Finding retakes: a sentence that is said, abandoned, and said again. All takes but the last are labelled."""

import re
from collections import defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

from fillerdet.conversation.tracks import Track
from fillerdet.core.events import Event
from fillerdet.core.intervals import Interval
from fillerdet.core.labels import RETAKE
from fillerdet.core.words import Word
from fillerdet.detection.takes import is_one_voice, reader_of
from fillerdet.language.common_words import WORDS_OF
from fillerdet.language.punctuation import NUMBER, ends_sentence, parts_of
from fillerdet.language.vocabulary import spelling

FEWEST_WORDS, MOST_WORDS = 3, 60
# A reader stops for at least so long before a new take, and at most so long. In seconds.
SHORTEST_STOP, LONGEST_STOP = 0.25, 20
# A complete line that is said again sooner is said twice for effect.
EFFECT_SECONDS = 0.6
# The share of a take's letters that the next one must have, in order.
ALIKE, SURELY_ALIKE = 0.7, 0.8
# Two words with this share of letters in common are one word, misread or misheard.
MISREAD = 0.6
# So many of a take's content words must come again for each one that does not.
WORDS_FOR_A_CHANGE = 5
SURE, DOUBTFUL = 0.9, 0.6
# What a reader says between two takes.
ASIDE = re.compile(
    r"((oh|ah|ugh|no|nope|sorry|oops|wait|okay|ok|right|hang on|hold on|excuse me|damn|argh|again|once more"
    r"|one more time|take (two|three|\d)|from the top|scratch that|that was wrong"
    r"|(let me|lets|ill|let us) (just )?(try|do|say|start|read|take|redo)( that| it| this)?( one)?"
    r"( again| over| once more| one more time)?)( |$))+"
)
LONGEST_ASIDE = 10

# A change in one of these changes what is said, or shows that another person answers.
NEGATIONS = set("not no never dont doesnt didnt cant wont isnt wasnt".split())
TELLING = NEGATIONS | set("i im ive my we our you youre youve your".split())


def retakes_in(track: Track) -> list[Event]:
    words = [word for word in track.words_without_fillers if spelling(word.text)]
    read, events = reader_of(track), []
    for take, again, stop, confidence, _ in without_refrains(words, matching_takes(words)):
        first, second = (Interval(words[part.start].start, words[part.stop - 1].end) for part in (take, again))
        speakers = track.turns.speakers_of([first, second]) if track.turns else [words[take.start].speaker] * 2
        if speakers[0] == speakers[1] and is_one_voice(read, first, second):
            said = words[take.start : stop]
            text = " ".join(word.text for word in said)
            events.append(Event(said[0].start, said[-1].end, RETAKE, confidence, speaker=said[0].speaker, text=text))
    return events


class Match(NamedTuple):
    """A take's words, those of the last take that match them, where the take's aside ends, and how alike they are."""

    take: range
    again: range
    stop: int
    confidence: float
    likeness: float


def matching_takes(words: Sequence[Word]) -> list[Match]:
    """Return each take that is said again. The search runs backward, so that each is compared with the last take."""
    spelt = [spelling(word.text) for word in words]
    stops = [0.0, *(later.start - word.end for word, later in pairwise(words))]
    starts = [
        at for at in range(len(words)) if not at or stops[at] >= SHORTEST_STOP or ends_sentence(words[at - 1].text)
    ]
    # By the take's first word.
    found: dict[int, Match] = {}
    for nth, first in reversed(list(enumerate(starts))):
        matches = []
        for second in starts[nth + 1 : nth + MOST_WORDS]:
            is_far = second - first > MOST_WORDS or stops[second] > LONGEST_STOP
            if is_far or words[second].speaker != words[first].speaker:
                break
            last = found[second].again.start if second in found else second
            matches += [compared(words, spelt, first, second, last)] if stops[second] >= SHORTEST_STOP else []
        if best := max(filter(None, matches), key=lambda match: match.likeness, default=None):
            inside = [at for at in range(first, best.stop) if at in found]
            # A take with a restart in it is one take, unless the later part matches better by itself.
            if all(found[at].likeness <= best.likeness or found[at].stop < best.stop for at in inside):
                found = {at: match for at, match in found.items() if at not in inside} if inside else found
                found[first] = best
    return [found[first] for first in sorted(found)]


def compared(words: Sequence[Word], spelt: Sequence[str], first: int, second: int, last: int) -> Match | None:
    """Compare the words from `first` to `second` with those from `last`, where the last take may begin."""
    # Both takes begin alike, and testing that first saves most of the work.
    if not {*spelt[first : min(second, first + 3)]} & {*spelt[last : last + 3]}:
        return None
    asides = range(max(first + 1, second - LONGEST_ASIDE), second)
    stop = next((at for at in asides if ASIDE.fullmatch(" ".join(spelt[at:second]))), second)
    take, has_aside = spelt[first:stop], stop < second
    if len(take) < FEWEST_WORDS or len({*take} & {*spelt[last : last + len(take) + 3]}) < len({*take}) / 3:
        return None
    lengths = range(len(take) - 2, len(take) + 4)
    again = max((spelt[last : last + length] for length in lengths), key=lambda own: likeness(take, own))
    final, past = words[stop - 1], last + len(again)
    # A recogniser may put a full stop where a take broke off, so the last take tells whether the sentence was whole.
    ending = next((word for word in words[past - 1 : past + 2] if ends_sentence(word.text)), None)
    is_whole = bool(parts_of(final.text).stop and ending)
    is_broken_off = not parts_of(final.text).stop or (not ending and len(take) > 2 * FEWEST_WORDS)
    if (share := likeness(take, again)) < ALIKE or (not has_aside and says_more(take, again, is_broken_off)):
        return None
    if ending and is_whole and not has_aside and final.text.endswith("?") != ending.text.endswith("?"):
        return None
    is_for_effect = is_whole and words[second].start - final.end < EFFECT_SECONDS
    is_sure = has_aside or (share >= SURELY_ALIKE and not is_for_effect and (len(take) > FEWEST_WORDS or take == again))
    return Match(range(first, stop), range(last, past), second, SURE if is_sure else DOUBTFUL, share)


def likeness(one: Sequence[str], other: Sequence[str]) -> float:
    """Return the share of letters that lie in runs of three or more which both have, in the same order."""
    texts = " ".join(one), " ".join(other)
    blocks = SequenceMatcher(None, *texts, autojunk=False).get_matching_blocks()
    return 2 * sum(block.size for block in blocks if block.size > 2) / sum(map(len, texts))


def says_more(take: Sequence[str], again: Sequence[str], is_broken_off: bool) -> bool:
    """Return whether a take says something that the next does not, as the first of two parallel sentences does."""
    # An unfinished take ends on the word at which it went wrong.
    said = take[:-1] if is_broken_off else take
    content = [word for word in said if word not in WORDS_OF["en"] or word in TELLING or NUMBER.fullmatch(word)]
    missing = [word for word in content if word not in again]
    new = [word for word in again if word not in take]
    if any(word in TELLING or NUMBER.fullmatch(word) for word in missing) or (NEGATIONS & {*new} and not is_broken_off):
        return True
    changed = [
        word
        for word in missing
        if word not in "".join(again) and not any(SequenceMatcher(None, word, other).ratio() > MISREAD for other in new)
    ]
    return len(changed) * WORDS_FOR_A_CHANGE > len(content) - len(changed)


def without_refrains(words: Sequence[Word], matches: Sequence[Match]) -> list[Match]:
    """Drop the takes of a line that also comes elsewhere in the recording."""
    spelt = [spelling(word.text) for word in words]
    places = defaultdict(list)
    for at, word in enumerate(spelt):
        places[word].append(at)
    # The start of each take, with that of the last take in its series.
    groups = {at: match.again.start for match in matches for at in (match.take.start, match.again.start)}

    def recurs(line: range) -> bool:
        said = spelt[line.start : line.stop]
        others = (at for at in places[said[0]] if spelt[at : at + len(said)] == said)
        return ends_sentence(words[line.stop - 1].text) and any(groups.get(at) != groups[line.start] for at in others)

    return [match for match in matches if match.take.stop < match.stop or not recurs(match.again)]
