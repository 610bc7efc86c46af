"""Our ratings as a table, CSV, JSON, or a tier in Praat or ELAN."""

import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from fillerdet.core.clock import format_time
from fillerdet.core.intervals import bounds
from fillerdet.core.labels import Span
from fillerdet.formats.escaping import DELIMITERS, aligned, records_as_csv
from fillerdet.formats.labels.own_tiers import laid_out, tier_name
from fillerdet.runtime.stored import StoredFormat

RATING_COLUMNS = ("file", "start", "end", "hesitation", "doubt", "speaker", "causes")
TIER_KIND = "hesitation"
RATING_TIER = re.compile(rf"(?:(.+) - )?{TIER_KIND}(?: \d+)?")

Record = Mapping[str, Any]


def ratings_text(records: Sequence[Record], format: str) -> str:
    if format == "json":
        return json.dumps(StoredFormat("hesitation", 1).header | {"chunks": records}, indent=2) + "\n"
    if format in DELIMITERS:
        return records_as_csv(list(records[0]) if records else RATING_COLUMNS, records, DELIMITERS[format])
    shown = (
        [name for name in records[0] if any(record[name] for record in records) or name == "start"] if records else []
    )
    shown = shown[len({record["file"] for record in records}) < 2 :]
    rows = [[cell_of(name, record[name]) for name in shown] for record in records]
    texts = [at for at, name in enumerate(shown) if name in ("file", "speaker", "causes")]
    return aligned([shown, *rows], left=texts) + "\n" if records else "No speech was heard.\n"


def cell_of(name: str, value: Any) -> str:
    if name in ("start", "end"):
        return format_time(value)
    return (
        ""
        if value is None
        else f"{value:.2f}"
        if isinstance(value, float)
        else Path(value).name
        if name == "file"
        else value
    )


def rating_tiers(records: Sequence[Record]) -> dict[str, list[Span]]:
    named = [
        (tier_name(record["speaker"], TIER_KIND), Span(record["start"], record["end"], f"{record['hesitation']:.2f}"))
        for record in records
        if record["hesitation"] is not None
    ]
    return laid_out(sorted(named, key=lambda pair: bounds(pair[1]))) or {TIER_KIND: []}
