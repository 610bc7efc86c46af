"""Turn a tagger's scores of single words into whole edits, each of which goes or stays as one.

An edit is a filler, a marker, or a reparandum (the words taken back) with the editing term that follows it.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from fillerdet.core.labels import FILLER_GROUP, FRAGMENT, MARKER, REPAIR, REPEAT
from fillerdet.core.masks import runs
from fillerdet.text.tagging.tags import KEEP, TEXT_LABELS, Tag, kind_of

# A word with this score is part of an edit, and one with the lower score of at least a doubtful one.
LIKELY_SCORE, DOUBTFUL_SCORE = 0.5, 0.2
# No threshold makes an edit of words under this score, or a threshold of 0 would take everything.
LEAST_SCORE = 0.1
# An unsure word at an edit's edge takes this share of its score from the edit's confidence.
EDGE_DOUBT = 0.3
LONGEST_COPY = 3
TAKEN_BACK = (REPEAT, REPAIR, FRAGMENT)


@dataclass
class TextEdit:
    """One edit. `labels` maps the index of each of its words to a label. If it `is_refused`, no threshold makes it."""

    labels: dict[int, str]
    confidence: float
    is_refused: bool = False

    @property
    def first(self) -> int:
        return min(self.labels)

    @property
    def stop(self) -> int:
        return max(self.labels) + 1

    @property
    def kind(self) -> str:
        """The label that decides its threshold."""
        return kind_of(self.labels.values())

    def places(self, *labels: str) -> list[int]:
        return [at for at, label in self.labels.items() if label in labels]

    def goes(self, thresholds: Mapping[str, float]) -> bool:
        return not self.is_refused and self.confidence >= thresholds[self.kind]


def proposed_edits(words: Sequence[str], scores: np.ndarray, likely: float | None = None) -> list[TextEdit]:
    """Group a passage's plain `words` by their `scores` (words, labels). A word counts as disfluent from `likely`."""
    chances, labels = scores.sum(axis=1).clip(max=1), [TEXT_LABELS[best] for best in scores.argmax(axis=1).tolist()]
    likely, edits = min(LIKELY_SCORE, 1 if likely is None else max(LEAST_SCORE, likely)), []
    for first, stop in runs(chances >= min(likely, DOUBTFUL_SCORE)):
        edits += [TextEdit({at: FILLER_GROUP}, chances[at]) for at in range(first, stop) if labels[at] == FILLER_GROUP]
        places, done = [at for at in range(first, stop) if labels[at] != FILLER_GROUP], 0
        # Each early take of a repeat is an edit of its own, and goes even where the last is in doubt.
        while take := first_take(places[done : done + 2 * LONGEST_COPY], words):
            if chances[take].min() < likely or labels[take[0]] != REPEAT:
                break
            edits.append(TextEdit(dict.fromkeys(take, REPEAT), chances[take].mean()))
            done += len(take)
        edits += edits_of_run({at: labels[at] for at in places[done:]}, chances, likely)
    taken = {at for edit in edits for at in edit.labels}
    for edit in (edit for edit in edits if edit.kind in (REPEAT, REPAIR)):
        edit.labels = dict.fromkeys(copied_start(edit, words, taken), edit.kind) | edit.labels
        if is_said_again(edit, words, taken):
            edit.labels |= dict.fromkeys(edit.places(REPAIR), REPEAT)
    return sorted(edits, key=lambda edit: edit.first)


def is_said_again(edit: TextEdit, words: Sequence[str], taken: Collection[int]) -> bool:
    """Say whether the same words follow, with no editing term between. That is a repeat, whatever its scores."""
    said = [words[at] for at in edit.places(REPEAT, REPAIR)]
    later = range(edit.stop, min(len(words), edit.stop + len(said) + LONGEST_COPY))
    return not edit.places(MARKER) and said == [words[at] for at in later if at not in taken][: len(said)]


def first_take(places: list[int], words: Sequence[str]) -> list[int]:
    """Return the first of `places`, if the next ones have the same words."""
    said = [words[at] for at in places]
    return next(
        (
            places[:length]
            for length in range(1, LONGEST_COPY + 1)
            if said and said[:length] == said[length : 2 * length]
        ),
        [],
    )


def copied_start(edit: TextEdit, words: Sequence[str], taken: Collection[int]) -> range:
    """Return the words before an edit that its repair says again. Left behind, they would make a new repeat."""
    later = range(edit.stop, min(len(words), edit.stop + 2 * LONGEST_COPY))
    again = next((at for at in later if at not in taken), len(words))
    for length in range(min(LONGEST_COPY, edit.first), 0, -1):
        start = range(edit.first - length, edit.first)
        if words[start.start : start.stop] == words[again : again + length] and not any(at in taken for at in start):
            return start if words[edit.first] != words[again] else range(0)
    return range(0)


def edits_of_run(labels: dict[int, str], chances: np.ndarray, likely: float) -> Iterator[TextEdit]:
    """Split a run of words that are all at least doubtful."""
    taken = [at for at, label in labels.items() if label in TAKEN_BACK]
    core = [at for at in taken if chances[at] >= likely]
    # A marker after words that may be taken back may be their editing term, so it shares their doubt.
    core = core or taken
    # A marker before the reparandum corrects nothing.
    before = [at for at in labels if (not core or at < core[0]) and labels[at] == MARKER]
    for is_likely, group in groupby(before, lambda at: chances[at] >= likely):
        if (places := list(group)) and (is_likely or len(places) == len(before)):
            yield TextEdit(dict.fromkeys(places, MARKER), chances[places].mean())
    if not core:
        return
    last = max(at for at in labels if at == core[-1] or (at > core[-1] and chances[at] >= likely))
    inside = {at: label for at, label in labels.items() if core[0] <= at <= last}
    whole = [at for at in inside if labels[at] in (REPEAT, REPAIR)] or core
    edge = max((chances[at] for at in labels if at not in inside and (at > last or labels[at] != MARKER)), default=0)
    is_repair = REPAIR in inside.values()
    yield TextEdit(inside, chances[whole].mean() - is_repair * EDGE_DOUBT * edge)


def tags_of(edits: Sequence[TextEdit], count: int, thresholds: Mapping[str, float]) -> list[Tag]:
    """Return the tag of each of a passage's `count` words."""
    tags = [Tag(KEEP, 0)] * count
    # An edit that is both unlikely and refused is no near miss, so it is not shown as doubtful.
    for edit in (edit for edit in edits if not edit.is_refused or edit.confidence >= thresholds[edit.kind]):
        confidence, first, goes = round(float(edit.confidence), 3), edit.first, edit.goes(thresholds)
        for at, label in edit.labels.items():
            tags[at] = Tag(label, confidence, at - first) if goes else Tag(KEEP, confidence, at - first, label)
    return tags
