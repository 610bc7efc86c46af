"""Premiere's XML (xmeml), as Premiere itself writes it: markers over a recording, or an edit of it."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import Any
from urllib.parse import quote
from xml.etree.ElementTree import Element

from fillerdet.core.media import MediaInfo
from fillerdet.formats.escaping import element, media_path, xml_document
from fillerdet.formats.timelines.timecode import Timeline, TimelineOptions, timeline_for
from fillerdet.formats.timelines.tracks import (
    EditTrack,
    Piece,
    TimelineEdit,
    frame_size,
    media_start,
    note,
    pixel_aspect,
)
from fillerdet.results.detection import Detection

# The format has names for pixel aspects, and no numbers.
PIXEL_ASPECTS = {
    1: "square",
    10 / 11: "NTSC-601",
    12 / 11: "PAL-601",
    4 / 3: "HD-(1440x1080)",
    3 / 2: "DVCPROHD-1080i60",
}
WIDE_PIXEL_ASPECTS = {40 / 33: "NTSC-601", 16 / 11: "PAL-601"}


def add_children(parent: Element, children: dict[str, Any]) -> Element:
    """Add nested elements from a dict. A list stands for several children with the same tag."""
    for tag, contents in children.items():
        for content in contents if isinstance(contents, list) else [contents]:
            if isinstance(content, dict):
                add_children(element(parent, tag), content)
            else:
                element(parent, tag, str(content).upper() if isinstance(content, bool) else content)
    return parent


def path_url(path: PurePath) -> str:
    """Return a file URL in Premiere's form, such as file://localhost/C%3a/talk.mov. A network share keeps its host."""
    posix = quote(path.as_posix(), errors="surrogateescape").replace("%3A", "%3a")
    return f"file:{posix}" if posix.startswith("//") else f"file://localhost/{posix.lstrip('/')}"


def rate_of(timeline: Timeline) -> dict[str, object]:
    return {"timebase": timeline.timebase, "ntsc": timeline.rate.denominator > 1}


def timecode_of(timeline: Timeline) -> dict[str, object]:
    counting = "DF" if timeline.drop_frame else "NDF"
    return {
        "rate": rate_of(timeline),
        "string": timeline.timecode(0),
        "frame": timeline.start,
        "displayformat": counting,
    }


def pixels_of(media: MediaInfo) -> dict[str, object]:
    names = PIXEL_ASPECTS | WIDE_PIXEL_ASPECTS
    nearest = min(names, key=lambda aspect: abs(aspect - pixel_aspect(media)))
    return {"anamorphic": nearest in WIDE_PIXEL_ASPECTS, "pixelaspectratio": names[nearest]}


def video_format(media: MediaInfo, timeline: Timeline) -> dict[str, object]:
    return {"samplecharacteristics": {"rate": rate_of(timeline), **frame_size(media), **pixels_of(media)}}


def audio_format(media: MediaInfo) -> dict[str, object]:
    return {"samplecharacteristics": {"depth": 16, "samplerate": media.sample_rate or 48_000}}


def basics_of(media: MediaInfo, timeline: Timeline) -> dict[str, object]:
    return {"name": media_path(media).name, "duration": timeline.length(media), "rate": rate_of(timeline)}


def file_of(media: MediaInfo, timeline: Timeline) -> dict[str, object]:
    streams = {"video": video_format(media, timeline)} if media.video else {}
    return {
        **basics_of(media, timeline),
        "pathurl": path_url(media_path(media)),
        "timecode": timecode_of(replace(timeline, start=media_start(media, timeline))),
        "media": streams
        | {"audio": [audio_format(media) | {"channelcount": count} for count in media.channels or (1,)]},
    }


def audio_lanes(media: MediaInfo) -> Iterator[dict[str, object]]:
    """Yield the attributes of a track for each channel. Premiere writes a stereo track as two linked tracks."""
    for channels in media.channels or (1,):
        kind, together = ("Stereo", 2) if channels == 2 else ("Mono", 1)
        for index in range(channels):
            yield {
                "currentExplodedTrackIndex": index % together,
                "totalExplodedTrackCount": together,
                "premiereTrackType": kind,
            }


