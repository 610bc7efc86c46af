"""The names of the classes, and of the special labels that mark doubt in a corpus."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from fillerdet.core.errors import FillerdetError
from fillerdet.core.intervals import Interval

FILLERS = ("uh", "um")
NONVERBAL = "nonverbal"
LABELS = (*FILLERS, NONVERBAL)

# The labels of words: "you know", a word said twice, what a correction takes back, and a cut-off word.
MARKER, REPEAT, REPAIR, FRAGMENT = WORD_LABELS = "marker", "repeat", "repair", "fragment"
# An abandoned take of a sentence, and words that a reviewer deleted in the transcript.
RETAKE, DELETION = "retake", "deletion"
# Every label whose events are made of words.
SPOKEN_LABELS = (*WORD_LABELS, RETAKE, DELETION)
# What `edit` cuts by default.
EDITING_LABELS = (*FILLERS, REPEAT, FRAGMENT)

# Uh and um together. In a corpus, a filler that may be either.
FILLER_GROUP = "filler"
# Known to be none of the classes.
SPEECH = "speech"
# A hard negative: speech that sounds like one of the classes. Training oversamples it.
LOOKALIKE = "lookalike"
# Could be anything: neither learned from nor scored.
UNSURE = "unsure"
# "maybe:nonverbal" is that class or plain speech, but no other class.
MAYBE = "maybe:"


@dataclass(frozen=True, order=True)
class Span(Interval):
    """A labelled interval of the reference, or a speaker's turn."""

    label: str


def group_of(label: str) -> str:
    """Return a label's group. Uh and um are detected together as `filler`; any other label is its own group."""
    return FILLER_GROUP if label in FILLERS else label


def label_names(asked: str | Iterable[str]) -> set[str]:
    return {name.strip().lower() for name in (asked.split(",") if isinstance(asked, str) else asked)} - {""}


def chosen_labels(asked: str | Iterable[str] | None, known: Sequence[str]) -> tuple[str, ...]:
    """Resolve `--labels` against a model's `known` labels. "all" means those, and "words" the word labels."""
    if asked is None:
        return tuple(label for label in known if label in FILLERS) or tuple(known)
    names = label_names(asked)
    choices = dict.fromkeys([*known, *WORD_LABELS, RETAKE])
    if not names or names - {*choices, "all", "words"}:
        unknown = ", ".join(sorted(names - {*choices, "all", "words"})) or "an empty label"
        raise FillerdetError(f"the model does not know {unknown}; choose from {', '.join(choices)}, all or words")
    names |= {*(known if "all" in names else ()), *(WORD_LABELS if "words" in names else ())}
    return tuple(label for label in choices if label in names)


TASKS = ("fillers", "text", "hesitation")


def checked_task(task: str) -> str:
    if task not in TASKS:
        raise FillerdetError(f"the task is one of {', '.join(TASKS)}, not {task}")
    return task
