"""A detection drawn over its spectrogram."""

from collections.abc import Sequence
from contextlib import closing
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from fillerdet.audio.channels import mixdown
from fillerdet.audio.log_mel import FeatureSettings, band_edges, log_mel
from fillerdet.audio.sources import Audio, streams_of
from fillerdet.core.clock import SAMPLE_RATE
from fillerdet.core.errors import FillerdetError
from fillerdet.core.events import Event
from fillerdet.core.intervals import Interval, bounds
from fillerdet.core.media import MediaInfo
from fillerdet.results.scores import FrameScores
from fillerdet.runtime.extras import require_extra

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SHOWN_SECONDS = 30


def excerpt_of(audio: Audio, sample_rate: float | None, shown: Interval) -> np.ndarray:
    first = round(shown.start * SAMPLE_RATE)
    stop = round(shown.end * SAMPLE_RATE)
    parts = []
    at = 0
    with closing(streams_of(audio, sample_rate, None)) as streams:
        for block in next(streams).blocks():
            if at >= stop:
                break
            parts.append(mixdown(block)[max(0, first - at) : stop - at])
            at += block.shape[1]
    return np.concatenate(parts)


def plot_events(
    media: MediaInfo,
    events: Sequence[Event],
    scores: FrameScores | None,
    start: float,
    end: float | None,
    audio: ArrayLike | None,
) -> "Figure":
    require_extra("plot", "matplotlib")
    from matplotlib import pyplot

    shown = Interval(start, min(media.duration, start + SHOWN_SECONDS if end is None else end))
    if shown.start < 0 or shown.duration < 0.1:
        raise FillerdetError(f"there is nothing to plot from {start} to {shown.end} s")
    if (source := media.path if audio is None else audio) is None:
        raise FillerdetError("this detection is of an array or of bytes; give them again, as audio")
    settings = FeatureSettings()
    features = log_mel(excerpt_of(source, None if isinstance(source, bytes) else media.sample_rate, shown), settings)

    heights = [3, 1] if scores else [3]
    figure, axes = pyplot.subplots(
        len(heights),
        figsize=(12, sum(heights) + 0.4),
        sharex=True,
        squeeze=False,
        height_ratios=heights,
        layout="constrained",
    )
    top, bottom = axes[0, 0], axes[-1, 0]
    top.imshow(
        features.T, origin="lower", aspect="auto", cmap="Greys", vmin=-1.2, extent=(*bounds(shown), 0, settings.bands)
    )
    hertz = np.array([250, 1000, 2000, 4000])
    top.set_yticks(np.interp(hertz, band_edges(settings)[1:-1], np.arange(settings.bands) + 0.5), hertz.tolist())
    top.set_ylabel("Hz")
    colours = {label: f"C{number}" for number, label in enumerate(scores.labels if scores else ())}
    for event in (event for event in events if event.overlap(shown) > 0):
        colour = colours.setdefault(event.label, f"C{len(colours)}")
        top.axvspan(event.start, event.end, color=colour, alpha=0.3, linewidth=0)
        top.text(event.middle, settings.bands + 1, event.label, ha="center", color=colour, parse_math=False)
    if scores:
        for label, values in zip(scores.labels, scores.values.T, strict=True):
            bottom.plot(scores.times, values, color=colours[label], label=label)
        bottom.set(ylabel="score", ylim=(0, 1.05))
        bottom.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    bottom.set(xlabel="seconds", xlim=bounds(shown))
    return figure
