"""Finding the parts of a transcript's line that are not speech: speakers' names, times, and notes in brackets."""

import re

from fillerdet.language.vocabulary import VOCABULARY, spelling

CLOCK = r"\d{1,4}:\d\d(?::\d\d)?(?:[.,:]\d{1,3})?"
# One time or two, in brackets or not.
TIMES = rf"[\[(]?{CLOCK}(?: ?(?:-+>|[-,\u2013]) ?{CLOCK})?[\])]?"
LINE_START = re.compile(rf"[\0\s]*+(?:{TIMES}(?=\s|$|(?<=\]))[\0\s]*+)?")
NOTE = re.compile(rf"\[[^\[\]\n]{{1,60}}\]|\({CLOCK}\)")
BRACKETED = r"(?:\[[^\[\]\n]{1,40}\]|\([^()\n]{1,40}\)):?"
# Dialogue dashes, and the arrows of broadcast captions.
TURN_SIGN = r">>+|[-\u2013\u2014](?![-\d])"
NAME_WORD = r"[^\W\d][\w.'\u2019-]{0,30}+"
NAME = (
    rf"[*_]{{0,2}}(?P<name>{NAME_WORD}(?:,? (?:{NAME_WORD}|#?\d{{1,3}}(?![\d]|:\d))){{0,4}})"
    rf"(?: {{0,2}}(?:{BRACKETED.removesuffix(':?')}|{TIMES}))?[*_]{{0,2}}"
)
LABEL = re.compile(
    rf"(?:(?:{TURN_SIGN}) ?)?{NAME}(?: ?:[*_]{{0,2}}(?=[\0\s]|$)|(?<=:\d\d)\s*+$|(?<=:\d\d[\])])\s*+$)"
    rf"|(?:(?:{TURN_SIGN}) ?)?(?P<bracketed>{BRACKETED})|{TURN_SIGN}"
)
ANYWHERE = re.compile(r">>+|\[(?:speaker|spk)[\w ]{0,20}\]:?", re.IGNORECASE)
PARTICLES = set("de del della der den di da do dos du van von la le al el bin ibn ter ten y of the".split())


def is_filler(text: str) -> bool:
    return VOCABULARY.meaning(spelling(text)) in ("uh", "um")


def label_at(line: str, at: int, starts_line: bool) -> re.Match[str] | None:
    """Return the speaker's label that starts at `at`, which is the start of a line or of a sentence."""
    if not (found := LABEL.match(line, at)):
        return None
    if bracketed := found["bracketed"]:
        # After a sentence, round brackets hold more speech.
        return found if not is_filler(bracketed) and (starts_line or bracketed[0] == "[" or ":" in bracketed) else None
    words = (found["name"] or "").replace(",", "").split()
    # "Um" is a surname too, but not before a comma.
    if re.search(r"(?i)\b(?:u[hm]|erm?),", found["name"] or "") or any(
        word.islower() and is_filler(word) for word in words
    ):
        return None
    is_titled = all(not word[0].islower() or word in PARTICLES for word in words)
    return found if is_titled or (starts_line and len(words) <= 2 and ":" in found[0]) else None
