"""The report's charts, as SVG. Widths are percentages, so that the text keeps its size on any screen."""

import math
from collections import Counter
from collections.abc import Sequence
from html import escape
from itertools import pairwise
from statistics import fmean

from fillerdet.core.clock import format_time
from fillerdet.core.intervals import Interval, overlapping
from fillerdet.core.labels import FILLERS
from fillerdet.fluency.figures import Fluency

HEIGHT, TOP, BOTTOM = 190, 22, 160
BIN_SECONDS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600, 4 * 3600)
MOST_BINS = 60


def short_time(seconds: float) -> str:
    return format_time(round(seconds))[:-3]


def chart(title: str, top: float, shapes: Sequence[str], lowest: float = 0) -> str:
    grid = [
        f'<line class="grid" x2="100%" y1="{y}" y2="{y}"/>'
        f'<text x="-8" y="{y + 4}" text-anchor="end">{lowest + value:g}</text>'
        for value in (0, top / 2, top)
        for y in [height_of(value, top)]
    ]
    return f'<svg height="{HEIGHT}" role="img" aria-label="{title}">{"".join([*grid, *shapes])}</svg>'


def height_of(value: float, top: float) -> float:
    return round(BOTTOM - (BOTTOM - TOP) * value / top, 1)


def even_above(value: float) -> int:
    return max(2, 2 * math.ceil(value / 2))


def bin_seconds(duration: float) -> int:
    return next((seconds for seconds in BIN_SECONDS if duration / seconds <= MOST_BINS), BIN_SECONDS[-1])


def timeline(fluency: Fluency) -> str:
    step = bin_seconds(fluency.detection.duration)
    bins = max(1, math.ceil(fluency.detection.duration / step))
    counts = Counter((int(event.start // step), event.label) for event in fluency.fillers)
    top = even_above(max(sum(counts[index, label] for label in FILLERS) for index in range(bins)))
    width = 100 / bins
    shapes = []
    for index in range(bins):
        x, below = index * width, 0
        for label in (name for name in FILLERS if counts[index, name]):
            above = below + counts[index, label]
            y, height = height_of(above, top), height_of(below, top) - height_of(above, top)
            shapes.append(
                f'<rect class="{label}" x="{x + 0.1 * width:.2f}%" y="{y}" '
                f'width="{0.8 * width:.2f}%" height="{height:.1f}" rx="1.5">'
                f"<title>{above - below} {label} from {short_time(index * step)}</title></rect>"
            )
            below = above
    return chart("Fillers over time", top, shapes + time_axis(bins, step))


def trend(names: Sequence[str], rates: Sequence[float | None]) -> str:
    """Draw the filler rate of each recording. One with no speech has no point."""
    top = even_above(max(rate or 0 for rate in rates))
    places = [round(100 * (index + 0.5) / len(rates), 2) for index in range(len(rates))]
    points = [(x, height_of(rate, top)) for x, rate in zip(places, rates, strict=True) if rate is not None]
    shapes = [
        f'<line class="trend" x1="{x1}%" y1="{y1}" x2="{x2}%" y2="{y2}"/>' for (x1, y1), (x2, y2) in pairwise(points)
    ]
    for index, (x, name, rate) in enumerate(zip(places, names, rates, strict=True)):
        is_labelled = index % math.ceil(len(rates) / 9) == 0
        shapes += [f'<text x="{x}%" y="{HEIGHT - 10}" text-anchor="middle">{index + 1}</text>'] * is_labelled
        if rate is not None:
            y = height_of(rate, top)
            shapes.append(f'<circle class="um" cx="{x}%" cy="{y}" r="5"><title>{escape(name)}</title></circle>')
            shapes += [
                f'<text class="value" x="{x}%" y="{y - 10:.1f}" text-anchor="middle">{rate:.1f}</text>'
            ] * is_labelled
    return chart("Fillers a minute of speech in each recording", top, shapes)


def hesitation_timeline(fluency: Fluency, low: float, high: float) -> str:
    """Draw the mean hesitation over time as bars, on a scale from `low` to `high`."""
    step = bin_seconds(fluency.detection.duration)
    bins = [Interval(at, at + step) for at in range(0, max(1, math.ceil(fluency.detection.duration)), step)]
    width, shapes = 100 / len(bins), []
    for index, (part, near) in enumerate(zip(bins, overlapping(bins, fluency.chunks), strict=True)):
        if chunks := [fluency.chunks[at] for at in near]:
            mean = fmean([chunk.hesitation or 0 for chunk in chunks], [part.overlap(chunk) for chunk in chunks])
            y = min(BOTTOM - 1, height_of(mean - low, high - low))
            shapes.append(
                f'<rect class="hesitation" x="{(index + 0.1) * width:.2f}%" y="{y}" width="{0.8 * width:.2f}%" '
                f'height="{BOTTOM - y:.1f}" rx="1.5"><title>{mean:.1f} from {short_time(part.start)}</title></rect>'
            )
    return chart("Hesitation over time", high - low, shapes + time_axis(len(bins), step), lowest=low)


def time_axis(bins: int, step: int) -> list[str]:
    places = (index for index in range(0, bins, math.ceil(bins / 5)) if index < 0.88 * bins)
    return [
        f'<text x="{100 * index / bins:.1f}%" y="{HEIGHT - 10}">{short_time(index * step)}</text>' for index in places
    ]
