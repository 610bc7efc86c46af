"""What the editors' timeline formats share."""

from collections.abc import Sequence
from typing import NamedTuple

from fillerdet.core.events import Detection, Event
from fillerdet.formats.timecode import Timeline, TimelineOptions, timeline_for


class Piece(NamedTuple):
    """`frames` from frame `source` of the media, at frame `place` of the timeline."""

    source: int
    frames: int
    place: int


class EditTrack(NamedTuple):
    media: Detection
    channels: int
    picture: Sequence[Piece]
    sound: Sequence[Piece]

    @property
    def pieces(self) -> dict[str, Sequence[Piece]]:
        return {"video": self.picture, "audio": self.sound} if self.picture else {"audio": self.sound}


class Edit(NamedTuple):
    """`frames` is the timeline's length, and `uncut_frames` the longest recording's."""

    timeline: Timeline
    tracks: Sequence[EditTrack]
    frames: int
    uncut_frames: int

    @property
    def lead(self) -> Detection:
        """The recording that gives the timeline its name and picture size."""
        return next((track.media for track in self.tracks if track.picture), self.tracks[0].media)


def note(event: Event) -> str:
    return f"confidence {event.confidence:.2f}"


def picture_size(detection: Detection) -> dict[str, int]:
    video = detection.video
    return {"width": video.width, "height": video.height} if video else {"width": 1920, "height": 1080}


def track_kinds(detection: Detection) -> tuple[str, ...]:
    return ("video", "audio") if detection.video else ("audio",)


def media_start(detection: Detection, timeline: Timeline) -> int:
    """The media's own first frame, which an option for the timeline's start does not move."""
    own = detection.video and detection.video.timecode
    return round(timeline.rate * start_seconds(timeline_for(detection, TimelineOptions()))) if own else 0


def start_seconds(timeline: Timeline) -> float:
    return float(timeline.start / timeline.rate)
