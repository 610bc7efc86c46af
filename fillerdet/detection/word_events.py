"""Turning the repeats, false starts and markers in a recording's words into events."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from heapq import merge
from itertools import groupby
from statistics import fmean

from fillerdet.conversation.tracks import Track
from fillerdet.core.events import Event
from fillerdet.core.intervals import Interval, overlapping
from fillerdet.core.labels import FILLERS, REPAIR, REPEAT, WORD_LABELS
from fillerdet.core.words import Word, split_passages
from fillerdet.detection.takes import cues_of, reader_of, stumble_log_odds
from fillerdet.language.cut_off_words import with_hyphens
from fillerdet.language.punctuation import parts_of
from fillerdet.language.vocabulary import SILENCES, spelling
from fillerdet.language.written_fillers import split_words_and_fillers
from fillerdet.methods.candidates.written_fillers import WRITTEN_REACH_SECONDS
from fillerdet.methods.crnn.calibration import log_odds, probability
from fillerdet.text.choosing import tagger_for
from fillerdet.text.tagging.tags import KEEP, Tag, edits_in

LONGEST_TAKE = 6
LEAST_REPEAT_CONFIDENCE, STAMMER_CONFIDENCE = 0.6, 0.8


def with_fillers(words: Sequence[Word], events: Iterable[Event]) -> list[Word]:
    """Merge the detected fillers that the transcript lacks into its words, in order of time."""
    fillers = sorted(event for event in events if event.label in FILLERS)
    written = split_words_and_fillers(words)[1]
    unwritten = [
        event
        for event, near in zip(fillers, overlapping(fillers, written, WRITTEN_REACH_SECONDS), strict=True)
        if not near
    ]
    added = [Word(event.start, event.end, event.label, event.speaker) for event in unwritten]
    return list(
        merge((word for word in words if spelling(word.text) not in SILENCES), added, key=lambda word: word.middle)
    )


def with_cut_off_words(words: Sequence[Word]) -> list[Word]:
    return [
        replace(word, text=text) for word, text in zip(words, with_hyphens([word.text for word in words]), strict=True)
    ]


def with_whole_repairs(tags: Sequence[Tag]) -> list[Tag]:
    """Label all of a correction `repair`, so that its editing term is never cut without it, nor left behind."""
    whole = list(tags)
    for places in edits_in(tags):
        if any(tags[at].label == REPAIR for at in places):
            whole[places[0] : places[-1] + 1] = [Tag(REPAIR, tags[places[0]].confidence)] * (places[-1] + 1 - places[0])
    return whole


def tagged_passages(words: Sequence[Word], fillers: Iterable[Event]) -> list[tuple[list[Word], list[Tag]]]:
    passages = split_passages(with_fillers(with_cut_off_words(words), fillers))
    tags = tagger_for("en", None).tags([[word.text for word in passage] for passage in passages])
    return list(zip(passages, tags, strict=True))


def is_said_again(word: Word, again: Word) -> bool:
    """Return whether a word comes again, alone or with a contraction, as in "it it's"."""
    return spelling(word.text) in (spelling(again.text), spelling(again.text.partition("'")[0]))


def takes_of(passage: Sequence[Word], first: int, stop: int) -> tuple[Interval, Interval] | None:
    """Return the last take among the words from `first` to `stop`, and its next take, if they are aligned."""
    later = [word for word in passage[stop : stop + 2 * LONGEST_TAKE] if spelling(word.text) not in FILLERS]
    for length in range(1, min(stop - first, len(later), LONGEST_TAKE) + 1):
        take = passage[stop - length : stop]
        if all(word.is_aligned and is_said_again(word, again) for word, again in zip(take, later, strict=False)):
            return Interval(take[0].start, take[-1].end), Interval(later[0].start, later[length - 1].end)
    return None


def word_events(track: Track, sound_weight: float = 1) -> list[Event]:
    """Tag a track's English words, and return an event for each run with one label.

    How the two takes of a repeat sound changes its confidence, by `sound_weight` times their log odds.
    """
    events, read = [], reader_of(track)
    for passage, tags in tagged_passages(track.words or (), track.events):
        stop = 0
        for (label, doubt), group in groupby(with_whole_repairs(tags), lambda tag: (tag.label, tag.doubt)):
            confidences = [tag.confidence for tag in group]
            first, stop, confidence = stop, stop + len(confidences), fmean(confidences)
            run, kind = passage[first:stop], doubt or label
            takes = takes_of(passage, first, stop) if kind in (REPEAT, REPAIR) else None
            # The tagger calls "it it's" a repair, but an editor hears a stammer.
            if takes and (kind == REPEAT or (takes[0].start == run[0].start and confidence >= STAMMER_CONFIDENCE)):
                # A comma between the takes, as in "no, no", says that they sound deliberate to the recogniser.
                sound = min(stumble_log_odds(cues_of(read, *takes)), 0 if parts_of(run[-1].text).stop else math.inf)
                confidence = float(probability(log_odds(confidence) + sound_weight * sound))
                label = REPEAT if confidence >= LEAST_REPEAT_CONFIDENCE else KEEP
            elif label == REPEAT and run[0].is_aligned:
                # The same words do not follow at once, so cutting these may change more than a stammer.
                label = REPAIR
            text = " ".join(word.text for word in run)
            # Words that share one time cannot be told apart in the sound.
            is_timed = len(text.split()) == len(run) and run[-1].end > run[0].start
            if label in WORD_LABELS and is_timed and not any(word.is_guess for word in run):
                times = round(run[0].start, 3), round(run[-1].end, 3)
                events.append(Event(*times, label, round(confidence, 3), speaker=run[0].speaker, text=text))
    return events
