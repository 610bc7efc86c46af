"""Plotting an evaluation's precision-recall curve and reliability diagram."""

import io
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from fillerdet.evaluation.report import Report
from fillerdet.evaluation.tables import Figures

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def draw_precision_recall(axes: "Axes", name: str, points: Sequence[Figures], threshold: float) -> None:
    used = min(range(len(points)), key=lambda index: abs(points[index]["threshold"] - threshold))
    recall, precision = ([point[column] for point in points] for column in ("recall", "precision"))
    axes.plot(recall, precision, marker="o", markevery=[used], label=f"{name}, dot at threshold {threshold:g}")
    axes.set(xlabel="recall", ylabel="precision", title="Events, 200 ms collar")
    axes.legend(loc="lower left")


def draw_reliability(axes: "Axes", name: str, bands: Sequence[Figures]) -> None:
    confidence, right, events = (
        np.array([band[column] for band in bands]) for column in ("confidence", "right", "events")
    )
    axes.plot([0, 1], [0, 1], ":", color="grey")
    axes.errorbar(confidence, right, np.sqrt(confidence * (1 - confidence) / events), marker="o", capsize=3, label=name)
    axes.set(xlabel="confidence", ylabel="share that is right", title="Reliability, with one standard error")
    axes.legend(loc="upper left")


def as_plot(report: Report, image_format: str) -> bytes:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(10, 5), layout="constrained")
    left, right = figure.subplots(1, 2)
    for group, points in report["precision_recall"].items():
        if points:
            name = group.replace("$", r"\$")
            draw_precision_recall(left, name, points, report["thresholds"][group])
            draw_reliability(right, name, report["reliability"][group])
    for axes in (left, right):
        axes.set(xlim=(0, 1.01), ylim=(0, 1.01))
        axes.grid(alpha=0.3)
    image = io.BytesIO()
    figure.savefig(image, format=image_format, dpi=130)
    return image.getvalue()
