"""Split the words that a transcriber wrote with no space between them, as in "was—um—thinking" and "w-w-want"."""

import re

LONGEST_TOKEN = 100
AFTER_A_BREAK = re.compile(r"(?:(?<=\w[\u2014\u2026])|(?<=\w--)|(?<=\w\.\.\.))(?=[^\W\d_])")
AT_A_FILLER = re.compile(r"(?<=[^\W\d][,\u2013])(?=(?:u[hm]|erm?)\b)|(?<=\b(?:u[hm]|er)[,\u2013])(?=[^\W\d])", re.I)
STAMMER = re.compile(r"""["'(\u201c\u2018]?([^\W\d_]{1,4})-(\1-)*(?P<word>\1[\w'\u2019]*)\W*""", re.IGNORECASE)
# One stammer looks like "t-test", "re-read" or "so-so", so it counts only on these words.
OFTEN_STAMMERED = set(
    "i i'm i'll i've i'd it it's we we're you you're he she they the that that's this there what when where why who "
    "how but and because just well yes yeah maybe my can did don't was want sorry hello okay please thank".split()
)


def unglued(token: str) -> list[str]:
    """Return the words in `token`. Joined, they give it back."""
    if token.isalnum() or len(token) > LONGEST_TOKEN or re.search("[/@=]", token):
        return [token]
    parts = [part for own in AFTER_A_BREAK.split(token) for part in AT_A_FILLER.split(own)]
    return [word for part in parts for word in (re.split("(?<=-)(?=\\w)", part) if is_stammer(part) else [part])]


def is_stammer(token: str) -> bool:
    if not (found := STAMMER.fullmatch(token)):
        return False
    word = found["word"].lower().replace("\u2019", "'")
    # "A-A-A" and "ha-ha-ha" end in no longer word.
    return word in OFTEN_STAMMERED or bool(found[2] and len(word) > len(found[1]))
