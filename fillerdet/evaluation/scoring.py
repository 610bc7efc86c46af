"""Comparing found events with reference spans. docs/evaluation.md defines the figures."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence

from fillerdet.core.events import Event
from fillerdet.core.intervals import overlapping
from fillerdet.core.labels import FILLER_GROUP, FILLERS, MAYBE, UNSURE, Span, group_of

Rule = Callable[[Span, Event], bool]

WIDEST_COLLAR = 0.2
ROUNDING = 1e-9


def within(collar: float) -> Rule:
    def rule(truth: Span, found: Event) -> bool:
        end_collar = max(collar, (truth.end - truth.start) / 2)
        return (
            abs(truth.start - found.start) <= collar + ROUNDING and abs(truth.end - found.end) <= end_collar + ROUNDING
        )

    return rule


def holds_centre(place: Span, found: Event) -> bool:
    return place.holds(found.middle)


RULES: dict[str, Rule] = {
    "200ms": within(WIDEST_COLLAR),
    "100ms": within(0.1),
    "overlap": lambda truth, found: truth.overlap(found) > 0,
}


def fitting(spans: Sequence[Span], found: Sequence[Event], rule: Rule) -> list[list[int]]:
    """Return, for each span, the indices of the events that satisfy `rule`, best overlap first.

    `found` must be sorted.
    """
    return [
        sorted((index for index in nearby if rule(span, found[index])), key=lambda index: -span.overlap(found[index]))
        for span, nearby in zip(spans, overlapping(spans, found, WIDEST_COLLAR + ROUNDING), strict=True)
    ]


def match(truth: Sequence[Span], found: Sequence[Event], rule: Rule) -> dict[int, int]:
    """Return a maximum one-to-one matching, as {index in found: index in truth}."""
    options = fitting(truth, found, rule)
    pairs: dict[int, int] = {}

    def assign(span: int, tried: set[int]) -> bool:
        for event in options[span]:
            if event in tried:
                continue
            tried.add(event)
            if event not in pairs or assign(pairs[event], tried):
                pairs[event] = span
                return True
        return False

    for span in range(len(truth)):
        assign(span, set())
    return pairs


class Comparison:
    """One recording's reference spans and detected events, with `labels` counted as one class."""

    def __init__(self, reference: Sequence[Span], events: Sequence[Event], labels: Collection[str] = FILLERS) -> None:
        names = {*labels, FILLER_GROUP} if set(labels) == set(FILLERS) else set(labels)
        self.truth = [span for span in reference if span.label in names]
        self.found = sorted(event for event in events if event.label in labels)
        excuses = {UNSURE, *(MAYBE + label for label in labels), *map(group_of, labels)} - names
        self.doubtful = [span for span in reference if span.label in excuses]
        self.excused = set().union(*fitting(self.doubtful, self.found, holds_centre))

    def outcome(self, rule: str) -> tuple[dict[int, int], set[int]]:
        """Return the matched pairs under a rule of `RULES`, and the indices of the false events."""
        pairs = match(self.truth, self.found, RULES[rule])
        return pairs, set(range(len(self.found))) - pairs.keys() - self.excused

    def tally(self, seconds: float, written: Sequence[Span] = ()) -> "Counter[str]":
        """Return counts that can be summed over recordings. Times are in milliseconds."""
        counts = Counter(duration=round(1000 * seconds), reference=len(self.truth), written=len(written))
        counts["written found"] = len(match(written, self.found, holds_centre))
        for rule in RULES:
            pairs, false = self.outcome(rule)
            counts.update({f"right {rule}": len(pairs), f"false {rule}": len(false)})
        for event, span in match(self.truth, self.found, RULES["overlap"]).items():
            found, truth = self.found[event], self.truth[span]
            counts["same label"] += found.label == truth.label
            counts["start error"] += round(1000 * abs(found.start - truth.start))
            counts["end error"] += round(1000 * abs(found.end - truth.end))
        return counts


def right_and_false(comparisons: Sequence[Comparison], rule: str) -> tuple[list[Event], list[Event], int]:
    """Return the correct and the false events of all recordings, and the number of reference spans."""
    right: list[Event] = []
    false: list[Event] = []
    for comparison in comparisons:
        pairs, unmatched = comparison.outcome(rule)
        right += [comparison.found[index] for index in pairs]
        false += [comparison.found[index] for index in unmatched]
    return right, false, sum(len(comparison.truth) for comparison in comparisons)


def f1(right: int, false: int, reference: int) -> float:
    return 2 * right / max(1, reference + right + false)


def figures(counts: "Counter[str]") -> dict[str, float]:
    """Compute the figures from summed counts. Without reference fillers, only the false alarm rate is defined."""
    hours = counts["duration"] / 3_600_000
    table = {"hours": hours, "fillers": counts["reference"], "false/h": counts["false overlap"] / hours}
    if reference := counts["reference"]:
        table["precision"] = counts["right 200ms"] / max(1, counts["right 200ms"] + counts["false 200ms"])
        table["recall"] = counts["right 200ms"] / reference
        table |= {f"f1 {rule}": f1(counts[f"right {rule}"], counts[f"false {rule}"], reference) for rule in RULES}
        overlapping = max(1, counts["right overlap"])
        table["uh/um"] = counts["same label"] / overlapping
        table |= {edge: counts[edge] / 1000 / overlapping for edge in ("start error", "end error")}
    if counts["written"]:
        table["written"] = counts["written found"] / counts["written"]
    return {name: round(value, 3) for name, value in table.items()}
