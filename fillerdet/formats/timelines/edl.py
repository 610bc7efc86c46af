"""Writing CMX 3600 EDLs: Resolve's markers, or an edit."""

from fillerdet.core.errors import FillerdetError
from fillerdet.core.labels import FILLERS
from fillerdet.formats.escaping import media_path, one_line
from fillerdet.formats.labels.marks import label_with_speaker
from fillerdet.formats.timelines.timecode import Timeline, TimelineOptions, timeline_for
from fillerdet.formats.timelines.tracks import TimelineEdit, media_start
from fillerdet.results.detection import Detection

# Where Resolve starts a new timeline. It drops markers that lie before the start.
RESOLVE_START_HOUR = 1


def write_markers(detection: Detection, options: TimelineOptions) -> str:
    timeline = timeline_for(detection, options, RESOLVE_START_HOUR)
    counting = "DROP FRAME" if timeline.drop_frame else "NON-DROP FRAME"
    lines = [f"TITLE: {one_line(media_path(detection).stem)}", f"FCM: {counting}", ""]
    for number, event in enumerate(detection.events, start=1):
        first, frames = timeline.span(event, detection)
        times = f"{timeline.timecode(first)} {timeline.timecode(first + 1)}"
        colour = "Red" if event.label in FILLERS else "Blue"
        name = label_with_speaker(one_line(event.label), event).replace(
            "|", "\N{BROKEN BAR}"
        )  # A bar would start a new field.
        lines += [f"{number:03}  001      V     C        {times} {times}  "]
        lines += [f" |C:ResolveColor{colour} |M:{name} |D:{frames}", ""]
    return "\n".join(lines) + "\n"


def write_edit(edit: TimelineEdit) -> str:
    if len(edit.tracks) > 1:
        raise FillerdetError("an EDL holds one recording; for several tracks, write .fcpxml, .xml or .otio")
    timeline, (track,) = edit.timeline, edit.tracks
    source = Timeline(timeline.rate, timeline.drop_frame, media_start(track.media, timeline))
    name = one_line(media_path(track.media).name)
    sound = "A" if sum(track.media.channels) == 1 else "AA"
    both = {"A": "B", "AA": "AA/V"}[sound]
    tracks = {both: track.audio} if track.video == track.audio else {"V": track.video, sound: track.audio}
    lines = [f"TITLE: {name}", f"FCM: {'DROP FRAME' if timeline.drop_frame else 'NON-DROP FRAME'}", ""]
    events = sorted((piece, kind) for kind, pieces in tracks.items() for piece in pieces)
    for number, ((first, frames, place), kind) in enumerate(events, start=1):
        times = (
            source.timecode(first),
            source.timecode(first + frames),
            timeline.timecode(place),
            timeline.timecode(place + frames),
        )
        lines += [f"{number:03}  AX       {kind:5} C        {' '.join(times)}", f"* FROM CLIP NAME: {name}", ""]
    return "\n".join(lines)
