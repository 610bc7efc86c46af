"""ELAN's annotation files."""

import mimetypes
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from fillerdet.core.errors import FillerdetError
from fillerdet.core.intervals import Interval
from fillerdet.core.media import MediaInfo
from fillerdet.formats.escaping import element, media_path, xml_document
from fillerdet.formats.labels.marks import LabelSet, read_mark
from fillerdet.formats.labels.own_tiers import OUR_TIER, TIER_NAME, Tiers, our_tiers, speaker_of_tier
from fillerdet.formats.times import TimeReader
from fillerdet.results.detection import Detection
from fillerdet.runtime.files import StrPath, read_text

OUR_TYPE = "default-lt"
# The schema's order of a document's parts.
ORDER = ("LICENSE", "HEADER", "TIME_ORDER", "TIER", "LINGUISTIC_TYPE")
SIDES = ("TIME_SLOT_REF1", "TIME_SLOT_REF2")


def parse_eaf(text: str, origin: StrPath) -> Element:
    parser = ElementTree.XMLParser(target=ElementTree.TreeBuilder(insert_comments=True))
    try:
        root = ElementTree.fromstring(text.lstrip(), parser)
    except ElementTree.ParseError as error:
        raise FillerdetError(f"{origin}: not an ELAN file ({error})") from error
    if root.find("TIME_ORDER") is None:
        raise FillerdetError(f"{origin}: not an ELAN file, as it has no TIME_ORDER")
    return root


def media_attributes(root: Element) -> dict[str, str]:
    media = root.find("HEADER/MEDIA_DESCRIPTOR")
    return {} if media is None else media.attrib


def origin_in(root: Element, path: StrPath) -> float:
    return TimeReader([])(media_attributes(root).get("TIME_ORIGIN", "0"), str(path), "ms")


def value_of(annotation: Element) -> str:
    return annotation.findtext("ANNOTATION_VALUE", "").strip()


class Timing:
    """Resolves the times of annotations.

    Those with no times of their own are grouped under the times that they share.
    """

    def __init__(self, root: Element, path: StrPath) -> None:
        origin, time = origin_in(root, path), TimeReader([])
        self.slots = {
            slot.get("TIME_SLOT_ID"): round(origin + time(value, f"{path} slot {slot.get('TIME_SLOT_ID')}", "ms"), 6)
            for slot in root.iter("TIME_SLOT")
            if (value := slot.get("TIME_VALUE"))
        }
        self.by_id = {node.get("ANNOTATION_ID"): node for node in root.iterfind("TIER/ANNOTATION/*")}

    def aligned(self, nodes: Sequence[Element]) -> Iterator[tuple[list[Element], str, str]]:
        """Yield each run of annotations between two timed slots, with the ids of those slots."""
        following = {node.get(SIDES[0]): node for node in nodes if node.get(SIDES[0]) not in self.slots}
        for run in ([node] for node in nodes if node.get(SIDES[0]) in self.slots):
            while (node := following.pop(run[-1].get(SIDES[1]), None)) is not None:
                run.append(node)
            if run[-1].get(SIDES[1]) in self.slots:
                yield run, run[0].attrib[SIDES[0]], run[-1].attrib[SIDES[1]]

    def ancestors(self, node: Element) -> list[Element]:
        line = [node]
        while (parent := self.by_id.get(line[-1].get("ANNOTATION_REF", ""))) is not None and parent not in line:
            line.append(parent)
        return line[1:]

    def groups(self, tier: Element) -> Iterator[tuple[Interval, list[Element], str]]:
        """Yield each timed interval of a tier, with its annotations and their joined text."""
        for run, first, last in self.aligned(tier.findall("ANNOTATION/ALIGNABLE_ANNOTATION")):
            yield Interval(self.slots[first], self.slots[last]), run, " ".join(filter(None, map(value_of, run)))
        families = defaultdict(list)
        for node in tier.iterfind("ANNOTATION/REF_ANNOTATION"):
            if value_of(node) and (line := self.ancestors(node)):
                families[line[-1]].append(node)
        for timed, nodes in families.items():
            if all(timed.get(side) in self.slots for side in SIDES):
                text = " ".join(map(value_of, nodes))
                # One word or tag under a whole sentence does not fill the sentence's time.
                sentences = [said for above in self.ancestors(nodes[0]) if len((said := value_of(above)).split()) > 1]
                text = f"{sentences[0]} ({text})" if sentences and len(text.split()) == 1 else text
                yield Interval(*(self.slots[timed.get(side)] for side in SIDES)), nodes, text


