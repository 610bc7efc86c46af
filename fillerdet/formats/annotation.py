"""Our tiers in Praat and ELAN."""

import re
from itertools import chain, count

from fillerdet.core.events import Detection
from fillerdet.core.labels import Span
from fillerdet.formats.escaping import one_line
from fillerdet.formats.marks import label_with_doubt

TIER_NAME = "fillers"
OUR_TIER = re.compile(rf"(?:(.+) - )?{TIER_NAME}(?: \d+)?")
# As the Montreal Forced Aligner names them too.
SPEAKERS_TIER = re.compile(rf"(.+) - (?:{TIER_NAME}|words|phones)(?: \d+)?")


def speaker_of_tier(name: str) -> str | None:
    return found[1] if (found := SPEAKERS_TIER.fullmatch(name)) else None


def our_tiers(detection: Detection) -> dict[str, list[Span]]:
    """One for each speaker. A tier's spans cannot overlap, so those that do go on further tiers."""
    tiers: dict[str, list[Span]] = {f"{one_line(speaker)} - {TIER_NAME}": [] for speaker in detection.speakers}
    for event in detection.events:
        stem = f"{one_line(event.speaker)} - {TIER_NAME}" if event.speaker else TIER_NAME
        names = chain([stem], (f"{stem} {number}" for number in count(2)))
        name = next(name for name in names if not tiers.get(name) or tiers[name][-1].end <= event.start)
        tiers.setdefault(name, []).append(Span(event.start, event.end, label_with_doubt(event, detection)))
    return tiers or {TIER_NAME: []}
