"""Collecting all figures of one evaluation, and formatting them as text."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from fillerdet.core.clock import format_time
from fillerdet.core.labels import FILLER_GROUP, group_of
from fillerdet.evaluation.mistakes import confusion, members, worst_mistakes
from fillerdet.evaluation.results import EvaluatedRecording, total
from fillerdet.evaluation.tables import by_source, class_figures, precision_recall, reliability
from fillerdet.formats.escaping import aligned
from fillerdet.runtime.stored import StoredFormat

EVALUATION_FORMAT = StoredFormat("evaluation", 1)

Report = dict[str, Any]


def build_report(
    evaluated: Sequence[EvaluatedRecording], labels: Sequence[str], thresholds: Mapping[str, float], errors: int
) -> Report:
    groups = {group: members(group, labels) for group in map(group_of, labels)}
    classes = {label: [label] for label in labels} | {group: own for group, own in groups.items() if len(own) > 1}
    return {
        **EVALUATION_FORMAT.header,
        "thresholds": {group: thresholds[group] for group in groups},
        "sources": by_source(evaluated) if FILLER_GROUP in groups else {},
        "classes": {
            name: {"events": total(evaluated, own)["reference"], **class_figures(evaluated, own)}
            for name, own in classes.items()
        },
        "confusion": confusion(evaluated, labels),
        "precision_recall": {group: precision_recall(evaluated, own) for group, own in groups.items()},
        "reliability": {group: reliability(evaluated, own) for group, own in groups.items()},
        "errors": [mistake._asdict() for own in groups.values() for mistake in worst_mistakes(evaluated, own, errors)],
    }


def shown(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}" if isinstance(value, float) else str(value)


def as_text(report: Report) -> str:
    sections = {}
    if sources := report["sources"]:
        names = dict.fromkeys(name for row in sorted(sources.values(), key=len, reverse=True) for name in row)
        rows = [[name, *(shown(row.get(name)) for row in sources.values())] for name in names]
        if not EVALUATION_FORMAT.names(report):  # An evaluation of text has only this table.
            return aligned([["", *sources], *rows]) + "\n"
        sections["Fillers, with uh and um as one class"] = [["", *sources], *rows]
    sections["Each class"] = [["", "events", "scored as", "precision", "recall", "f1"]] + [
        [name, row["events"], kind, *map(shown, figures.values())]
        for name, row in report["classes"].items()
        for kind, figures in row.items()
        if kind != "events"
    ]
    table = report["confusion"]
    rows = [[truth, *row.values()] for truth, row in table.items()]
    sections["Confusion: the reference in rows, what was found in columns"] = [["", *next(iter(table.values()))], *rows]
    bands = [[group, *map(shown, band.values())] for group, bands in report["reliability"].items() for band in bands]
    if bands:
        sections["Reliability: how many events of each confidence are right"] = [
            ["", "confidence", "right", "events"],
            *bands,
        ]
    if report["errors"]:
        sections["Worst errors"] = [["file", "start", "end", "error", "label", "confidence"]] + [
            [
                Path(mistake["file"]).name,
                *map(format_time, (mistake["start"], mistake["end"])),
                mistake["kind"],
                mistake["label"],
                shown(mistake["confidence"]),
            ]
            for mistake in report["errors"]
        ]
    return "\n".join(f"{title}\n{aligned(rows)}\n" for title, rows in sections.items())
