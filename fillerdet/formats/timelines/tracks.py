"""The tracks and clips of an edit, as all timeline formats share them."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from fillerdet.core.events import Event
from fillerdet.core.media import MediaInfo
from fillerdet.formats.timelines.timecode import Timeline, TimelineOptions, timeline_for


class Piece(NamedTuple):
    """A clip of `frames` frames, from frame `source` of the media, at frame `place` of the timeline."""

    source: int
    frames: int
    place: int


class EditTrack(NamedTuple):
    media: MediaInfo
    video: Sequence[Piece]
    audio: Sequence[Piece]

    @property
    def pieces(self) -> dict[str, Sequence[Piece]]:
        return {"video": self.video, "audio": self.audio} if self.video else {"audio": self.audio}


class TimelineEdit(NamedTuple):
    """An edit in frames. `frames` is the timeline's length."""

    timeline: Timeline
    tracks: Sequence[EditTrack]
    frames: int

    @property
    def lead(self) -> MediaInfo:
        """The recording that gives the timeline its name and frame size."""
        return next((track.media for track in self.tracks if track.video), self.tracks[0].media)


def note(event: Event) -> str:
    return f"confidence {event.confidence:.2f}" + (f", {event.speaker}" if event.speaker else "")


def frame_size(media: MediaInfo) -> dict[str, int]:
    """Return the width and height in pixels as displayed, after any rotation."""
    if not (video := media.video):
        return {"width": 1920, "height": 1080}
    sides = (video.height, video.width) if video.rotation % 180 == 90 else (video.width, video.height)
    return dict(zip(("width", "height"), sides, strict=True))


def pixel_aspect(media: MediaInfo) -> Fraction:
    if not media.video:
        return Fraction(1)
    return Fraction(media.video.pixel_aspect) ** (-1 if media.video.rotation % 180 == 90 else 1)


def track_kinds(media: MediaInfo) -> tuple[str, ...]:
    return ("video", "audio") if media.video else ("audio",)


def media_start(media: MediaInfo, timeline: Timeline) -> int:
    """Return the media's own start timecode in frames. `--timecode` does not change it."""
    if media.video and media.video.timecode:
        return round(timeline.rate * start_seconds(timeline_for(media, TimelineOptions())))
    return math.ceil(media.time_reference * timeline.rate - 1e-6)


def start_seconds(timeline: Timeline) -> float:
    return float(timeline.start / timeline.rate)
