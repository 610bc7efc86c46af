"""A timeline that holds the whole recording, with a marker on each event."""

import json
from typing import Any
from xml.etree.ElementTree import Element

from fillerdet.detection import Detection, Event
from fillerdet.formats.text import element, media_path, xml_document
from fillerdet.formats.timecode import Timeline, TimelineOptions, timeline_for
from fillerdet.labels import FILLERS


def note(event: Event) -> str:
    return f"confidence {event.confidence:.2f}"


def picture_size(detection: Detection) -> dict[str, int]:
    video = detection.video
    return {"width": video.width, "height": video.height} if video else {"width": 1920, "height": 1080}


def track_kinds(detection: Detection) -> tuple[str, ...]:
    return ("video", "audio") if detection.video else ("audio",)


def add_children(parent: Element, children: dict[str, Any]) -> Element:
    for tag, content in children.items():
        if isinstance(content, dict):
            add_children(element(parent, tag), content)
        else:
            element(parent, tag, content)
    return parent


def write_premiere(detection: Detection, options: TimelineOptions) -> str:
    timeline, media = timeline_for(detection, options), media_path(detection)
    length = timeline.length(detection)
    rate = {"timebase": timeline.timebase, "ntsc": "TRUE" if timeline.rate.denominator > 1 else "FALSE"}
    counting = "DF" if timeline.drop_frame else "NDF"
    timecode = {"rate": rate, "string": timeline.timecode(0), "frame": timeline.start, "displayformat": counting}
    picture = {"samplecharacteristics": {"rate": rate, **picture_size(detection)}}
    common = {"name": media.name, "duration": length, "rate": rate}

    root = element(None, "xmeml", version=5)
    sequence = add_children(element(root, "sequence", id="sequence-1"), {**common, "timecode": timecode})
    tracks = add_children(element(sequence, "media"), {"video": {"format": picture}, "audio": {}})
    for number, kind in enumerate(track_kinds(detection), start=1):
        clip = element(element(tracks.find(kind), "track"), "clipitem", id=f"clipitem-{number}")
        add_children(clip, {**common, "start": 0, "end": length, "in": 0, "out": length})
        file = element(clip, "file", id="file-1")
        if number == 1:  # Later clips refer to the file by its id.
            streams = {each: picture if each == "video" else {} for each in track_kinds(detection)}
            add_children(file, {**common, "pathurl": media.as_uri(), "timecode": timecode, "media": streams})
        add_children(clip, {"sourcetrack": {"mediatype": kind, "trackindex": 1}})
    for event in detection.events:
        first, frames = timeline.span(event, detection)
        add_children(
            sequence, {"marker": {"name": event.label, "comment": note(event), "in": first, "out": first + frames}}
        )
    return xml_document(root)


def media_start(detection: Detection, timeline: Timeline) -> int:
    """The media's own first frame, which an option for the timeline's start does not move."""
    own = detection.video and detection.video.timecode
    return round(timeline.rate * start_seconds(timeline_for(detection, TimelineOptions()))) if own else 0


def start_seconds(timeline: Timeline) -> float:
    return float(timeline.start / timeline.rate)


def write_fcpxml(detection: Detection, options: TimelineOptions) -> str:
    timeline, media = timeline_for(detection, options), media_path(detection)
    origin = media_start(detection, timeline)

    def time(frames: int) -> str:
        return f"{frames * timeline.rate.denominator}/{timeline.rate.numerator}s"

    extent = {"name": media.stem, "start": time(origin), "duration": time(timeline.length(detection))}
    counting = {"format": "r1", "tcFormat": "DF" if timeline.drop_frame else "NDF"}
    root = element(None, "fcpxml", version="1.8")
    resources = element(root, "resources")
    element(resources, "format", id="r1", frameDuration=time(1), **picture_size(detection))
    streams = {"hasAudio": 1, **({"hasVideo": 1, "format": "r1"} if detection.video else {})}
    element(resources, "asset", id="r2", src=media.as_uri(), **extent, **streams)
    project = element(element(element(root, "library"), "event", name="fillerdet"), "project", name=media.stem)
    sequence = element(project, "sequence", duration=extent["duration"], tcStart=time(timeline.start), **counting)
    clip = element(
        element(sequence, "spine"), "asset-clip", ref="r2", offset=time(timeline.start), **extent, **counting
    )
    for event in detection.events:
        first, frames = timeline.span(event, detection)
        element(clip, "marker", start=time(origin + first), duration=time(frames), value=event.label, note=note(event))
    return xml_document(root)


def write_otio(detection: Detection, options: TimelineOptions) -> str:
    timeline, media = timeline_for(detection, options), media_path(detection)

    def node(schema: str, **fields: object) -> dict[str, object]:
        return {"OTIO_SCHEMA": schema, **fields}

    def time(frames: int) -> dict[str, object]:
        return node("RationalTime.1", rate=float(timeline.rate), value=float(frames))

    def time_range(first: int, frames: int) -> dict[str, object]:
        return node("TimeRange.1", start_time=time(first), duration=time(frames))

    whole = time_range(media_start(detection, timeline), timeline.length(detection))
    reference = node("ExternalReference.1", target_url=media.as_uri(), available_range=whole)
    clip = node("Clip.1", name=media.name, source_range=whole, media_reference=reference)
    tracks = [node("Track.1", name=kind, kind=kind.title(), children=[clip]) for kind in track_kinds(detection)]
    markers = [
        node(
            "Marker.2",
            name=event.label,
            color="RED" if event.label in FILLERS else "BLUE",
            comment=note(event),
            marked_range=time_range(*timeline.span(event, detection)),
        )
        for event in detection.events
    ]
    stack = node("Stack.1", name="tracks", children=tracks, markers=markers)
    return json.dumps(
        node("Timeline.1", name=media.stem, global_start_time=time(timeline.start), tracks=stack), indent=2
    )
