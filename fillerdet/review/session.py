"""The state of one review: its events, the decisions on them, and the plan of its cut."""

import os
from collections.abc import Sequence
from dataclasses import replace
from threading import RLock
from typing import Any

import numpy as np

from fillerdet.conversation.conversation import Conversation
from fillerdet.conversation.fingerprint import check_review_fits, fingerprint_of
from fillerdet.conversation.speech import words_of
from fillerdet.conversation.tracks import Track
from fillerdet.core.errors import FillerdetError
from fillerdet.core.events import LEAST_CUT_THRESHOLD, PENDING, REVIEW_FIELDS, Event, with_stored_thresholds
from fillerdet.core.intervals import Interval, total_duration
from fillerdet.core.labels import FILLER_GROUP
from fillerdet.core.masks import runs
from fillerdet.core.words import Word
from fillerdet.cutting.cut_words import are_cut
from fillerdet.cutting.options import within
from fillerdet.cutting.plan.edits import CutOptions, EditPlan
from fillerdet.cutting.plan.planner import Planner
from fillerdet.cutting.render.media import video_frame_times
from fillerdet.cutting.time_map import TimeMap, on_frames
from fillerdet.detection.reading import Keep, find_nothing
from fillerdet.detection.recordings import Recordings
from fillerdet.detection.transcribing import check_understood
from fillerdet.detection.word_events import with_fillers
from fillerdet.formats.stored.result import without_none
from fillerdet.formats.stored.review import Review, read_review, review_path, stored_item, write_review
from fillerdet.formats.transcripts.cues import in_turns
from fillerdet.runtime.files import file_identity, read_bytes
from fillerdet.runtime.resume import digest

Change = dict[str, Any]
# What a person can change of an item.
DECIDED = ("start", "end", "label", "status", "start_is_final", "end_is_final")
OUTCOME = ("start", "end", "action", "reason")


