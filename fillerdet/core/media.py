"""A recording's facts."""

from dataclasses import KW_ONLY, dataclass, fields
from typing import Any


@dataclass(frozen=True)
class Video:
    """What an editor's timeline needs to know of the picture. The rate and the aspect are ratios: "30000/1001".

    `width` and `height` are as stored, before `rotation`. Final Cut reads a timecode only from a track of its own.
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
    """`path` is None for an array. `damage` says where and why part of the recording could not be read.

    `channels` has the count of each audio stream. `time_reference` is a broadcast WAV's start, in seconds of the day.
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
        """These fields by name, to make a Detection of."""
        return {field.name: getattr(self, field.name) for field in fields(MediaInfo)}
