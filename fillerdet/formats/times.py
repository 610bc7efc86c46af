"""Parsing times and confidences as people and spreadsheets write them."""

import math
import re
import unicodedata
from collections.abc import Iterable

from fillerdet.core.errors import FillerdetError

UNIT_SECONDS = {"": 1.0, "s": 1.0, "sec": 1.0, "secs": 1.0, "seconds": 1.0, "ms": 0.001, "msec": 0.001}
TIME = re.compile(r"\+?(?:(?:(\d+):)?(\d+):)?(-?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?) ?([a-z]*)")
GROUPED = re.compile(r"\d{1,3}(?:([,. '])\d{3})+(?!\1)[.,]\d+|\d{1,3}(?:[ ']\d{3})+")
THOUSANDS_OR_DECIMAL = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
LONGEST_TIME = 60


class TimeReader:
    """Parses the times of one file to seconds. It is given all of them first, to tell what "1,234" means."""

    def __init__(self, texts: Iterable[str]) -> None:
        clear = (text for text in texts if not THOUSANDS_OR_DECIMAL.fullmatch(text.strip()))
        self.decimal_marks = {marks[-1] for text in clear if (marks := re.findall("[.,]", text))}

    def __call__(self, text: str, where: str, unit: str = "") -> float:
        if len(text) > LONGEST_TIME:
            raise FillerdetError(f"{where}: {text[:20]!r}... is too long to be a time")
        number = " ".join(
            unicodedata.normalize("NFKC", text).lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'").split()
        )
        if (
            THOUSANDS_OR_DECIMAL.fullmatch(number)
            and self.decimal_marks - {number[-4]}
            and number[-4] not in self.decimal_marks
        ):
            raise FillerdetError(
                f"{where}: {text} could be a decimal or thousands, as others have another decimal mark; write all alike"
            )
        if grouped := GROUPED.fullmatch(number):
            number = re.sub(f"[ '{grouped[1] or ''}]", "", number)
        fields = TIME.fullmatch(number.replace(",", "."))
        if not fields or fields[4] not in UNIT_SECONDS:
            raise FillerdetError(f"{where}: {text!r} is not a time; write seconds, as 62.5 or 1:02.5")
        hours, minutes, seconds, own_unit = fields.groups()
        scale = 1 if minutes else UNIT_SECONDS[own_unit or unit]
        value = 3600 * int(hours or 0) + 60 * int(minutes or 0) + float(seconds) * scale
        if not math.isfinite(value):
            raise FillerdetError(f"{where}: {text!r} is too large to be a time")
        return value if scale == 1 and not minutes else round(value, 6)


def confidence_in(text: str) -> float:
    """Parse a confidence or a percentage. Anything else is 1, as a row that a person added has none."""
    number = re.fullmatch(r"(\d{0,3}[.,]?\d{1,20}(?:[eE]-\d\d?)?) ?(%?)", text.strip())
    return float(number[1].replace(",", ".")) / (100 if number[2] else 1) if number else 1.0