def add_recording(kinds: dict[str, Element], number: int, track: EditTrack, timeline: Timeline) -> None:
    media = track.media
    together: dict[int, list[tuple[Element, dict[str, object]]]] = defaultdict(list)
    lanes: list[tuple[str, int, dict[str, object]]] = [("video", 1, {})] if track.video else []
    lanes += [("audio", channel, attributes) for channel, attributes in enumerate(audio_lanes(media), start=1)]
    video_starts = [piece.place for piece in track.video]
    for kind, channel, attributes in lanes:
        lane = element(kinds[kind], "track", **attributes)
        lane_number = len(kinds[kind].findall("track"))
        for index, (first, frames, place) in enumerate(track.pieces[kind], start=1):
            name = f"clipitem-{number}-{kind}-{channel}-{index}"
            channel_type = {"premiereChannelType": str(attributes["premiereTrackType"]).lower()} if attributes else {}
            clip = element(lane, "clipitem", id=name, **channel_type)
            add_children(clip, {"masterclipid": f"masterclip-{number}", "enabled": True, **basics_of(media, timeline)})
            add_children(clip, {"start": place, "end": place + frames, "in": first, "out": first + frames})
            add_children(clip, pixels_of(media) if kind == "video" else {})
            # Only the first clip describes its file. The others refer to it.
            add_children(element(clip, "file", id=f"file-{number}"), {} if together else file_of(media, timeline))
            add_children(clip, {"sourcetrack": {"mediatype": kind, "trackindex": channel}} if kind == "audio" else {})
            link = {"linkclipref": name, "mediatype": kind, "trackindex": lane_number, "clipindex": index}
            key = bisect_right(video_starts, place) if track.video else index
            together[key].append((clip, link | ({"groupindex": 1} if kind == "audio" else {})))
        add_children(lane, {"enabled": True, "locked": False})
        if attributes.get("totalExplodedTrackCount") == 2:
            element(lane, "outputchannelindex", 2 if attributes["currentExplodedTrackIndex"] else 1)
    for clips in together.values():
        # A muted filler splits the audio under one video clip. Then only the first part is linked to it.
        firsts = list(
            {(link["mediatype"], link["trackindex"]): (clip, link) for clip, link in reversed(clips)}.values()
        )[::-1]
        for clip, _ in firsts if len(firsts) > 1 else ():
            add_children(clip, {"link": [link for _, link in firsts]})


def document(edit: TimelineEdit, markers: Sequence[dict[str, object]] = ()) -> str:
    lead, timeline = edit.lead, edit.timeline
    root = element(None, "xmeml", version=5)
    header = {"name": media_path(lead).name, "duration": edit.frames, "rate": rate_of(timeline)}
    sequence = add_children(element(root, "sequence", id="sequence-1"), {**header, "timecode": timecode_of(timeline)})
    formats = {
        "video": {"format": video_format(lead, timeline)},
        "audio": {"numOutputChannels": 2, "format": audio_format(lead)},
    }
    kinds = {kind.tag: kind for kind in add_children(element(sequence, "media"), formats)}
    for number, track in enumerate(edit.tracks, start=1):
        add_recording(kinds, number, track, timeline)
    add_children(sequence, {"marker": list(markers)})
    return xml_document(root)


def write_markers(detection: Detection, options: TimelineOptions) -> str:
    timeline = timeline_for(detection, options)
    whole = [Piece(0, length := timeline.length(detection), 0)]
    markers: list[dict[str, object]] = []
    for event in detection.events:
        first, frames = timeline.span(event, detection)
        markers.append({"name": event.label, "comment": note(event), "in": first, "out": first + frames})
    return document(
        TimelineEdit(timeline, [EditTrack(detection, whole if detection.video else [], whole)], length), markers
    )


def write_edit(edit: TimelineEdit) -> str:
    return document(edit)
