"""What a plan does to the words. The captions and the review page's transcript both read it from here."""

from collections.abc import Sequence
from dataclasses import replace

from fillerdet.core.events import Event
from fillerdet.core.intervals import bounds, overlapping, union
from fillerdet.core.labels import SPOKEN_LABELS
from fillerdet.core.words import Word
from fillerdet.cutting.plan.edits import KEPT, MUTED, OWN_LABEL, EditPlan
from fillerdet.cutting.time_map import TimeMap
from fillerdet.formats.transcripts.writers import write_transcript
from fillerdet.language.punctuation import repunctuated
from fillerdet.language.written_fillers import split_words_and_fillers

# A word is no longer heard once this share of it is cut.
CUT_SHARE = 0.6


def are_cut(words: Sequence[Word], plan: EditPlan) -> list[bool]:
    """Return whether each of a conversation's words is gone from the cut.

    The words of a repeat go with their event, as its cut runs from the middle of one take to the middle of the other.
    """
    going = {event: verdict for event, verdict in sorted(plan.verdicts.items()) if verdict.edit.action != KEPT}
    events = list(going)

    def takes(event: Event, word: Word) -> bool:
        verdict = going[event]
        if not verdict.is_alone and verdict.edit.action == MUTED and event.speaker != word.speaker:
            return False
        if event.label in SPOKEN_LABELS:
            return event.holds(word.middle)
        return word.overlap(verdict.edit) > CUT_SHARE * word.duration or (word in fillers and word.overlap(event) > 0)

    fillers = written_fillers(words)
    named = union(edit for edit in plan.edits if edit.label == OWN_LABEL)
    return [
        any(takes(events[index], word) for index in near) or any(named[index].holds(word.middle) for index in inside)
        for word, near, inside in zip(
            words, overlapping(words, events, 0.01), overlapping(words, named, 0.01), strict=True
        )
    ]


def written_fillers(words: Sequence[Word]) -> set[Word]:
    times = {*map(bounds, split_words_and_fillers(words)[1])}
    return {word for word in words if bounds(word) in times}


def captions_text(words: Sequence[Word], plan: EditPlan, times: TimeMap, format: str = "srt") -> str:
    """Return the captions or the transcript of the cut."""
    duration = times(max(media.duration for media in plan.media))
    return write_transcript(caption_words(words, plan, times), duration, format)


def caption_words(words: Sequence[Word], plan: EditPlan, times: TimeMap) -> list[Word]:
    """Return the words that are left, punctuated anew and with their times in the cut.

    Published captions have no fillers, so one that had to stay in the sound is left out too, unless it is protected.
    """
    fillers, protected = written_fillers(words), overlapping(words, plan.protected)
    gone = [
        is_cut or (word in fillers and not near)
        for word, is_cut, near in zip(words, are_cut(words, plan), protected, strict=True)
    ]
    left = []
    for speaker in dict.fromkeys(word.speaker for word in words):
        own = [at for at, word in enumerate(words) if word.speaker == speaker]
        texts = repunctuated([words[at].text for at in own], [gone[at] for at in own])
        left += [
            replace(words[at], start=times(words[at].start), end=times(words[at].end), text=text)
            for at, text in zip(own, texts, strict=True)
            if text
        ]
    return sorted(left, key=lambda word: word.start)
