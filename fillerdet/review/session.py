"""One recording under review: everything that the page can ask for."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np

from fillerdet.audio.media import MediaFile
from fillerdet.core.clock import SAMPLE_RATE
from fillerdet.core.errors import FillerdetError
from fillerdet.core.events import Detection, Event
from fillerdet.core.labels import chosen_labels
from fillerdet.crnn.model import ModelSettings
from fillerdet.editing.cut import Cut
from fillerdet.editing.plan import Target, Track, plan_tracks, removals
from fillerdet.editing.profile import profile_of, profile_of_blocks
from fillerdet.editing.splice import Splicer
from fillerdet.editing.surroundings import REACH_SECONDS
from fillerdet.editing.targets import review_targets, sure_enough
from fillerdet.editing.timemap import TimeMap
from fillerdet.formats.review import Review, checked_item, new_review, read_review, review_path, write_review
from fillerdet.formats.timecode import TimelineOptions
from fillerdet.formats.writers import EDIT_WRITERS, FORMATS
from fillerdet.review.matching import review_of
from fillerdet.review.reel import AudioCache, as_wav

CONTEXT_SECONDS = 1.2
LONGEST_EXCERPT_SECONDS = 120


class ReviewSession:
    """`detector` is `detect` with its options bound. It runs only if there is no review yet."""

    def __init__(self, audio: str, detector: Callable[..., Detection], settings: ModelSettings, scratch: Path) -> None:
        self.audio, self.detector, self.settings, self.scratch = audio, detector, settings, scratch
        self.path = review_path(audio)
        self.cut_labels = chosen_labels(None, settings.labels)
        self.lock = Lock()
        self.progress = 0.0
        self.closed = False
        self.cache: AudioCache | None = None
        self.cut_file: Path | None = None
        MediaFile(audio).close()
        if self.path.exists():
            review_of(audio)

    def close(self) -> None:
        self.closed = True
        if self.cache:
            self.cache.close()

    def on_progress(self, done: float, total: float) -> None:
        if self.closed:
            raise FillerdetError("the review has ended")
        self.progress = done / total if total else 0

    def review(self) -> Review:
        """Read each time, so that a second window's decisions are not written over."""
        if not self.path.exists():
            write_review(new_review(self.detector(self.audio, on_progress=self.on_progress), self.path), self.path)
        return read_review(self.path)

    def opened(self) -> dict[str, Any]:
        with self.lock:
            review = self.review()
        self.samples(0, 0)
        choices = list(dict.fromkeys([*self.settings.labels, *review.labels]))
        strict = max(rule.cut_threshold for rule in self.settings.rules_for(self.cut_labels, None).values())
        return {**asdict(review), "choices": choices, "cutThreshold": strict}

    def decide(self, items: Sequence[dict[str, Any]], removed: Sequence[str]) -> None:
        with self.lock:
            review = self.review()
            write_review(review.changed([checked_item(each, review.duration) for each in items], removed), self.path)

    def samples(self, start: float, end: float) -> np.ndarray:
        if not 0 <= start <= end <= start + LONGEST_EXCERPT_SECONDS:
            raise FillerdetError(f"an excerpt lasts up to {LONGEST_EXCERPT_SECONDS} s")
        with self.lock:
            self.scratch.mkdir(exist_ok=True)
            self.cache = self.cache or AudioCache(self.audio, self.scratch)
        return self.cache.excerpt(start, end)

    def excerpt(self, start: float, end: float) -> bytes:
        samples = self.samples(start, end)
        return as_wav(samples, float(np.abs(samples).max(initial=0)))

    def as_cut(self, start: float, end: float) -> bytes:
        """The span's context, with the span cut as `fillerdet cut` would."""
        # Whole seconds keep the excerpt's hops on the recording's.
        offset = max(0, int(start) - REACH_SECONDS - 1)
        samples = self.samples(offset, min(end + REACH_SECONDS + 1, self.review().duration))
        target = Target(Event(start - offset, end - offset, "", 1), accepted=True)
        plans = plan_tracks([Track(self.audio, profile_of_blocks([samples[None]]), [target])])
        times = TimeMap(removals(plans))
        cut = np.concatenate(list(Splicer([samples[:, None]], SAMPLE_RATE, 1, plans[0].mutes).spliced(times)))[:, 0]
        first, stop = (
            round(times.moved(max(0, each - offset)) * SAMPLE_RATE)
            for each in (start - CONTEXT_SECONDS, end + CONTEXT_SECONDS)
        )
        return as_wav(cut[first:stop], float(np.abs(samples).max()))

    def export(self, name: str) -> tuple[str, bytes]:
        """A file's name and content."""
        chosen = FORMATS[name]
        return Path(self.audio).stem + chosen.extension, chosen.encode(
            [self.review().detection(self.path)], TimelineOptions()
        )

    def cut(self, mode: str, suffix: str) -> list[str]:
        """Makes `cut_file`: the recording itself, or the timeline that `suffix` names."""
        review = self.review()
        targets = review_targets(review, self.cut_labels)
        sure, doubtful = sure_enough(targets, self.settings.rules, None)
        planned = Cut([Track(self.audio, profile_of(self.audio), sure)], [doubtful], remove=mode != "mute")
        source = Path(self.audio)
        target = self.scratch / f"{source.stem}-cut{suffix if suffix in EDIT_WRITERS else source.suffix or '.wav'}"
        if suffix in EDIT_WRITERS:
            lines = planned.write_timeline(target, TimelineOptions())
        else:
            lines = planned.write_media([target], lambda _, share: self.on_progress(share, 1))
        self.cut_file = target
        return lines
