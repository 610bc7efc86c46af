"""The transcript on the review page, and the decisions that deleting and restoring its words stand for."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from fillerdet.core.events import ACCEPTED, REJECTED, REVIEW_FIELDS, Event
from fillerdet.core.intervals import Interval, gaps, overlapping, union
from fillerdet.core.labels import DELETION, SPOKEN_LABELS
from fillerdet.core.words import Word
from fillerdet.cutting.cut_words import are_cut
from fillerdet.cutting.plan.edits import KEPT, EditPlan
from fillerdet.formats.stored.result import without_none
from fillerdet.language.punctuation import ends_sentence
from fillerdet.review.changes import Change
from fillerdet.review.session import ReviewSession

# A paragraph ends with its speaker's turn, or at a sentence's end once it is so long or such a pause follows.
PARAGRAPH_WORDS, PARAGRAPH_PAUSE_SECONDS = 60, 1.5
# Without punctuation it must end somewhere, as the page lays out only the paragraphs in sight.
MOST_PARAGRAPH_WORDS = 200


def paragraphs_of(words: Sequence[Word]) -> list[dict[str, Any]]:
    """Return the transcript for the page. Each word is its start, its end and its text."""
    paragraphs: list[dict[str, Any]] = []
    for before, word in zip([None, *words], words, strict=False):
        length = len(paragraphs[-1]["words"]) if paragraphs else 0
        if (
            not before
            or word.speaker != before.speaker
            or length >= MOST_PARAGRAPH_WORDS
            or (
                ends_sentence(before.text)
                and (length >= PARAGRAPH_WORDS or word.start - before.end > PARAGRAPH_PAUSE_SECONDS)
            )
        ):
            paragraphs.append({"speaker": word.speaker, "words": []})
        paragraphs[-1]["words"].append([word.start, word.end, word.text])
    return paragraphs


def edit_words(
    session: ReviewSession, ranges: Sequence[Sequence[int]], cut: bool, mode: str = "remove"
) -> dict[str, Any]:
    """Delete or restore the words in `ranges` of (first, stop). It is saved and undone as any other decision is."""
    with session.lock:
        session.current()
        selections = [words for first, stop in ranges if (words := session.words[first:stop])]
        # The page's ids name each event's track. These include another microphone's copies of an event.
        stored = sorted(
            replace(event, id=f"{track}:{event.id}")
            for track, review in enumerate(session.reviews)
            for event in review.events
        )
        pairs = (deleting if cut else restoring)(session.words, session.plan(mode), stored, selections)
        changes: list[Change] = [
            {
                "before": before and without_none(before, REVIEW_FIELDS),
                "after": after and without_none(after, REVIEW_FIELDS),
            }
            for before, after in pairs
        ]
        return session.decide(changes, mode)


Pair = tuple[Event | None, Event | None]


def span_of(words: Sequence[Word]) -> Interval:
    return Interval(min(word.start for word in words), max(word.end for word in words))


def deletions(spans: Sequence[Interval], words: Iterable[Word]) -> list[Pair]:
    """Return a new deletion of the words in each span that has any."""
    ordered, added = sorted(words, key=lambda word: word.start), []
    for span, near in zip(spans, overlapping(spans, ordered, 0.01), strict=True):
        if inside := [ordered[at] for at in near if span.holds(ordered[at].middle)]:
            start, end = span_of(inside)
            text = " ".join(word.text for word in inside)
            added.append(Event(start, max(end, start + 0.02), DELETION, 1, text=text, status=ACCEPTED))
    return [(None, event) for event in added]


def deleting(
    shown: Sequence[Word], plan: EditPlan, stored: Sequence[Event], selections: Sequence[Sequence[Word]]
) -> list[Pair]:
    """Add a deletion for each selection, joined with the earlier ones that it touches."""
    spans = union(map(span_of, selections))
    # A repeat that a deletion overlaps is no longer cut between its takes, so the deletion takes all its words.
    going = [event for event, verdict in sorted(plan.verdicts.items()) if verdict.edit.action != KEPT]
    spans = union(
        [
            *spans,
            *(
                event
                for event, near in zip(going, overlapping(going, spans), strict=True)
                if near and event.label in SPOKEN_LABELS
            ),
        ]
    )
    earlier = [event for event in stored if event.label == DELETION and event.status != REJECTED]
    touched = [event for event, near in zip(earlier, overlapping(earlier, spans, 0.01), strict=True) if near]
    return [*((event, None) for event in touched), *deletions(union([*spans, *touched], 0.01), shown)]


def restoring(
    shown: Sequence[Word], plan: EditPlan, stored: Sequence[Event], selections: Sequence[Sequence[Word]]
) -> list[Pair]:
    """Reject whatever cuts the selected words. The other words that it cut stay deleted."""
    spans = union(map(span_of, selections))
    chosen = sorted(word for words in selections for word in words)
    struck = {word for word, is_cut in zip(shown, are_cut(shown, plan), strict=True) if is_cut}
    staying = {(event.start, event.end) for event, verdict in plan.verdicts.items() if verdict.edit.action == KEPT}
    pairs: list[Pair] = []
    rests: list[Interval] = []
    for event, near in zip(stored, overlapping(stored, chosen), strict=True):
        is_spoken = event.label in SPOKEN_LABELS
        words = [chosen[at] for at in near if event.holds(chosen[at].middle) or not is_spoken]
        if event.status == REJECTED or (event.start, event.end) in staying or not any(word in struck for word in words):
            continue
        rests += gaps(spans, event) if is_spoken else []
        pairs.append((event, None if event.label == DELETION else replace(event, status=REJECTED)))
    return [*pairs, *deletions(union(rests), struck)]
