"""The confusion matrix, and the worst single errors."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from fillerdet.core.labels import FILLER_GROUP, group_of
from fillerdet.evaluation.results import EvaluatedRecording
from fillerdet.evaluation.scoring import RULES, Comparison, fitting, match

NOTHING = "nothing"


class Mistake(NamedTuple):
    """A false or a missed event. A miss has the confidence of the model's best candidate there, or 0."""

    kind: str
    file: str
    start: float
    end: float
    label: str
    confidence: float


class ConfusionMatrix(dict[str, dict[str, int]]):
    """Counts of events by reference label, and then by detected label. `nothing` stands for no event."""

    def to_records(self) -> list[dict[str, Any]]:
        """Return a row for each cell, for `pandas.DataFrame`: `reference`, `found` and `count`."""
        return [
            {"reference": reference, "found": found, "count": count}
            for reference, row in self.items()
            for found, count in row.items()
        ]


def confusion(evaluated: Sequence[EvaluatedRecording], labels: Sequence[str]) -> ConfusionMatrix:
    """Pair reference spans with overlapping events, first within each label group and then across groups."""
    counts: Counter[tuple[str, str]] = Counter()
    for result in evaluated:
        missed, false, excused = [], [], []
        for group in dict.fromkeys(map(group_of, labels)):
            comparison = Comparison(result.recording.spans, result.events, members(group, labels))
            pairs, unmatched = comparison.outcome("overlap")
            counts.update(
                (comparison.truth[span].label, comparison.found[event].label) for event, span in pairs.items()
            )
            paired = set(pairs.values())
            missed += [span for index, span in enumerate(comparison.truth) if index not in paired]
            false += [comparison.found[index] for index in unmatched]
            excused += [comparison.found[index] for index in comparison.excused - pairs.keys()]
        spare = sorted(false + excused)
        across = {span: spare[event] for event, span in match(missed, spare, RULES["overlap"]).items()}
        counts.update(
            (span.label, across[index].label if index in across else NOTHING) for index, span in enumerate(missed)
        )
        counts.update((NOTHING, event.label) for event in set(false) - set(across.values()))
    rows = [*labels, *[FILLER_GROUP] * any(truth == FILLER_GROUP for truth, _ in counts), NOTHING]
    return ConfusionMatrix({truth: {found: counts[truth, found] for found in (*labels, NOTHING)} for truth in rows})


def members(group: str, labels: Sequence[str]) -> list[str]:
    return [label for label in labels if group_of(label) == group]


def mistakes_in(result: EvaluatedRecording, labels: Sequence[str]) -> Iterator[Mistake]:
    file = str(result.recording.path)
    comparison = Comparison(result.recording.spans, result.events, labels)
    pairs, false = comparison.outcome("overlap")
    for event in (comparison.found[index] for index in sorted(false)):
        yield Mistake("false", file, event.start, event.end, event.label, event.confidence)
    paired = set(pairs.values())
    missed = [span for index, span in enumerate(comparison.truth) if index not in paired]
    candidates = [event for event in result.candidates if event.label in labels]
    for span, nearby in zip(missed, fitting(missed, candidates, RULES["overlap"]), strict=True):
        yield Mistake(
            "missed",
            file,
            span.start,
            span.end,
            span.label,
            max((candidates[index].confidence for index in nearby), default=0.0),
        )


def worst_mistakes(evaluated: Sequence[EvaluatedRecording], labels: Sequence[str], count: int) -> list[Mistake]:
    """Return the `count` most confident false events, and the `count` misses with the lowest confidence."""
    every = [mistake for result in evaluated for mistake in mistakes_in(result, labels)]
    false = sorted((mistake for mistake in every if mistake.kind == "false"), key=lambda mistake: -mistake.confidence)
    missed = sorted((mistake for mistake in every if mistake.kind == "missed"), key=lambda mistake: mistake.confidence)
    return false[:count] + missed[:count]
