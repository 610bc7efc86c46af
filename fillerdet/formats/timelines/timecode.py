"""Video frames and SMPTE timecode, in exact arithmetic."""

import math
import re
from dataclasses import dataclass, replace
from fractions import Fraction

from fillerdet.core.errors import FillerdetError
from fillerdet.core.intervals import Interval
from fillerdet.core.media import MediaInfo

DEFAULT_RATE = "24"
NTSC_RATES = tuple(Fraction(nominal * 1000, 1001) for nominal in (24, 30, 48, 60, 120))
WHOLE_RATES = tuple(map(Fraction, (24, 25, 30, 48, 50, 60, 100, 120)))
TIMECODE = re.compile(r"(\d{1,2})[:;.](\d\d)[:;.](\d\d)([:;.])(\d{2,3})")


@dataclass(frozen=True)
class TimelineOptions:
    """The user's `--fps` and `--timecode`. Where one is None, the video's is used."""

    fps: str | None = None
    timecode: str | None = None


@dataclass(frozen=True)
class Timeline:
    """A timeline's frame rate and its way of counting. `start` is the first frame's timecode, as a frame number."""

    rate: Fraction
    drop_frame: bool = False
    start: int = 0

    @property
    def timebase(self) -> int:
        return round(self.rate)

    @property
    def skipped(self) -> int:
        """Frame numbers that drop-frame timecode leaves out in nine minutes of every ten."""
        return self.timebase // 15 if self.drop_frame else 0

    @property
    def start_seconds(self) -> float:
        """The first frame's timecode read as a clock time in seconds, as subtitles use it."""
        hours, minutes, seconds, frames = map(int, re.split("[:;]", self.timecode(0)))
        return 3600 * hours + 60 * minutes + seconds + frames / self.timebase

    def length(self, media: MediaInfo) -> int:
        """Return the media's length in whole frames, rounded down. Final Cut refuses a clip that overruns its media."""
        return max(1, int((media.duration + 0.001) * self.rate))

    def span(self, event: Interval, media: MediaInfo) -> tuple[int, int]:
        """Return an event's first frame, counted from the media's start, and its number of frames."""
        length = self.length(media)
        first = min(round(event.start * self.rate), length - 1)
        return first, max(1, min(round(event.end * self.rate), length) - first)

    def timecode(self, frame: int) -> str:
        """Return the timecode of a frame that is counted from the media's start."""
        number = self.start + frame
        minute = 60 * self.timebase - self.skipped
        tens, rest = divmod(number, 10 * minute + self.skipped)
        number += self.skipped * (9 * tens + max(0, rest - self.skipped) // minute)
        seconds, frames = divmod(number, self.timebase)
        clock = f"{seconds // 3600 % 24:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
        return f"{clock}{';' if self.drop_frame else ':'}{frames:02}"


def parse_rate(text: str) -> Fraction:
    """Parse a frame rate, and snap it to the nearest standard one: 29.97 is 30000/1001, and a phone's 29.99 is 30."""
    try:
        rate = Fraction(text.replace(",", "."))
    except (ValueError, ZeroDivisionError):
        rate = Fraction(0)
    if not 1 <= rate <= 1000:
        raise FillerdetError(f"{text!r} is not a frame rate; give --fps such as 25, 29.97, 29.97df or 24000/1001")
    nearest = min(NTSC_RATES + WHOLE_RATES, key=lambda standard: abs(standard - rate))
    return nearest if abs(nearest / rate - 1) < 0.01 else Fraction(round(rate))


def timeline_for(media: MediaInfo, options: TimelineOptions, default_hour: int = 0) -> Timeline:
    video = media.video
    fps = (options.fps or (str(video.frame_rate) if video else DEFAULT_RATE)).lower()
    number = fps.removesuffix("ndf").removesuffix("df")
    rate, counting = parse_rate(number.strip()), fps[len(number) :]
    can_drop = rate.denominator > 1 and round(rate) % 30 == 0

    timecode = options.timecode or (video and video.timecode) or f"{default_hour:02}:00:00:00"
    fields = TIMECODE.fullmatch(timecode.strip())
    if not fields:
        raise FillerdetError(f"{timecode!r} is not a timecode; give --timecode such as 01:00:00:00 or '01:00:00;00'")
    hours, minutes, seconds, frames = (int(fields[index]) for index in (1, 2, 3, 5))
    semicolon = fields[4] == ";" and (can_drop or bool(options.timecode))
    timeline = Timeline(rate, drop_frame=counting == "df" or (semicolon and counting != "ndf"))
    if timeline.drop_frame and not can_drop:
        raise FillerdetError(f"drop-frame timecode needs 29.97 or 59.94 frames a second, not {float(rate):.5g}")
    left_out = seconds == 0 and minutes % 10 and frames < timeline.skipped
    if hours > 23 or max(minutes, seconds) > 59 or frames >= timeline.timebase or left_out:
        raise FillerdetError(f"the timecode {timecode} does not exist at {float(rate):.5g} frames a second")
    minutes += 60 * hours
    start = (60 * minutes + seconds) * timeline.timebase + frames - timeline.skipped * (minutes - minutes // 10)
    if media.time_reference and not (options.timecode or video):
        start = math.ceil(media.time_reference * rate - 1e-6)
    return replace(timeline, start=start)


def timeline_options(fps: str | float | None, timecode: str | None) -> TimelineOptions:
    """Return the options, validated as far as is possible without the video."""
    options = TimelineOptions(None if fps is None else str(fps), timecode)
    if fps is not None:
        timeline_for(MediaInfo(None, 0), options)
    return options
