"""The report's two charts, as SVG."""

import math
from collections import Counter
from collections.abc import Sequence
from html import escape

from fillerdet.analysis.fluency import Fluency
from fillerdet.core.clock import format_time
from fillerdet.core.labels import FILLERS

WIDTH, HEIGHT, LEFT, TOP, BOTTOM = 900, 190, 30, 22, 160
BIN_SECONDS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600, 4 * 3600)
MOST_BINS = 60


def short_time(seconds: float) -> str:
    return format_time(round(seconds))[:-3]


def chart(title: str, top: float, shapes: Sequence[str]) -> str:
    grid = [
        f'<path class="grid" d="M{LEFT} {height_of(value, top)}H{WIDTH}"/>'
        f'<text x="{LEFT - 8}" y="{height_of(value, top) + 4}" text-anchor="end">{value:g}</text>'
        for value in (0, top / 2, top)
    ]
    return f'<svg viewBox="0 0 {WIDTH} {HEIGHT}" role="img" aria-label="{title}">{"".join([*grid, *shapes])}</svg>'


def height_of(value: float, top: float) -> float:
    return round(BOTTOM - (BOTTOM - TOP) * value / top, 1)


def even_above(value: float) -> int:
    return max(2, 2 * math.ceil(value / 2))


def bin_seconds(duration: float) -> int:
    return next((each for each in BIN_SECONDS if duration / each <= MOST_BINS), BIN_SECONDS[-1])


def timeline(fluency: Fluency) -> str:
    step = bin_seconds(fluency.detection.duration)
    bins = max(1, math.ceil(fluency.detection.duration / step))
    counts = Counter((int(event.start // step), event.label) for event in fluency.fillers)
    top = even_above(max(sum(counts[index, label] for label in FILLERS) for index in range(bins)))
    width = (WIDTH - LEFT) / bins
    shapes = []
    for index in range(bins):
        x, below = LEFT + index * width, 0
        for label in (each for each in FILLERS if counts[index, each]):
            above = below + counts[index, label]
            y, height = height_of(above, top), height_of(below, top) - height_of(above, top)
            shapes.append(
                f'<rect class="{label}" x="{x + 1.5:.1f}" y="{y}" '
                f'width="{width - 3:.1f}" height="{height:.1f}" rx="1.5">'
                f"<title>{above - below} {label} from {short_time(index * step)}</title></rect>"
            )
            below = above
        if index % math.ceil(bins / 10) == 0 and x < WIDTH - 45:
            shapes.append(f'<text x="{x:.1f}" y="{HEIGHT - 10}">{short_time(index * step)}</text>')
    return chart("Fillers over time", top, shapes)


def trend(names: Sequence[str], rates: Sequence[float]) -> str:
    top = even_above(max(rates))
    points = [
        (round(LEFT + (WIDTH - LEFT) * (index + 0.5) / len(rates), 1), height_of(rate, top))
        for index, rate in enumerate(rates)
    ]
    shapes = [f'<polyline class="trend" points="{" ".join(f"{x},{y}" for x, y in points)}"/>']
    for index, ((x, y), name, rate) in enumerate(zip(points, names, rates, strict=True)):
        shapes.append(f'<circle class="um" cx="{x}" cy="{y}" r="5"><title>{escape(name)}</title></circle>')
        if index % math.ceil(len(rates) / 24) == 0:
            shapes.append(f'<text class="value" x="{x}" y="{y - 10:.1f}" text-anchor="middle">{rate:.1f}</text>')
            shapes.append(f'<text x="{x}" y="{HEIGHT - 10}" text-anchor="middle">{index + 1}</text>')
    return chart("Fillers a minute of speech in each recording", top, shapes)
