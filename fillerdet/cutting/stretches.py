"""Parsing the intervals that the user gives to `--protect` and `--remove`."""

import math
import os
import re
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path

from fillerdet.core.errors import FillerdetError
from fillerdet.core.intervals import Interval
from fillerdet.formats.labels.files import checked_label_sets
from fillerdet.formats.times import TimeReader
from fillerdet.runtime.files import StrPath

Stretches = Iterable[StrPath | Sequence[float] | Interval]


def stretches_in(given: Stretches, option: str) -> list[Interval]:
    """Parse pairs of seconds, text such as "1:00-1:30", "-0:30" or "58:00-", and label files."""
    found: list[Interval] = []
    for stretch in [given] if isinstance(given, str | os.PathLike) else given:
        if isinstance(stretch, str | os.PathLike) and os.path.isfile(stretch):
            if len(label_sets := checked_label_sets(Path(stretch))) != 1:
                raise FillerdetError(f"{stretch}: {option} needs labels of one recording, with a start and an end")
            found += [Interval(mark.start, mark.end) for mark in label_sets[0].marks if mark.duration]
        elif isinstance(stretch, str | os.PathLike):
            if len(ends := re.split(r"\s*(?:[-\u2013\u2014]|\.\.|to)\s*", os.fspath(stretch).strip())) != 2:
                raise FillerdetError(f"{option} {stretch}: neither a file nor a stretch such as 1:00-1:30")
            time = TimeReader(ends)
            found.append(
                Interval(time(ends[0], option) if ends[0] else 0, time(ends[1], option) if ends[1] else math.inf)
            )
        else:
            try:
                found.append(Interval(*map(float, islice(stretch, 2))))
            except (TypeError, ValueError) as error:
                raise FillerdetError(f"{option} takes a list of (start, end) pairs, not {stretch!r}") from error
    for start, end in found:
        if not 0 <= start < end:
            raise FillerdetError(f"{option}: {start:g} to {end:g} is not a stretch of time")
    return found
