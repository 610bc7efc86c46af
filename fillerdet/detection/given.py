"""Events that the user gives: results, reviews or label files, each matched to its recording."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from fillerdet.conversation.fingerprint import check_review_fits, check_same_length
from fillerdet.conversation.tracks import Track
from fillerdet.core.errors import FillerdetError
from fillerdet.core.events import Event, with_stored_thresholds
from fillerdet.core.labels import FILLER_GROUP
from fillerdet.core.media import MediaInfo
from fillerdet.formats.labels.files import source_for
from fillerdet.formats.labels.marks import LabelSet, Omission, ReadingLog
from fillerdet.formats.labels.meanings import events_in
from fillerdet.formats.loading import EventSource, read_event_sources
from fillerdet.formats.stored.review import Review
from fillerdet.results.detection import Detection
from fillerdet.runtime.files import StrPath
from fillerdet.runtime.progress import OnNote

# The corpus reader's headings advise options that the commands here do not have.
OMISSIONS = {
    Omission.UNKNOWN_LABEL: "labels not mapped",
    Omission.POSSIBLE_WORD: "may be words",
    Omission.SENTENCE: "sentences with a filler somewhere in them",
    Omission.TIER: "tiers not read",
    Omission.POINT: "points with no length",
}


class GivenEvents:
    def __init__(self, given: Sequence[StrPath | Detection], recordings: Sequence[str]) -> None:
        self.files = [Path(source) for source in given if not isinstance(source, Detection)]
        self.sources: dict[str, tuple[Path, EventSource]] = {}
        for source in given:
            path = Path("the detection" if isinstance(source, Detection) else source)
            read = [source] if isinstance(source, Detection) else read_event_sources(path)
            found = {own.audio if isinstance(own, LabelSet) else own.path or "": own for own in read}
            matched = {audio: own for audio in recordings if (own := source_for(audio, found, path, recordings))}
            # For one recording, the name need not match if the file gives none, or stores a duration to check.
            if not matched and len(found) == len(recordings) == 1:
                ((name, own),) = found.items()
                matched = {} if name and isinstance(own, LabelSet) else {recordings[0]: own}
            if not matched:
                names = ", ".join(Path(name or path).name for name in list(found)[:3])
                raise FillerdetError(f"{path}: is about {names or 'nothing'}, which is not among the recordings")
            for audio, own in matched.items():
                if audio in self.sources:
                    raise FillerdetError(f"{path}: {self.sources[audio][0]} already gives the events of {audio}")
                self.sources[audio] = path, own

    def applied(self, track: Track, known: Collection[str], on_note: OnNote) -> Track:
        """Return the track with its given events and their cutting thresholds. Labels that are not `known` go."""
        if track.path not in self.sources:
            on_note(f"{track.path}: no events are given for it")
            return track
        path, source = self.sources[track.path]
        thresholds = track.cut_thresholds
        if isinstance(source, LabelSet):
            # An event that was exported as doubtful stays so, even if our threshold is lower than its method's.
            if doubts := [mark.confidence for mark in source.marks if mark.is_doubted]:
                least = max(thresholds.get(FILLER_GROUP, 0), min(1, max(doubts) + 0.01))
                thresholds = {**thresholds, FILLER_GROUP: least}
            events = labelled_events(source, path, track.media, known, on_note)
            return replace(track, events=events, cut_thresholds=thresholds)
        thresholds = with_stored_thresholds(thresholds, source.cut_thresholds)
        if isinstance(source, Review):
            check_review_fits(path, source, track)
            return replace(track, events=list(source.events), cut_thresholds=thresholds, nearby_words=source.words)
        check_same_length(path, source.duration, track)
        return replace(track, events=list(source.events), cut_thresholds=thresholds, words=track.words or source.words)


def labelled_events(
    label_set: LabelSet, path: Path, media: MediaInfo, known: Collection[str], on_note: OnNote
) -> list[Event]:
    log = ReadingLog()
    events = events_in(label_set, media, known, log)
    understood = [event for event in events if event.label in (*known, FILLER_GROUP)]
    lines = [
        f"{name}: {', '.join(list(log.notes[topic])[:8])}" for topic, name in OMISSIONS.items() if topic in log.notes
    ]
    if lines and not understood and not log.has_word_tier:
        raise FillerdetError(f"{path}: has no event that is one of {', '.join(known)}; {'; '.join(lines)}")
    for line in lines:
        on_note(f"{path}: not used: {line}")
    return understood
