"""Getting the events of many recordings, for every command: given or detected, with review decisions applied."""

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from typing import Any

from fillerdet.audio.finding import as_paths, is_pipe, recordings_in
from fillerdet.conversation.batch_grouping import conversations_among
from fillerdet.conversation.conversation import Conversation
from fillerdet.conversation.fingerprint import check_review_fits
from fillerdet.conversation.grouping import MOST_TRACKS, grouped
from fillerdet.conversation.tracks import Track
from fillerdet.core.errors import FillerdetError, OnError, reraise
from fillerdet.core.events import ACCEPTED, REJECTED, Event
from fillerdet.core.labels import DELETION, SPOKEN_LABELS, group_of
from fillerdet.detection.batch import Work, tracks_of
from fillerdet.detection.detector import Detector
from fillerdet.detection.given import GivenEvents
from fillerdet.detection.reading import Keep, OnSeconds, find_nothing
from fillerdet.detection.workers import Workers
from fillerdet.formats.stored.review import read_review, review_path
from fillerdet.formats.stored.words import words_path
from fillerdet.results.detection import Detection
from fillerdet.runtime.files import StrPath
from fillerdet.runtime.parallel import core_count, threaded_map
from fillerdet.runtime.progress import OnNote, OnProgress, ignore


class Recordings:
    """The recordings that `names` stand for, as files or folders.

    events: files or detections to take the events from, in place of detecting them.
    conversation: whether they are tracks of one conversation. If None, that is decided from the audio.
    output: a folder whose files are not inputs, even if it lies inside a named folder.
    is_for_cutting: whether a silent track may be part of a conversation of two.
    """

    def __init__(
        self,
        names: StrPath | Iterable[StrPath],
        detector: Detector,
        *,
        events: StrPath | Detection | Iterable[StrPath | Detection] = (),
        conversation: bool | None = None,
        follow_reviews: bool = True,
        keep: Keep = Keep.AUDIO,
        output: StrPath | None = None,
        is_for_cutting: bool = False,
        on_note: OnNote = ignore,
        on_error: OnError = reraise,
    ) -> None:
        names = as_paths(names)
        self.paths = recordings_in(names, on_error, output)
        self.detector, self.on_note, self.on_error = detector, on_note, on_error
        self.is_for_cutting = is_for_cutting
        self.has_folder = any(map(os.path.isdir, names))
        is_batch = self.has_folder or not 1 < len(self.paths) <= MOST_TRACKS
        self.together = False if conversation is None and is_batch else conversation
        # A batch is searched for conversations only where they change the result: in figures and in cuts.
        self.searches_batch = conversation is None and is_batch and keep is Keep.AUDIO
        self.keep = keep if self.together is False else max(keep, Keep.LEVELS)
        given = [events] if isinstance(events, str | os.PathLike | Detection) else list(events)
        self.given = GivenEvents(given, self.paths) if given else None
        self.follow_reviews = follow_reviews and not given
        detector.recordings = self.paths
        self.detects = not given or detector.needs_words
        if self.detects:
            detector.check_has_words()

    def prepare(self, on_progress: OnProgress = ignore) -> None:
        """Load the models. This may download them, so a command first checks its outputs."""
        if self.detects and self.paths:
            self.detector.prepare(self.paths, self.on_note, on_progress)

    @property
    def inputs(self) -> list[StrPath]:
        """Every file that may be read, none of which an output may replace."""
        return [
            *self.paths,
            *map(review_path, self.paths),
            *map(words_path, self.paths),
            *self.detector.inputs,
            *(self.given.files if self.given else ()),
        ]

    def check_are_files(self, command: str) -> None:
        for path in filter(is_pipe, self.paths):
            raise FillerdetError(f"{path}: {command} takes files, as it reads each more than once")

    def track(self, path: str, threads: int | None = None, on_progress: OnSeconds | None = None) -> Track:
        options: dict[str, Any] = {"keep": self.keep, "threads": threads, "on_progress": on_progress}
        review = read_review(file) if self.follow_reviews and os.path.exists(file := review_path(path)) else None
        track = self.detector.track(path, **options, find=None if self.detects else find_nothing)
        if self.given:
            track = self.given.applied(track, (*self.detector.method.settings.labels, *SPOKEN_LABELS), self.on_note)
            return replace(track, events=[*filter(self.is_wanted, track.events)])
        if review:
            check_review_fits(review_path(path), review, track)
            if review.decisions:
                self.on_note(f"Following the decisions in {review_path(path)}")
                events = [*review.adopted(track.events), *filter(self.is_wanted, review.decisions)]
                return replace(track, events=events, review=review, nearby_words=review.words)
        return track

    def is_wanted(self, event: Event) -> bool:
        """Return whether a given or reviewed event is used.

        A rejection and a deletion of words always are. An accepted event is, whatever its label, unless
        the user named the labels.
        """
        if event.status == REJECTED or event.label == DELETION:
            return True
        if event.status == ACCEPTED and not self.detector.labels_were_named:
            return True
        return event.label in self.detector.labels or event.label in map(group_of, self.detector.labels)

    def conversations(
        self, on_progress: OnProgress = ignore, jobs: int | None = None, only: Collection[str] | None = None
    ) -> Iterator[Conversation]:
        """Yield each conversation. It is closed when the next is asked for.

        A file that cannot be read goes to `on_error`. If `only` some paths are needed, the others may be skipped.
        """
        batch = self.grouped_paths(self.paths) if self.searches_batch else [[path] for path in self.paths]
        if only is not None and not (only and self.together is not False):
            batch = [group for group in batch if any(path in only for path in group)]
        paths = [path for group in batch for path in group]
        self.prepare(on_progress)
        with ExitStack() as resources:
            work: Work = self.track
            if self.is_worth_processes(paths, jobs):
                work = resources.enter_context(closing(Workers(self.detector, self.keep)))
            ahead = 0 if self.keep is Keep.AUDIO else 16  # Each waiting track's cached audio takes disk space.
            tracks = resources.enter_context(closing(tracks_of(paths, work, jobs, ahead, on_progress, self.on_error)))
            for group in in_groups(tracks, batch) if self.together is False else self.groups(tracks):
                with closing(Conversation(group)) as conversation:
                    yield conversation

    def detections(self, on_progress: OnProgress = ignore, jobs: int | None = None) -> list[Detection]:
        """Return a `Detection` for each readable recording, in the order of the paths."""
        found = {
            detection.path: detection
            for group in self.conversations(on_progress, jobs)
            for detection in group.detections()
        }
        return [found[path] for path in self.paths if path in found]

    def is_worth_processes(self, paths: Sequence[str], jobs: int | None) -> bool:
        is_plain = self.keep < Keep.AUDIO and not (
            self.given or self.follow_reviews or self.detector.method.needs_one_process
        )
        # A name under /dev is of a file that only this process has open.
        is_shared = not any(is_pipe(path) or path.startswith("/dev/") for path in paths)
        return is_plain and is_shared and min(len(paths), jobs or len(paths), core_count()) > 1

    def grouped_paths(self, paths: Sequence[str]) -> list[list[str]]:
        """Group the paths into conversations, without detecting their events."""
        if self.searches_batch and len(paths) > 1:
            groups = conversations_among(paths)
            self.announce(groups)
            return groups
        if self.together is not None:
            return [list(paths)] if self.together else [[path] for path in paths]
        read = partial(self.detector.track, keep=Keep.LEVELS, find=find_nothing)
        return [[track.path for track in group] for group in self.groups(threaded_map(read, paths, core_count()))]

    def groups(self, tracks: Iterable[Track]) -> list[list[Track]]:
        """Group the tracks of files that were named together."""
        if self.together:
            return [*filter(None, [list(tracks)])]
        groups = grouped(list(tracks), self.is_for_cutting)
        self.announce([track.path for track in group] for group in groups)
        return groups

    def announce(self, groups: Iterable[Sequence[str]]) -> None:
        for paths in (paths for paths in groups if len(paths) > 1):
            self.on_note(f"By their sound, these are tracks of one conversation: {', '.join(paths)}")


def in_groups(tracks: Iterable[Track], groups: Sequence[Sequence[str]]) -> Iterator[list[Track]]:
    """Yield each group's tracks as soon as they are read. They come in order, without those that failed."""
    group_of_path = {path: group for group in groups for path in group}
    waiting: list[Track] = []
    for track in tracks:
        group = group_of_path[track.media.path or ""]
        if waiting and waiting[0].path not in group:
            yield waiting
            waiting = []
        waiting.append(track)
        if track.path == group[-1]:
            yield waiting
            waiting = []
    if waiting:
        yield waiting
