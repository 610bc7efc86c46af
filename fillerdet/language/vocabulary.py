"""Mapping the spellings of labels to classes."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import lru_cache

from fillerdet.core.errors import FillerdetError
from fillerdet.core.labels import FILLER_GROUP, LABELS, LOOKALIKE, MAYBE, NONVERBAL, SPEECH, UNSURE

DONE = "done"

# Spellings that are never words in the language, with each letter once. German "um" and "er" are words.
FILLERS_OF = {
    "en": "uh um uhm erm",
    "de": "äh ähm öh öhm ehm hm",
    "fr": "euh heu hum euhm",
    "es": "eh ehm em",
    "pt": "ahn hum éh ãh eh hã",
    "it": "ehm eh uhm",
    "nl": "eh ehm uh uhm euh",
    "da": "øh øhm æh",
    "sv": "eh öh öhm ehm",
    "pl": "y hm ym",
    "hr": "ə hm eh",
    "tr": "ı hm ım",
    "id": "eh em anu",
    "ru": "э эм хм",
    "zh": "呃 嗯",
    "ja": "えー えーと えっと えと あのー",
    "ko": "음 으음",
    "hi": "उम उह अं",
}
# Where the language is not known, these may be words, phones or agreement.
ONLY_IN_ITS_LANGUAGE = {"hm", "hum", "ahn", "anu", "y", "ym", "ə", "ı", "嗯", "음"}
EVERYWHERE = sorted(set(" ".join(FILLERS_OF.values()).split()) - ONLY_IN_ITS_LANGUAGE)
NASAL_ENDINGS = ("m", "м", "म", "음")

SPELLINGS = {
    "uh": " ".join(["ah", "er", *(word for word in EVERYWHERE if not word.endswith(NASAL_ENDINGS))]),
    "um": " ".join(["ahm", "eum", *(word for word in EVERYWHERE if word.endswith(NASAL_ENDINGS))]),
    FILLER_GROUP: "filler fillers fp filledpause hesitation hes",
    NONVERBAL: "nonverbal breath breaths breathing breathe br inhale inhalation exhale exhalation sigh sighs gasp "
    "laugh laughs laughing laughter lg giggle chuckle cough coughs coughing cg sneeze sniff sniffle click clicks "
    "smack lipsmack ls tongueclick throat throatclear throatclearing clearsthroat clearedthroat vocalnoise",
    SPEECH: "speech word words other none negative nonfiller music noise background silence sil sp pause "
    "uhhuh mhm mmhmm",
    LOOKALIKE: "lookalike",
    # A hum may be a filler, or agreement.
    UNSURE: "unsure uncertain unclear unintelligible ignore unk xxx spn hm m",
    DONE: "done annotated labelled labeled checked reviewed",
}
# Words in German, Portuguese, Dutch, Danish and others, though not in English.
FOREIGN_WORDS = {"um", "er", "em"}
# Words, or parts of them, in any language.
ANY_LANGUAGE_WORDS = {"em", "m", "br", "ls", "lg", "cg", "hes", "fp"}
# As Slavic, Turkish and other corpora write a filler.
HELD_VOWEL = re.compile(r"([eəyıэа])\1{2,}m*|ээм*|əə+m*")

MARKED = re.compile(r"\s*[\[<{(&%*#@]")


def fillers_of(language: str) -> tuple[str, ...]:
    return tuple(FILLERS_OF.get(language, "").split())


def spelling(text: str) -> str:
    """Reduce text to lower-case letters and digits: `[UH]`, `&-uh` and `Uh,` all give "uh"."""
    return "".join(
        sign for sign in unicodedata.normalize("NFC", text).casefold() if unicodedata.category(sign)[0] in "LMN"
    )


def squeezed(word: str) -> str:
    """Collapse repeated letters, so that "ummm" gives "um"."""
    return re.sub(r"(.)\1+", r"\1", word)


DEFAULTS = {word: meaning for meaning, words in SPELLINGS.items() for word in words.split()}
DRAWN_OUT = {word: meaning for word, meaning in DEFAULTS.items() if meaning in ("uh", "um") or word in ("hm", "m")}


class Vocabulary:
    """Maps spellings to classes: the defaults, overridden by the user's `mapping`, and extended by their `classes`."""

    def __init__(self, mapping: Mapping[str, str] | None = None, classes: Iterable[str] = ()) -> None:
        pairs = [*((name, name) for name in classes), *(mapping or {}).items()]
        self.own = {spelling(word) or word.strip(): meaning.strip().lower() for word, meaning in pairs}
        if (
            "" in self.own
            or {"", "all"} & set(self.own.values())
            or any("," in meaning for meaning in self.own.values())
        ):
            raise FillerdetError("a spelling or class is empty, or is named all or with a comma")
        marks = (*LABELS, *SPELLINGS)
        self.classes = (*LABELS, *dict.fromkeys(meaning for meaning in self.own.values() if meaning not in marks))

    def own_meaning(self, text: str) -> str | None:
        return self.own.get(spelling(text) or text.strip())

    def meaning(self, text: str) -> str | None:
        """Return the class of a label on a tier of events, or None if it is unknown."""
        if text.startswith(MAYBE):
            return text
        word = spelling(text)
        return (
            self.own_meaning(text)
            or (FILLER_GROUP if HELD_VOWEL.fullmatch(word) else None)
            or DEFAULTS.get(word)
            or DRAWN_OUT.get(squeezed(word))
            or (UNSURE if "?" in text else None)
        )

    def meaning_among_words(self, text: str, english: bool) -> str | None:
        """Return the class of an entry on a word tier, or None if it could be either a word or a sound."""
        if own := self.own_meaning(text):
            return own
        word = spelling(text)
        meaning = self.meaning(word)
        if meaning is None or meaning == SPEECH or MARKED.match(text):
            return meaning or SPEECH
        if word in ANY_LANGUAGE_WORDS or text.strip().startswith("'") or word == "err":
            return None
        if HELD_VOWEL.fullmatch(word):
            return meaning
        if meaning in ("uh", "um"):
            return meaning if english or word not in (*FOREIGN_WORDS, "eh") else None
        if word in ("unk", "xxx", "spn") or squeezed(word) in ("hm", "m"):
            return UNSURE
        return None if meaning in (NONVERBAL, FILLER_GROUP) else SPEECH


SILENCES = {"", "sil", "sp", "spn", "eps", "unk"}


VOCABULARY = Vocabulary()


@lru_cache(200_000)
def plain_word(token: str) -> str:
    return re.sub(r"^[\W_]+|[\W_]+$", "", unicodedata.normalize("NFC", token[:100]).lower().replace("\u2019", "'"))


def plain_words(tokens: Iterable[str]) -> list[str]:
    return [*filter(None, map(plain_word, tokens))]
