"""Split the words that a transcriber wrote with no space between them, as in "was—um—thinking" and "w-w-want"."""

import re

LONGEST_TOKEN = 100
AFTER_A_BREAK = re.compile(r"(?:(?<=\w[\u2014\u2026])|(?<=\w--)|(?<=\w\.\.\.)|(?<=\b[Uu][hm],))(?=[^\W\d_])")
# A filler takes the signs on both its sides along, so that the word before it does not look cut off.
SIGN = r"(?:[,\u2013\u2014\u2026]|--|\.\.\.)"
GLUED_FILLER = re.compile(rf"(?<=[^\W\d])({SIGN}(?:u+[hm]+|erm?|hm+){SIGN})(?=[^\W\d]|$)", re.IGNORECASE)
STAMMER = re.compile(r"""["'(\u201c\u2018]?([^\W\d_]{1,4})-(\1-)*(?P<word>\1[\w'\u2019]*)\W*""", re.IGNORECASE)
# One stammer looks like "t-test", "re-read" or "so-so", so it counts only on these words.
OFTEN_STAMMERED = set(
    "i i'm i'll i've i'd it it's we we're you you're he she they the that that's this there what when where why who "
    "how but and because just well yes yeah maybe my can did don't was want sorry hello okay please thank".split()
)


def unglued(token: str) -> list[str]:
    """Return the words in `token`. Joined, they give it back."""
    if not token or token.isalnum() or len(token) > LONGEST_TOKEN or re.search("[/@=]", token):
        return [token]
    parts = [part for own in GLUED_FILLER.split(token) for part in AFTER_A_BREAK.split(own) if part]
    return [word for part in parts for word in (re.split("(?<=-)(?=\\w)", part) if is_stammer(part) else [part])]


def is_stammer(token: str) -> bool:
    if not (found := STAMMER.fullmatch(token)):
        return False
    word = found["word"].lower().replace("\u2019", "'")
    # "A-A-A" and "ha-ha-ha" end in no longer word.
    return word in OFTEN_STAMMERED or bool(found[2] and len(word) > len(found[1]))
