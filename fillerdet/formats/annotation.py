"""Formats for speech research: Praat TextGrid, ELAN and RTTM."""

import mimetypes
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path

from fillerdet.core.events import Detection, Event
from fillerdet.formats.escaping import element, media_path, one_line, xml_document

TIER_NAME = "fillers"


def tiers(detection: Detection) -> dict[str, list[Event]]:
    """A tier's spans cannot overlap, so those that do, as on two channels, go on further tiers."""
    lanes: list[list[Event]] = [[]]
    for event in detection.events:
        lane = next((each for each in lanes if not each or each[-1].end <= event.start), None)
        if lane is None:
            lanes.append(lane := [])
        lane.append(event)
    return {f"{TIER_NAME} {number}" if number > 1 else TIER_NAME: lane for number, lane in enumerate(lanes, start=1)}


def tiling(events: Sequence[Event], duration: float) -> Iterator[tuple[float, float, str]]:
    reached = 0.0
    for event in events:
        if event.start > reached:
            yield reached, event.start, ""
        yield event.start, event.end, event.label
        reached = event.end
    if reached < duration:
        yield reached, duration, ""


def write_textgrid(detection: Detection) -> str:
    named = tiers(detection)
    extent = ["xmin = 0", f"xmax = {detection.duration}"]
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", *extent]
    lines += ["tiers? <exists>", f"size = {len(named)}", "item []:"]
    for number, (name, events) in enumerate(named.items(), start=1):
        intervals = list(tiling(events, detection.duration))
        body = ['class = "IntervalTier"', f'name = "{name}"', *extent, f"intervals: size = {len(intervals)}"]
        for index, (start, end, label) in enumerate(intervals, start=1):
            text = one_line(label).replace('"', '""')
            body += [f"intervals [{index}]:", f"    xmin = {start}", f"    xmax = {end}", f'    text = "{text}"']
        lines += [f"    item [{number}]:", *(f"        {line}" for line in body)]
    return "\n".join(lines) + "\n"


def write_eaf(detection: Detection) -> str:
    schema = {
        "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
        "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv2.8.xsd",
    }
    now = datetime.now(UTC).isoformat(timespec="seconds")
    root = element(None, "ANNOTATION_DOCUMENT", AUTHOR="fillerdet", DATE=now, FORMAT="2.8", VERSION="2.8", **schema)
    header = element(root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    media = media_path(detection)
    element(header, "MEDIA_DESCRIPTOR", MEDIA_URL=media.as_uri(), MIME_TYPE=mimetypes.guess_type(media)[0] or "audio/*")
    order = element(root, "TIME_ORDER")
    count = 0
    for name, events in tiers(detection).items():
        tier = element(root, "TIER", LINGUISTIC_TYPE_REF="default-lt", TIER_ID=name)
        for event in events:
            count += 1
            start = round(event.start * 1000)
            slots = {}
            for side, milliseconds in ((1, start), (2, max(round(event.end * 1000), start + 1))):
                slots[f"TIME_SLOT_REF{side}"] = slot = f"ts{len(order) + 1}"
                element(order, "TIME_SLOT", TIME_SLOT_ID=slot, TIME_VALUE=milliseconds)
            aligned = element(element(tier, "ANNOTATION"), "ALIGNABLE_ANNOTATION", ANNOTATION_ID=f"a{count}", **slots)
            element(aligned, "ANNOTATION_VALUE", event.label)
    element(root, "LINGUISTIC_TYPE", GRAPHIC_REFERENCES="false", LINGUISTIC_TYPE_ID="default-lt", TIME_ALIGNABLE="true")
    return xml_document(root, doctype=False)


def rttm_field(text: str) -> str:
    return "_".join(one_line(text).split()) or "<NA>"


def write_rttm(detections: Sequence[Detection]) -> str:
    """SPEAKER lines with the label as the speaker, as most readers take no other kind."""
    paths = [Path(each.path or "audio") for each in detections]
    names = [rttm_field(path.stem) for path in paths]
    if len(set(names)) < len(names):
        names = [rttm_field(path.as_posix()) for path in paths]
    return "".join(
        f"SPEAKER {name} 1 {event.start:.3f} {event.duration:.3f} <NA> <NA> "
        f"{rttm_field(event.label)} {event.confidence:.3f} <NA>\n"
        for name, each in zip(names, detections, strict=True)
        for event in each.events
    )
