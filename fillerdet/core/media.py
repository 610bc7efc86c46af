"""The properties of a recording, apart from its samples."""

from dataclasses import KW_ONLY, dataclass, fields
from typing import Any


@dataclass(frozen=True)
class Video:
    """The properties of a video stream that an editor's timeline needs.

    frame_rate, pixel_aspect: ratios as text, such as "30000/1001".
    width, height: in pixels as stored, before `rotation` in degrees.
    has_timecode_track: whether the timecode has a track of its own. Final Cut reads no other.
    """

    frame_rate: str
    width: int
    height: int
    timecode: str | None = None
    rotation: int = 0
    pixel_aspect: str = "1"
    has_timecode_track: bool = True


@dataclass(frozen=True)
class MediaInfo:
    """The properties of a recording.

    path: None for an array.
    duration: in seconds.
    damage: where and why part of it could not be read, or None.
    channels: the channel count of each audio stream.
    time_reference: a broadcast WAV's start, in seconds after midnight.
    """

    path: str | None
    duration: float
    _: KW_ONLY
    damage: str | None = None
    video: Video | None = None
    sample_rate: int | None = None
    channels: tuple[int, ...] = ()
    time_reference: float = 0.0

    @property
    def facts(self) -> dict[str, Any]:
        """The fields of `MediaInfo` by name, to build a subclass from."""
        return {field.name: getattr(self, field.name) for field in fields(MediaInfo)}
