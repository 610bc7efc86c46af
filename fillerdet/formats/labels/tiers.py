"""Classifying tiers by their content. Tiers with the same name are judged together, over all files."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from enum import Enum
from statistics import median

from fillerdet.core.errors import FillerdetError
from fillerdet.core.labels import SPEECH
from fillerdet.formats.labels.marks import LabelSet, Mark, Omission, ReadingLog
from fillerdet.language.identification import is_english
from fillerdet.language.vocabulary import MARKED, Vocabulary, spelling

ARPABET = (
    "aa ae ah ao aw ax axr ay b ch d dh dx eh er ey f g hh ih ix iy jh k l m n ng ow oy p r s sh t th uh uw v w y z zh"
)
# Latin, IPA and SAMPA. In Japanese or Chinese a single sign is a word.
PHONETIC_SIGN = r"[!-/:-\u02ff\u03b2\u03b8\u03c7\u1d00-\u1dbf]"
PHONE = re.compile(
    rf"({ARPABET.replace(' ', '|')})[012]?(_[beis])?|{PHONETIC_SIGN}[^\sa-z]{{0,2}}|[aeiou][iuy]|[td][sz]",
    re.IGNORECASE,
)
PHONE_TIER_NAME = re.compile(r"(?<![a-z])(phones?|phonemes?|phonetic|phon|mau|pho)(?![a-z])", re.IGNORECASE)
WORD_TIER_NAME = re.compile("word|wort|(?<![a-z])ort", re.IGNORECASE)
RATING = re.compile(r"[-+]?[\d.,]+")
LONGEST_TYPICAL_PHONE_SECONDS = 0.16


class TierKind(Enum):
    EVENTS = "events"
    ENGLISH_WORDS = "English words"
    WORDS = "words"
    PHONES = "phones"
    SENTENCES = "sentences"
    OTHER = "no known labels"


def tier_kind(name: str, marks: Sequence[Mark], vocabulary: Vocabulary) -> TierKind:
    if (
        marks
        and all(RATING.fullmatch(mark.text.strip()) for mark in marks)
        and not any(vocabulary.own_meaning(mark.text) for mark in marks)
    ):
        return TierKind.OTHER
    heard = [mark for mark in marks if vocabulary.meaning(mark.text) != SPEECH]
    unknown = [mark for mark in heard if not vocabulary.meaning(mark.text) and not MARKED.match(mark.text)]
    # WebMAUS calls its words ORT-MAU.
    is_named_for_phones = PHONE_TIER_NAME.search(name) and not WORD_TIER_NAME.search(name)
    if is_named_for_phones and (unknown or any(mark.text.strip().isupper() for mark in heard)):
        return TierKind.PHONES
    distinct = {spelling(mark.text) for mark in unknown}
    lengths = [mark.end - mark.start for mark in unknown]
    phones = sum(bool(PHONE.fullmatch(mark.text.strip())) for mark in unknown)
    spelt_as_phones = len(unknown) * 3 > len(heard) and phones > 0.85 * len(unknown)
    if spelt_as_phones and len(distinct) > 2 and median(lengths) < LONGEST_TYPICAL_PHONE_SECONDS:
        return TierKind.PHONES
    if len(unknown) * 2 >= len(heard) and unknown:
        if sum(len(mark.text.split()) > 2 for mark in unknown) * 3 > len(unknown):
            return TierKind.SENTENCES
        if median(lengths) < 1.5 and (len(distinct) > 2 or WORD_TIER_NAME.search(name)):
            return TierKind.ENGLISH_WORDS if is_english([mark.text for mark in unknown]) else TierKind.WORDS
    return TierKind.OTHER if unknown and len(unknown) == len(heard) else TierKind.EVENTS


def chosen_tiers(
    label_sets: Sequence[LabelSet], asked: Collection[str], vocabulary: Vocabulary, log: ReadingLog
) -> dict[str, TierKind]:
    """Return the name and kind of each tier to read. A format without tiers has one, named ""."""
    marks: dict[str, list[Mark]] = defaultdict(list)
    for label_set in label_sets:
        for name in sorted(label_set.tiers):
            marks.setdefault(name, [])
        for mark in label_set.marks:
            marks[mark.tier].append(mark)
    kinds = {name: tier_kind(name, own, vocabulary) for name, own in marks.items()}
    wanted = {name.casefold() for name in asked}
    if missing := wanted - {name.casefold() for name in kinds}:
        names = ", ".join(repr(name) for name in kinds if name) or "none"
        raise FillerdetError(f"no label file has the tier {min(missing)!r}; their tiers are {names}")

    chosen = {}
    for name, kind in kinds.items():
        if kind is TierKind.PHONES and (name.casefold() in wanted or len(kinds) == 1):
            raise FillerdetError(
                f"{marks[name][0].where}: these labels are phones, where AH and ER are vowels; use words or events"
            )
        if wanted:
            use = name.casefold() in wanted
        elif not marks[name]:  # An empty tier is evidence only if it was meant for fillers.
            use = not name or bool(vocabulary.meaning(name))
        else:
            use = kind in (TierKind.EVENTS, TierKind.WORDS, TierKind.ENGLISH_WORDS) or len(kinds) == 1
        if use:
            chosen[name] = kind
            log.has_word_tier |= kind in (TierKind.WORDS, TierKind.ENGLISH_WORDS)
        if name or kind is not TierKind.EVENTS:
            log.note(
                "Tiers read" if use else Omission.TIER,
                f"{name} ({kind.value if marks[name] else 'empty'})".strip(),
            )
    return chosen