def read_eaf(path: Path) -> list[LabelSet]:
    root = parse_eaf(read_text(path), path)
    media, timing = media_attributes(root), Timing(root, path)
    label_set = LabelSet(media.get("RELATIVE_MEDIA_URL") or media.get("MEDIA_URL", ""), tiers=set())
    for tier in root.iter("TIER"):
        label_set.tiers.add(name := tier.get("TIER_ID", ""))
        speaker = tier.get("PARTICIPANT") or speaker_of_tier(name)
        for (start, end), nodes, text in timing.groups(tier):
            where = f"{path} annotation {nodes[0].get('ANNOTATION_ID')}"
            label_set.marks += [read_mark(start, end, text, where, name, speaker=speaker)] if text else []
    return [label_set]


def new_document(media: Path) -> Element:
    schema = {
        "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
        "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv2.8.xsd",
    }
    now = datetime.now(UTC).isoformat(timespec="seconds")
    root = element(None, "ANNOTATION_DOCUMENT", AUTHOR="fillerdet", DATE=now, FORMAT="2.8", VERSION="2.8", **schema)
    header = element(root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    element(header, "MEDIA_DESCRIPTOR", MEDIA_URL=media.as_uri(), MIME_TYPE=mimetypes.guess_type(media)[0] or "audio/*")
    element(root, "TIME_ORDER")
    return root


def without_tiers(path: Path, renewed: re.Pattern[str]) -> Element:
    root = parse_eaf(read_text(path), path)
    ours = [tier for tier in root.findall("TIER") if renewed.fullmatch(tier.get("TIER_ID", ""))]
    for tier in root.findall("TIER"):
        if tier not in ours and renewed.fullmatch(parent := tier.get("PARENT_REF", "")):
            raise FillerdetError(f"{path}: the tier {tier.get('TIER_ID')} depends on {parent}, so that is not renewed")
    freed = {node.get(side) for tier in ours for node in tier.iter() for side in SIDES}
    root[:] = [part for part in root if part not in ours]
    freed -= {node.get(side) for node in root.iter() for side in SIDES}
    for order in root.iter("TIME_ORDER"):
        order[:] = [slot for slot in order if slot.get("TIME_SLOT_ID", "") not in freed]
    return root


def insert(root: Element, part: Element) -> Element:
    earlier = ORDER[: ORDER.index(part.tag) + 1]
    root.insert(max(index for index, other in enumerate(root, start=1) if other.tag in earlier), part)
    return part


def next_number(root: Element, attribute: str) -> int:
    """Return a number that is higher than any in the ids of that attribute."""
    ids = (re.sub(r"\D", "", node.get(attribute, "")) for node in root.iter())
    return max((int(digits[:18]) for digits in ids if digits), default=0) + 1


def write_eaf(detection: Detection, existing: Path | None = None) -> str:
    return eaf_with_tiers(detection, our_tiers(detection), OUR_TIER, existing)


def eaf_with_tiers(media: MediaInfo, tiers: Tiers, renewed: re.Pattern[str], existing: Path | None) -> str:
    """Return an EAF document with `tiers`.

    It keeps all of an `existing` file, except the tiers that match `renewed`.
    """
    root = without_tiers(existing, renewed) if existing else new_document(media_path(media))
    order, origin = next(root.iter("TIME_ORDER")), origin_in(root, existing or "")
    slot_numbers, numbers = (count(next_number(root, attribute)) for attribute in ("TIME_SLOT_ID", "ANNOTATION_ID"))
    types = {kind.get("LINGUISTIC_TYPE_ID"): kind for kind in root.iter("LINGUISTIC_TYPE")}
    our_type = TIER_NAME if OUR_TYPE in types and types[OUR_TYPE].get("CONTROLLED_VOCABULARY_REF") else OUR_TYPE
    for name, spans in tiers.items():
        participant = {"PARTICIPANT": speaker} if (speaker := speaker_of_tier(name)) else {}
        tier = insert(root, element(None, "TIER", LINGUISTIC_TYPE_REF=our_type, TIER_ID=name, **participant))
        for span in (span.shifted(-origin) for span in spans if span.start >= origin):
            start = round(span.start * 1000)
            slots = {side: f"ts{next(slot_numbers)}" for side in SIDES}
            for slot, milliseconds in zip(slots.values(), (start, max(round(span.end * 1000), start + 1)), strict=True):
                element(order, "TIME_SLOT", TIME_SLOT_ID=slot, TIME_VALUE=milliseconds)
            aligned = element(
                element(tier, "ANNOTATION"), "ALIGNABLE_ANNOTATION", ANNOTATION_ID=f"a{next(numbers)}", **slots
            )
            element(aligned, "ANNOTATION_VALUE", span.label)
    if our_type not in types:
        insert(
            root,
            element(
                None, "LINGUISTIC_TYPE", GRAPHIC_REFERENCES="false", LINGUISTIC_TYPE_ID=our_type, TIME_ALIGNABLE="true"
            ),
        )
    for last_used in root.iterfind("HEADER/PROPERTY[@NAME='lastUsedAnnotationId']"):
        last_used.text = str(next_number(root, "ANNOTATION_ID") - 1)
    return xml_document(root, doctype=False)