class ReviewSession:
    """One recording or conversation under review. All state is in the review files, so any number of tabs agree.

    With `renew`, the undecided events of an existing review are replaced by new detections.
    """

    def __init__(self, paths: Sequence[str], recordings: Recordings, renew: bool, options: CutOptions) -> None:
        self.paths, self.recordings, self.renew, self.options = paths, recordings, renew, options
        self.lock = RLock()
        self.progress, self.closed = 0.0, False
        self.planner: Planner | None = None
        self.identities: list[tuple[str, int, int]] = []
        self.reviews: list[Review] = []
        self.revision = ""
        self.frame_times: list[float] | None = None
        # The recogniser's words, and the page's, which also have the fillers that it did not write.
        self.spoken: list[Word] = []
        self.words: list[Word] = []
        self.planned: EditPlan | None = None

    def close(self) -> None:
        self.closed = True
        if self.planner:
            self.planner.conversation.close()

    def on_progress(self, done: float, total: float) -> None:
        if self.closed:
            raise FillerdetError("the review has ended")
        self.progress = done / total if total else 0

    def opened_track(self, path: str) -> Track:
        file = review_path(path)
        review = read_review(file) if file.exists() else None
        if review and not self.renew:
            track = self.recordings.detector.track(
                path, keep=Keep.AUDIO, on_progress=self.on_progress, find=find_nothing
            )
            check_review_fits(file, review, track)
            return track
        track = self.recordings.track(path, on_progress=self.on_progress)
        if self.recordings.detector.needs_words and len(self.paths) == 1:
            check_understood(Conversation([track]))
        if review:
            check_review_fits(file, review, track)
        decided = review.decisions if review else []
        found = Conversation([replace(track, events=track.events + decided)]).events
        events = [replace(event, id=new_id()) for event in found if event.status == PENDING] + decided
        write_review(
            Review(
                **track.media.facts,
                events=tuple(events),
                labels=track.labels,
                cut_thresholds=track.cut_thresholds,
                fingerprint=fingerprint_of(track),
            ),
            file,
        )
        return track

    def current(self) -> Planner:
        """Return the planner, after reloading any recording or review file that has changed on disk."""
        with self.lock:
            identities = [*map(file_identity, self.paths)]
            if not (
                self.planner
                and identities == self.identities
                and all(review_path(path).exists() for path in self.paths)
            ):
                conversation = Conversation([*map(self.opened_track, self.paths)])
                self.planner = Planner(conversation, within(self.options, conversation))
                self.spoken, self.words = words_of(conversation), []
                self.identities = identities
                self.renew = False
                self.revision = ""
                self.frame_times = None
            revision = digest(b"".join(read_bytes(review_path(path)) for path in self.paths))
            if revision != self.revision:
                self.reviews = [read_review(review_path(path)) for path in self.paths]
                self.revision, self.planned = revision, None
                for track, review in zip(self.planner.conversation.tracks, self.reviews, strict=True):
                    track.events = list(review.events)
                    track.cut_thresholds = with_stored_thresholds(track.cut_thresholds, review.cut_thresholds)
                self.planner.conversation.attribute_events()
                if self.spoken and not self.words:
                    # The page knows words by their numbers, so the list stays as it is while the recording does.
                    shown = with_fillers(self.spoken, self.planner.conversation.events)
                    self.words = [word for turn in in_turns(shown) for word in turn]
            return self.planner

    def plan(self) -> EditPlan:
        """Return the plan of the cut as the decisions now stand."""
        with self.lock:
            planner = self.current()
            self.planned = self.planned or planner.plan()
            return self.planned

    def time_map(self, plan: EditPlan) -> TimeMap:
        """Return the times of a plan as they are in an exported recording."""
        if self.frame_times is None:
            self.frame_times = video_frame_times(plan.media)
        return TimeMap(on_frames(plan.removed, self.frame_times))

    def state(self) -> dict[str, Any]:
        with self.lock:
            conversation, plan = self.current().conversation, self.plan()
            verdicts = plan.verdicts
            items = [
                without_none(event, REVIEW_FIELDS)
                | {
                    "id": page_id(event),
                    "outcome": without_none(verdicts[event].edit, OUTCOME) if event in verdicts else None,
                }
                for event in conversation.events
            ]
            labels = [
                *self.recordings.detector.method.settings.labels,
                *(label for review in self.reviews for label in review.labels),
            ]
            least = conversation.tracks[0].cut_thresholds.get(FILLER_GROUP, LEAST_CUT_THRESHOLD)
            return {
                "revision": self.revision,
                "duration": conversation.duration,
                "items": items,
                "choices": list(dict.fromkeys(labels)),
                "cutThreshold": least if self.options.threshold is None else self.options.threshold,
                "struck": runs(np.array(are_cut(self.words, plan), bool)),
                "secondsRemoved": total_duration(plan.removed),
            }

    def decide(self, changes: Sequence[Change]) -> dict[str, Any]:
        """Apply the page's changes, and return those that were made with the new state.

        Each change has an event `before` and `after`, either of which may be None. A change is skipped if another tab
        has changed that event meanwhile.
        """
        with self.lock:
            conversation = self.current().conversation
            stored = [{item.id: item for item in review.events} for review in self.reviews]
            made = []
            for before, after in ((change["before"], change["after"]) for change in changes):
                if not (before or after.get("id")):
                    after = after | {
                        "id": f"{self.track_for(conversation, Interval(after['start'], after['end']))}:{new_id()}"
                    }
                track, _, name = (before or after)["id"].partition(":")
                items, duration = stored[int(track)], self.reviews[int(track)].duration
                known = before and [before[field] for field in DECIDED]
                if known == ([getattr(items[name], field) for field in DECIDED] if name in items else None):
                    items.pop(name, None)
                    items |= (
                        {name: stored_item(after | {"id": name, "end": min(after["end"], duration)}, duration)}
                        if after
                        else {}
                    )
                    made.append(
                        {
                            "before": before,
                            "after": after and without_none(items[name], REVIEW_FIELDS) | {"id": after["id"]},
                        }
                    )
            for path, review, items, track in zip(self.paths, self.reviews, stored, conversation.tracks, strict=True):
                if set(items.values()) != set(review.events):
                    write_review(
                        replace(
                            review,
                            events=tuple(items.values()),
                            fingerprint=review.fingerprint or fingerprint_of(track),
                        ),
                        review_path(path),
                    )
            return {"made": made, "state": self.state()}

    def track_for(self, conversation: Conversation, added: Interval) -> int:
        if not (conversation.microphones and conversation.groups):
            return 0
        return conversation.track_of[conversation.groups[int(conversation.microphones.own_shares(added).argmax())][0]]

    def shown(self, revision: str) -> Planner:
        """Return the planner for an export. It raises if the page's `revision` is out of date."""
        planner = self.current()
        if revision != self.revision:
            raise FillerdetError("the decisions have changed in another tab; look at them, and export again")
        return planner


def new_id() -> str:
    return os.urandom(6).hex()


def page_id(event: Event) -> str:
    """Return the page's key for an event: the index of the track whose review holds it, and its id there."""
    return f"{event.origin.found_on}:{event.id}"
