"""OpenTimelineIO: markers over a recording, or an edit of it."""

from collections.abc import Iterable
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from fillerdet.core.errors import FillerdetError
from fillerdet.core.events import Event
from fillerdet.core.labels import FILLERS
from fillerdet.core.media import MediaInfo
from fillerdet.formats.escaping import media_path, one_line
from fillerdet.formats.timelines.timecode import Timeline, TimelineOptions, timeline_for
from fillerdet.formats.timelines.tracks import Piece, TimelineEdit, media_start, note, track_kinds
from fillerdet.results.detection import Detection

if TYPE_CHECKING:
    from opentimelineio import opentime, schema


def library() -> Any:
    """Import OpenTimelineIO on first use, as it is slow to load. It is not installed on Pythons that lack its wheel."""
    if not find_spec("opentimelineio"):
        raise FillerdetError("writing .otio needs OpenTimelineIO; run: pip install opentimelineio")
    import opentimelineio

    return opentimelineio


class Builder:
    """Builds the parts of one OTIO timeline. All positions and lengths are in its frames."""

    def __init__(self, timeline: Timeline) -> None:
        self.otio, self.timeline = library(), timeline

    def time(self, frames: int) -> "opentime.RationalTime":
        return self.otio.opentime.RationalTime(frames, float(self.timeline.rate))

    def span(self, first: int, frames: int) -> "opentime.TimeRange":
        return self.otio.opentime.TimeRange(self.time(first), self.time(frames))

    def track(self, name: str, kind: str, media: MediaInfo, pieces: Iterable[Piece]) -> "schema.Track":
        parts, path, origin = self.otio.schema, media_path(media), media_start(media, self.timeline)
        track, reached = parts.Track(one_line(name), kind=kind.title()), 0
        for first, frames, place in pieces:
            if place > reached:
                track.append(parts.Gap(source_range=self.span(0, place - reached)))
            reference = parts.ExternalReference(path.as_uri(), self.span(origin, self.timeline.length(media)))
            track.append(parts.Clip(one_line(path.name), reference, self.span(origin + first, frames)))
            reached = place + frames
        return track

    def marker(self, event: Event, media: MediaInfo) -> "schema.Marker":
        span, colour = self.span(*self.timeline.span(event, media)), "RED" if event.label in FILLERS else "BLUE"
        return self.otio.schema.Marker(one_line(event.label), span, colour, comment=one_line(note(event)))

    def text(self, lead: MediaInfo, tracks: list["schema.Track"], markers: Iterable["schema.Marker"] = ()) -> str:
        document = self.otio.schema.Timeline(one_line(media_path(lead).stem), tracks, self.time(self.timeline.start))
        document.tracks.markers.extend(markers)
        return self.otio.core.serialize_json_to_string(document)


def write_markers(detection: Detection, options: TimelineOptions) -> str:
    builder = Builder(timeline := timeline_for(detection, options))
    whole = [Piece(0, timeline.length(detection), 0)]
    tracks = [builder.track(kind, kind, detection, whole) for kind in track_kinds(detection)]
    return builder.text(detection, tracks, (builder.marker(event, detection) for event in detection.events))


def write_edit(edit: TimelineEdit) -> str:
    builder = Builder(edit.timeline)
    tracks = [
        builder.track(media_path(track.media).stem, kind, track.media, pieces)
        for track in edit.tracks
        for kind, pieces in track.pieces.items()
    ]
    return builder.text(edit.lead, tracks)
