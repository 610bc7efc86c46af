"""Final Cut's XML: markers over a recording, or an edit of it."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element

from fillerdet.core.media import MediaInfo
from fillerdet.formats.escaping import element, media_path, xml_document
from fillerdet.formats.timelines.timecode import Timeline, TimelineOptions, timeline_for
from fillerdet.formats.timelines.tracks import TimelineEdit, frame_size, media_start, note, pixel_aspect
from fillerdet.results.detection import Detection


def time_of(timeline: Timeline, frames: int) -> str:
    return f"{frames * timeline.rate.denominator}/{timeline.rate.numerator}s"


def asset_start(media: MediaInfo, timeline: Timeline) -> int:
    """Return the media's first frame as Final Cut reads it from the file. It refuses clips outside that range."""
    return 0 if media.video and not media.video.has_timecode_track else media_start(media, timeline)


def extent_of(detection: MediaInfo, timeline: Timeline) -> dict[str, str]:
    start, duration = (
        time_of(timeline, frames) for frames in (asset_start(detection, timeline), timeline.length(detection))
    )
    return {"name": media_path(detection).stem, "start": start, "duration": duration}


def counting_of(timeline: Timeline) -> dict[str, str]:
    return {"format": "r1", "tcFormat": "DF" if timeline.drop_frame else "NDF"}


def new_project(
    media: Sequence[MediaInfo], lead: MediaInfo, timeline: Timeline, frames: int
) -> tuple[Element, Element]:
    """Return a new document and its empty storyline. The media's ids count from r2."""
    root = element(None, "fcpxml", version="1.8")
    resources, aspect = element(root, "resources"), pixel_aspect(lead)
    pixels = {} if aspect == 1 else {"paspH": aspect.numerator, "paspV": aspect.denominator}
    element(resources, "format", id="r1", frameDuration=time_of(timeline, 1), **frame_size(lead), **pixels)
    for number, recording in enumerate(media, start=2):
        streams = {"hasAudio": 1, **({"hasVideo": 1, "format": "r1"} if recording.video else {})}
        element(
            resources,
            "asset",
            id=f"r{number}",
            src=media_path(recording).as_uri(),
            **extent_of(recording, timeline),
            **streams,
        )
    project = element(
        element(element(root, "library"), "event", name="fillerdet"), "project", name=media_path(lead).stem
    )
    times = {"duration": time_of(timeline, frames), "tcStart": time_of(timeline, timeline.start)}
    return root, element(element(project, "sequence", **times, **counting_of(timeline)), "spine")


def write_markers(detection: Detection, options: TimelineOptions) -> str:
    timeline = timeline_for(detection, options)
    origin, offset = asset_start(detection, timeline), time_of(timeline, timeline.start)
    root, spine = new_project([detection], detection, timeline, timeline.length(detection))
    clip = element(
        spine, "asset-clip", ref="r2", offset=offset, **extent_of(detection, timeline), **counting_of(timeline)
    )
    for event in detection.events:
        first, frames = timeline.span(event, detection)
        start, duration = time_of(timeline, origin + first), time_of(timeline, frames)
        element(clip, "marker", start=start, duration=duration, value=event.label, note=note(event))
    return xml_document(root)


def write_edit(edit: TimelineEdit) -> str:
    """Write an edit.

    One recording with nothing muted goes on the storyline; otherwise each track is a lane on a gap.
    """
    timeline, tracks = edit.timeline, edit.tracks
    root, spine = new_project([track.media for track in tracks], edit.lead, timeline, edit.frames)

    def time(frames: int) -> str:
        return time_of(timeline, frames)

    plain = len(tracks) == 1 and sum(piece.frames for piece in tracks[0].audio) == edit.frames
    start = time(timeline.start)
    parent = spine if plain else element(spine, "gap", offset=start, start=start, duration=time(edit.frames))
    for number, track in enumerate(tracks, start=1):
        origin = asset_start(track.media, timeline)
        for kind, pieces in ({"audio": track.audio} if plain else track.pieces).items():
            lane = {} if plain else {"lane": number if kind == "video" else -number, "srcEnable": kind}
            for first, frames, place in pieces:
                times = {
                    "offset": time(timeline.start + place),
                    "start": time(origin + first),
                    "duration": time(frames),
                }
                element(parent, "asset-clip", ref=f"r{number + 1}", name=media_path(track.media).stem, **times, **lane)
    return xml_document(root)
