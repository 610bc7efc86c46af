"""OpenTimelineIO: markers over a recording, or an edit of it."""

import json
from collections.abc import Sequence

from fillerdet.core.events import Detection
from fillerdet.core.labels import FILLERS
from fillerdet.core.media import MediaInfo
from fillerdet.formats.escaping import media_path
from fillerdet.formats.timecode import Timeline, TimelineOptions, timeline_for
from fillerdet.formats.timelines import TimelineEdit, media_start, note, track_kinds

Node = dict[str, object]


def node(schema: str, **fields: object) -> Node:
    return {"OTIO_SCHEMA": schema, **fields}


def rational_time(timeline: Timeline, frames: int) -> Node:
    return node("RationalTime.1", rate=float(timeline.rate), value=float(frames))


def time_range(timeline: Timeline, first: int, frames: int) -> Node:
    return node("TimeRange.1", start_time=rational_time(timeline, first), duration=rational_time(timeline, frames))


def clip_of(detection: MediaInfo, timeline: Timeline, first: int, frames: int) -> Node:
    media, origin = media_path(detection), media_start(detection, timeline)
    whole = time_range(timeline, origin, timeline.length(detection))
    reference = node("ExternalReference.1", target_url=media.as_uri(), available_range=whole)
    return node(
        "Clip.1", name=media.name, source_range=time_range(timeline, origin + first, frames), media_reference=reference
    )


def document(lead: MediaInfo, timeline: Timeline, tracks: Sequence[Node], markers: Sequence[Node]) -> Node:
    stack = node("Stack.1", name="tracks", children=tracks, markers=markers)
    return node(
        "Timeline.1",
        name=media_path(lead).stem,
        global_start_time=rational_time(timeline, timeline.start),
        tracks=stack,
    )


def write_markers(detection: Detection, options: TimelineOptions) -> str:
    timeline = timeline_for(detection, options)
    clip = clip_of(detection, timeline, 0, timeline.length(detection))
    tracks = [node("Track.1", name=kind, kind=kind.title(), children=[clip]) for kind in track_kinds(detection)]
    markers = [
        node(
            "Marker.2",
            name=event.label,
            color="RED" if event.label in FILLERS else "BLUE",
            comment=note(event),
            marked_range=time_range(timeline, *timeline.span(event, detection)),
        )
        for event in detection.events
    ]
    return json.dumps(document(detection, timeline, tracks, markers), indent=2)


def write_edit(edit: TimelineEdit) -> str:
    tracks = []
    for track in edit.tracks:
        for kind, pieces in track.pieces.items():
            children, reached = [], 0
            for first, frames, place in pieces:
                if place > reached:
                    children.append(node("Gap.1", source_range=time_range(edit.timeline, 0, place - reached)))
                children.append(clip_of(track.media, edit.timeline, first, frames))
                reached = place + frames
            tracks.append(node("Track.1", name=media_path(track.media).stem, kind=kind.title(), children=children))
    return json.dumps(document(edit.lead, edit.timeline, tracks, []), indent=2)
