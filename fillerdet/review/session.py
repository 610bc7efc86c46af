"""The state of one review: its events, the decisions on them, and the plan of its cut."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from threading import RLock
from typing import Any

import numpy as np

from fillerdet.conversation.conversation import Conversation
from fillerdet.conversation.fingerprint import check_review_fits, fingerprint_of
from fillerdet.conversation.speech import words_of
from fillerdet.conversation.tracks import Track
from fillerdet.core.errors import FillerdetError
from fillerdet.core.events import LEAST_CUT_THRESHOLD, PENDING, Event, with_stored_thresholds
from fillerdet.core.intervals import total_duration
from fillerdet.core.labels import FILLER_GROUP
from fillerdet.core.masks import runs
from fillerdet.core.words import Word
from fillerdet.cutting.cut_words import are_cut
from fillerdet.cutting.options import within
from fillerdet.cutting.plan.edits import CutOptions, EditPlan
from fillerdet.cutting.plan.planner import Planner
from fillerdet.cutting.plan.word_cuts import words_beside
from fillerdet.cutting.render.media import video_frame_times
from fillerdet.cutting.time_map import TimeMap, on_frames
from fillerdet.detection.reading import Keep, find_nothing
from fillerdet.detection.recordings import Recordings
from fillerdet.detection.transcribing import check_understood
from fillerdet.detection.word_events import with_fillers
from fillerdet.formats.stored.review import Review, read_review, review_path, write_review
from fillerdet.formats.transcripts.cues import in_turns
from fillerdet.review.changes import Change, Item, applied
from fillerdet.review.items import DECIDED, as_event, as_item, checked_item, listed, meant_by, new_id, track_of
from fillerdet.runtime.files import file_identity, read_bytes
from fillerdet.runtime.resume import digest

# The kinds of cut, and how each changes the options. A timeline cannot mute only some channels of a file.
CUT_MODES: dict[str, dict[str, Any]] = {"remove": {}, "mute": {"remove": False}, "timeline": {"whole_tracks": True}}


class ReviewSession:
    """One recording or conversation under review. All state is in the review files, so any number of tabs agree.

    With `renew`, the undecided events of an existing review are replaced by new detections.
    """

    def __init__(self, paths: Sequence[str], recordings: Recordings, renew: bool, options: CutOptions) -> None:
        self.paths, self.recordings, self.renew, self.options = paths, recordings, renew, options
        self.lock = RLock()
        self.progress, self.closed = 0.0, False
        self.conversation: Conversation | None = None
        self.planners: dict[str, Planner] = {}
        self.plans: dict[str, EditPlan] = {}
        self.identities: list[tuple[str, int, int]] = []
        self.reviews: list[Review] = []
        self.revision = ""
        self.frame_times: list[float] | None = None
        # The recogniser's words, and the page's, which also have the fillers that it did not write.
        self.spoken: list[Word] = []
        self.words: list[Word] = []

    def close(self) -> None:
        self.closed = True
        if self.conversation:
            self.conversation.close()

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
        detected = review.adopted(track.events) if review else track.events
        found = Conversation([replace(track, events=detected + decided)]).events
        events = [replace(event, id=new_id()) for event in found if event.status == PENDING] + decided
        write_review(
            Review(
                **track.media.facts,
                events=tuple(events),
                labels=track.labels,
                cut_thresholds=track.cut_thresholds,
                fingerprint=fingerprint_of(track),
                words=nearby_words(events, track, review),
            ),
            file,
        )
        return track

    def current(self) -> Conversation:
        """Return the conversation, after reloading any recording or review file that has changed on disk."""
        with self.lock:
            identities = [*map(file_identity, self.paths)]
            if not (
                self.conversation
                and identities == self.identities
                and all(review_path(path).exists() for path in self.paths)
            ):
                conversation = Conversation([*map(self.opened_track, self.paths)])
                within(self.options, conversation)
                self.conversation, self.planners = conversation, {}
                self.spoken, self.words = words_of(conversation), []
                self.identities = identities
                self.renew = False
                self.revision = ""
                self.frame_times = None
            revision = digest(b"".join(read_bytes(review_path(path)) for path in self.paths))
            if revision != self.revision:
                self.reviews = [read_review(review_path(path)) for path in self.paths]
                self.revision, self.plans = revision, {}
                for track, review in zip(self.conversation.tracks, self.reviews, strict=True):
                    if not track.words and track.nearby_words != review.words:
                        self.planners = {}
                    track.events, track.nearby_words = list(review.events), review.words
                    track.cut_thresholds = with_stored_thresholds(track.cut_thresholds, review.cut_thresholds)
                self.conversation.attribute_events()
                if self.spoken and not self.words:
                    # The page knows words by their numbers, so the list stays as it is while the recording does.
                    shown = with_fillers(self.spoken, self.conversation.events)
                    self.words = [word for turn in in_turns(shown) for word in turn]
            return self.conversation

    def planner(self, mode: str = "remove") -> Planner:
        with self.lock:
            conversation = self.current()
            if mode not in self.planners:
                options = replace(within(self.options, conversation), **CUT_MODES[mode])
                self.planners[mode] = Planner(conversation, options)
            return self.planners[mode]

    def plan(self, mode: str = "remove") -> EditPlan:
        """Return the plan as the decisions now stand. The list, the playback and the exports all use this one."""
        with self.lock:
            planner = self.planner(mode)
            if mode not in self.plans:
                self.plans[mode] = planner.plan()
            return self.plans[mode]

    def time_map(self, plan: EditPlan) -> TimeMap:
        """Return the times of a plan as they are in an exported recording."""
        if self.frame_times is None:
            self.frame_times = video_frame_times(plan.media)
        return TimeMap(on_frames(plan.removed, self.frame_times))

    def state(self, mode: str = "remove") -> dict[str, Any]:
        with self.lock:
            conversation, plan = self.current(), self.plan(mode)
            labels = [
                *self.recordings.detector.method.settings.labels,
                *(label for review in self.reviews for label in review.labels),
            ]
            least = conversation.tracks[0].cut_thresholds.get(FILLER_GROUP, LEAST_CUT_THRESHOLD)
            return {
                "revision": self.revision,
                "duration": conversation.duration,
                "items": listed(conversation, plan),
                "silenced": [[round(time, 3) for time in part] for part in plan.silenced],
                "choices": list(dict.fromkeys(labels)),
                "cutThreshold": least if self.options.threshold is None else self.options.threshold,
                "struck": runs(np.array(are_cut(self.words, plan), bool)),
                "secondsRemoved": total_duration(plan.removed),
            }

    def decide(self, changes: Sequence[Change], mode: str = "remove") -> dict[str, Any]:
        """Save the page's changes, and return those that were made with the new state."""
        with self.lock:
            conversation, items = self.current(), self.stored_items()
            meant = [own for change in changes for own in meant_by(change, conversation, items)]

            def checked(stored: Item | None, after: Item) -> Item:
                return checked_item(stored, after, self.reviews[track_of(after)].duration)

            made = applied(meant, items, DECIDED, checked)
            for number in {track_of(change["before"] or change["after"]) for change in made}:
                review, track = self.reviews[number], conversation.tracks[number]
                events = tuple(as_event(item, review.duration) for item in items.values() if track_of(item) == number)
                fingerprint, words = review.fingerprint or fingerprint_of(track), nearby_words(events, track, review)
                write_review(
                    replace(review, events=events, fingerprint=fingerprint, words=words), review_path(track.path)
                )
            return {"made": made, "refused": len(meant) - len(made), "state": self.state(mode)}

    def stored_items(self) -> dict[str, Item]:
        """Return every track's items by their ids. A sound that two microphones heard is there twice."""
        items = (as_item(event, track) for track, review in enumerate(self.reviews) for event in review.events)
        return {item["id"]: item for item in items}

    def shown(self, revision: str) -> Conversation:
        """Return the conversation for an export. It raises if the page's `revision` is out of date."""
        conversation = self.current()
        if revision != self.revision:
            raise FillerdetError("the decisions have changed in another tab; look at them, and export again")
        return conversation


def nearby_words(events: Iterable[Event], track: Track, earlier: Review | None) -> tuple[Word, ...]:
    if not track.words:
        return earlier.words if earlier else ()
    return tuple(words_beside(events, sorted(track.words, key=lambda word: word.middle)))
