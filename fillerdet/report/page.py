"""The report as one HTML file, which needs no other and runs no script."""

from collections.abc import Sequence
from html import escape
from pathlib import Path
from statistics import median

from fillerdet.analysis.fluency import BREAK_SECONDS, PAUSE_SECONDS, Fluency
from fillerdet.core.intervals import Interval
from fillerdet.core.labels import FILLERS
from fillerdet.formats.escaping import one_line
from fillerdet.report.charts import bin_seconds, short_time, timeline, trend
from fillerdet.report.examples import as_data_url, excerpts

STYLE = Path(__file__).with_name("style.css")
CONTEXT_SECONDS, LONGEST_EXAMPLE_SECONDS = 1.0, 30


def name_of(fluency: Fluency) -> str:
    return one_line(Path(fluency.detection.path or "").name)


def length(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds < 60 else short_time(seconds)


def tiles(fluency: Fluency) -> str:
    run, pauses = fluency.longest_fluent_run, [end - start for start, end in fluency.pauses]
    pause_detail = f"typically {length(median(pauses))}, at most {length(max(pauses))}" if pauses else ""
    figures = (
        (
            f"{fluency.per_minute:.1f}",
            "fillers a minute",
            f"in {short_time(fluency.speech_seconds)} of speech",
        ),
        (len(fluency.fillers), "fillers", f"{length(sum(event.duration for event in fluency.fillers))} in all"),
        (len(pauses), "pauses", pause_detail),
        (length(run.duration) if run else "none", "longest fluent run", f"from {short_time(run.start)}" if run else ""),
    )
    return (
        '<div class="tiles">'
        + "".join(f"<div><b>{value}</b>{name}<small>{detail}</small></div>" for value, name, detail in figures)
        + "</div>"
    )


def balance(fluency: Fluency) -> str:
    counts = {label: sum(event.label == label for event in fluency.fillers) for label in FILLERS}
    parts = (
        f'<span class="{label}" style="flex:{count}">{count} {label}</span>' for label, count in counts.items() if count
    )
    return f'<h3>Uh against um</h3><div class="balance">{"".join(parts)}</div>' if fluency.fillers else ""


def examples(fluency: Fluency) -> str:
    shown: list[tuple[str, str, Interval]] = [
        (
            "Worst stretch" if not rank else "Next worst",
            f"{each.fillers} fillers in {length(each.end - each.start)}",
            Interval(each.start, each.end).widened(CONTEXT_SECONDS),
        )
        for rank, each in enumerate(fluency.worst_stretches)
    ]
    for label in FILLERS:
        if event := max(
            (each for each in fluency.fillers if each.label == label), key=lambda each: each.confidence, default=None
        ):
            shown.append(
                (
                    f"A clear “{label}”",
                    length(event.duration),
                    Interval(event.start, event.end).widened(CONTEXT_SECONDS),
                )
            )
    if run := fluency.longest_fluent_run:
        shown.append(("Longest fluent run", f"{length(run.duration)} without a filler", run))
    stretches = [
        Interval(start, min(end, start + LONGEST_EXAMPLE_SECONDS, fluency.detection.duration))
        for _, _, (start, end) in shown
    ]
    sounds = excerpts(fluency.detection.path or "", stretches)
    rows = (
        f"<tr><th>{title}</th><td>{short_time(start)}</td><td>{detail}</td>"
        f'<td><audio controls preload="metadata" src="{as_data_url(samples)}"></audio></td></tr>'
        for (title, detail, _), (start, _), samples in zip(shown, stretches, sounds, strict=True)
        if len(samples)
    )
    return f'<h3>Listen</h3><table class="examples">{"".join(rows)}</table>' if shown else ""


def section(fluency: Fluency) -> str:
    """One recording's part of the page. It reads the audio for its examples."""
    detection = fluency.detection
    head = f"<h2>{escape(name_of(fluency))} <small>{short_time(detection.duration)}</small></h2>"
    head += f'<p class="damage">Only in part: {escape(detection.damage)}</p>' if detection.damage else ""
    if not fluency.voiced:
        return f"{head}<p>No speech was heard.</p>"
    step = bin_seconds(detection.duration)
    unit = f"{step} s" if step < 60 else f"{step // 60} min"
    return (
        f"{head}{tiles(fluency)}{balance(fluency)}<h3>Fillers in each {unit}</h3>{timeline(fluency)}{examples(fluency)}"
    )


def trend_section(every: Sequence[Fluency]) -> str:
    rows = (
        f'<tr><td>{number}</td><th><a href="#recording-{number}">{escape(name_of(each))}</a></th>'
        f"<td>{short_time(each.speech_seconds)}</td>"
        f"<td>{len(each.fillers)}</td><td>{each.per_minute:.1f}</td></tr>"
        for number, each in enumerate(every, start=1)
    )
    return (
        f"<section><h2>Trend "
        f"<small>from {every[0].per_minute:.1f} to {every[-1].per_minute:.1f} fillers a minute of speech</small></h2>"
        + trend([name_of(each) for each in every], [each.per_minute for each in every])
        + '<table class="recordings"><tr><td></td><th></th><td>speech</td><td>fillers</td><td>a minute</td></tr>'
        + f"{''.join(rows)}</table></section>"
    )


def page(every: Sequence[Fluency], sections: Sequence[str]) -> str:
    body = "".join(
        f'<section id="recording-{number}">{each}</section>' for number, each in enumerate(sections, start=1)
    )
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; media-src data:; style-src 'unsafe-inline'">
<title>Filler report</title><style>{STYLE.read_text("utf-8")}</style></head>
<body><h1>Filler report</h1>{trend_section(every) if len(every) > 1 else ""}{body}
<footer>Found by fillerdet's model, which misses some fillers and mistakes a few words. All speakers count together.
A pause is a silence of {PAUSE_SECONDS:g} s or more. One of {BREAK_SECONDS:g} s is not speech time,
and ends a fluent run. This page holds excerpts of the audio.</footer></body></html>
"""
