"""The tiers that we add to Praat and ELAN files."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, count

from fillerdet.core.labels import Span
from fillerdet.formats.escaping import one_line
from fillerdet.formats.labels.marks import label_with_doubt
from fillerdet.results.detection import Detection

TIER_NAME = "fillers"
OUR_TIER = re.compile(rf"(?:(.+) - )?{TIER_NAME}(?: \d+)?")
# As the Montreal Forced Aligner names them too.
SPEAKERS_TIER = re.compile(rf"(.+) - (?:{TIER_NAME}|hesitation|words|phones)(?: \d+)?")

Tiers = Mapping[str, Sequence[Span]]


def speaker_of_tier(name: str) -> str | None:
    return found[1] if (found := SPEAKERS_TIER.fullmatch(name)) else None


def tier_name(speaker: str | None, kind: str) -> str:
    return f"{one_line(speaker)} - {kind}" if speaker else kind


def laid_out(spans: Iterable[tuple[str, Span]]) -> dict[str, list[Span]]:
    """Put each span on the tier that it names. Spans that would overlap go on extra, numbered tiers."""
    tiers: dict[str, list[Span]] = {}
    for stem, span in spans:
        names = chain([stem], (f"{stem} {number}" for number in count(2)))
        name = next(name for name in names if name not in tiers or tiers[name][-1].end <= span.start)
        tiers.setdefault(name, []).append(span)
    return tiers


def our_tiers(detection: Detection) -> dict[str, list[Span]]:
    """Return the events as spans by tier name, with a tier for each speaker."""
    tiers: dict[str, list[Span]] = {tier_name(speaker, TIER_NAME): [] for speaker in detection.speakers}
    tiers |= laid_out(
        (tier_name(event.speaker, TIER_NAME), Span(event.start, event.end, label_with_doubt(event, detection)))
        for event in detection.events
    )
    return tiers or {TIER_NAME: []}
