"""Premiere's XML (xmeml 5): markers over a recording, or an edit of it."""

from dataclasses import replace
from typing import Any
from xml.etree.ElementTree import Element

from fillerdet.core.events import Detection
from fillerdet.formats.escaping import element, media_path, xml_document
from fillerdet.formats.timecode import Timeline, TimelineOptions, timeline_for
from fillerdet.formats.timelines import Edit, media_start, note, picture_size, track_kinds


def add_children(parent: Element, children: dict[str, Any]) -> Element:
    for tag, content in children.items():
        if isinstance(content, dict):
            add_children(element(parent, tag), content)
        else:
            element(parent, tag, content)
    return parent


def rate_of(timeline: Timeline) -> dict[str, object]:
    return {"timebase": timeline.timebase, "ntsc": "TRUE" if timeline.rate.denominator > 1 else "FALSE"}


def timecode_of(timeline: Timeline) -> dict[str, object]:
    counting = "DF" if timeline.drop_frame else "NDF"
    return {
        "rate": rate_of(timeline),
        "string": timeline.timecode(0),
        "frame": timeline.start,
        "displayformat": counting,
    }


def picture_of(detection: Detection, timeline: Timeline) -> dict[str, object]:
    return {"samplecharacteristics": {"rate": rate_of(timeline), **picture_size(detection)}}


def new_sequence(lead: Detection, timeline: Timeline, frames: int) -> tuple[Element, Element, dict[str, Element]]:
    """The document, its sequence, and where video and audio tracks go."""
    root = element(None, "xmeml", version=5)
    header = {"name": media_path(lead).name, "duration": frames, "rate": rate_of(timeline)}
    sequence = add_children(element(root, "sequence", id="sequence-1"), {**header, "timecode": timecode_of(timeline)})
    media = add_children(element(sequence, "media"), {"video": {"format": picture_of(lead, timeline)}, "audio": {}})
    return root, sequence, {kind.tag: kind for kind in media}


def media_of(detection: Detection, timeline: Timeline) -> dict[str, object]:
    return {"name": media_path(detection).name, "duration": timeline.length(detection), "rate": rate_of(timeline)}


def add_clip(
    track: Element, name: str, detection: Detection, timeline: Timeline, first: int, frames: int, place: int
) -> Element:
    times = {"start": place, "end": place + frames, "in": first, "out": first + frames}
    return add_children(element(track, "clipitem", id=f"clipitem-{name}"), {**media_of(detection, timeline), **times})


def describe_file(file: Element, detection: Detection, timeline: Timeline, channels: int | None = None) -> None:
    """Once for each file. Later clips refer to it by its id."""
    streams = {"video": picture_of(detection, timeline), "audio": {"channelcount": channels} if channels else {}}
    timecode = timecode_of(replace(timeline, start=media_start(detection, timeline)))
    add_children(file, {**media_of(detection, timeline), "pathurl": media_path(detection).as_uri()})
    add_children(file, {"timecode": timecode, "media": {kind: streams[kind] for kind in track_kinds(detection)}})


def write_markers(detection: Detection, options: TimelineOptions) -> str:
    timeline = timeline_for(detection, options)
    length = timeline.length(detection)
    root, sequence, kinds = new_sequence(detection, timeline, length)
    for number, kind in enumerate(track_kinds(detection)):
        clip = add_clip(element(kinds[kind], "track"), kind, detection, timeline, 0, length, 0)
        file = element(clip, "file", id="file-1")
        if not number:
            describe_file(file, detection, timeline)
        add_children(clip, {"sourcetrack": {"mediatype": kind, "trackindex": 1}})
    for event in detection.events:
        first, frames = timeline.span(event, detection)
        add_children(
            sequence, {"marker": {"name": event.label, "comment": note(event), "in": first, "out": first + frames}}
        )
    return xml_document(root)


def write_edit(edit: Edit) -> str:
    root, _, kinds = new_sequence(edit.lead, edit.timeline, edit.frames)
    for number, track in enumerate(edit.tracks, start=1):
        for kind, pieces in track.pieces.items():
            # In this format a track is one channel.
            for channel in range(1, track.channels + 1 if kind == "audio" else 2):
                lane = element(kinds[kind], "track")
                for index, piece in enumerate(pieces):
                    clip = add_clip(lane, f"{number}-{kind}-{channel}-{index}", track.media, edit.timeline, *piece)
                    element(clip, "file", id=f"file-{number}")
                    add_children(clip, {"sourcetrack": {"mediatype": kind, "trackindex": channel}})
        if (file := root.find(f".//file[@id='file-{number}']")) is not None:
            describe_file(file, track.media, edit.timeline, track.channels)
    return xml_document(root)
