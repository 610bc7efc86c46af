"""Building the report as one self-contained HTML file with no scripts."""

import re
from collections.abc import Sequence
from html import escape
from pathlib import Path
from statistics import median
from typing import NamedTuple

from fillerdet.conversation.conversation import Conversation
from fillerdet.core.intervals import Interval
from fillerdet.core.labels import FILLERS
from fillerdet.fluency.figures import BREAK_SECONDS, PAUSE_SECONDS, Fluency, fluencies
from fillerdet.fluency.stats import record_of
from fillerdet.formats.escaping import counted, one_line
from fillerdet.prosody.committee import Committee, bundled_committee
from fillerdet.report.charts import bin_seconds, hesitation_timeline, short_time, timeline, trend
from fillerdet.report.examples import as_data_url

STYLE = Path(__file__).with_name("style.css")
CONTEXT_SECONDS, LONGEST_EXAMPLE_SECONDS = 1.0, 30
SHORTEST_PHRASE_SECONDS = 1.5


def length(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds < 60 else short_time(seconds)


def tiles(fluency: Fluency) -> str:
    run, pauses = fluency.longest_fluent_run, [end - start for start, end in fluency.pauses]
    pause_detail = f"typically {length(median(pauses))}, at most {length(max(pauses))}" if pauses else ""
    figures: tuple[tuple[object, str, str], ...] = (
        (
            f"{fluency.per_minute:.1f}",
            "fillers a minute of speech",
            f"in {short_time(fluency.speech_seconds)} of speech",
        ),
        (len(fluency.fillers), "fillers", f"{length(sum(event.duration for event in fluency.fillers))} in all"),
        (len(pauses), "pauses", pause_detail),
        (length(run.duration) if run else "none", "longest fluent run", f"from {short_time(run.start)}" if run else ""),
    )
    if rate := record_of(fluency, ())["fillers_per_100_words"]:
        figures += ((f"{rate:.1f}", "fillers in 100 words", ""),)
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


def examples(fluency: Fluency, conversation: Conversation, committee: Committee) -> str:
    shown: list[tuple[str, str, Interval]] = [
        (
            "Worst stretch" if not rank else "Next worst",
            f"{cluster.fillers} fillers in {length(cluster.end - cluster.start)}",
            Interval(cluster.start, cluster.end).widened(CONTEXT_SECONDS),
        )
        for rank, cluster in enumerate(fluency.worst_stretches)
    ]
    for label in FILLERS:
        if event := max(
            (filler for filler in fluency.fillers if filler.label == label),
            key=lambda filler: filler.confidence,
            default=None,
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
    phrases = [chunk for chunk in fluency.chunks if chunk.duration >= SHORTEST_PHRASE_SECONDS]
    # On a user's scale, high may mean fluent.
    titles = (
        ("Most hesitant", "Least hesitant") if committee is bundled_committee() else ("Rated highest", "Rated lowest")
    )
    for title, extreme in zip(titles, (max, min), strict=True) if phrases[1:] else ():
        chunk = extreme(phrases, key=lambda chunk: chunk.hesitation or 0)
        detail = " · ".join(filter(None, [f"rated {chunk.hesitation:.1f}", ", ".join(chunk.causes)]))
        shown.append((title, detail, Interval(chunk.start, chunk.end).widened(0.2)))
    stretches = [
        Interval(start, min(end, start + LONGEST_EXAMPLE_SECONDS, fluency.detection.duration))
        for _, _, (start, end) in shown
    ]
    sounds = [conversation.mix(start, end) for start, end in stretches]
    rows = (
        f"<li><b>{title}</b><span>{short_time(start)} · {detail}</span>"
        f'<audio controls preload="metadata" src="{as_data_url(samples)}"></audio></li>'
        for (title, detail, _), (start, _), samples in zip(shown, stretches, sounds, strict=True)
        if len(samples)
    )
    return f'<h3>Listen</h3><ul class="examples">{"".join(rows)}</ul>' if shown else ""


def speaker_part(fluency: Fluency, conversation: Conversation, has_others: bool, committee: Committee) -> str:
    name = fluency.speaker or ("Outside the speakers' turns" if has_others else "")
    head = f'<h3 class="speaker">{escape(one_line(name))}</h3>' if name else ""
    if not fluency.voiced:
        return f"{head}<p>No speech was heard.</p>"
    step = bin_seconds(fluency.detection.duration)
    unit = f"{step} s" if step < 60 else f"{step // 60} min"
    over_time = f"<h3>Fillers in each {unit}</h3>{timeline(fluency)}"
    if fluency.chunks:
        low, high = committee.scale
        scale = (
            "from -3 (sure) to 3" if committee is bundled_committee() else f"by your model, from {low:g} to {high:g}"
        )
        over_time += f"<h3>Hesitation, {scale}: {fluency.hesitation:.1f} on average</h3>"
        over_time += hesitation_timeline(fluency, low, high)
    return head + tiles(fluency) + balance(fluency) + over_time + examples(fluency, conversation, committee)


class Section(NamedTuple):
    """One recording's or conversation's part of the page, and its totals for the trend."""

    name: str
    html: str
    fillers: int
    speech_seconds: float

    @property
    def per_minute(self) -> float | None:
        return 60 * self.fillers / self.speech_seconds if self.speech_seconds else None


def section_of(name: str, conversation: Conversation, committee: Committee) -> Section:
    speakers = fluencies(conversation, committee, with_causes=True)
    html = f"<h2>{escape(one_line(name))} <small>{short_time(conversation.duration)}</small></h2>"
    for track in conversation.tracks:
        if track.media.damage:
            html += f'<p class="damage">Only in part: {escape(track.media.damage)}</p>'
        if track.review:
            html += f"<p>This follows your review, with its {counted(len(track.review.decisions), 'decision')}.</p>"
    html += "".join(speaker_part(fluency, conversation, len(speakers) > 1, committee) for fluency in speakers)
    return Section(
        one_line(name),
        html,
        sum(len(fluency.fillers) for fluency in speakers),
        sum(fluency.speech_seconds for fluency in speakers),
    )


def breakable(name: str) -> str:
    """Escape a file's name, and let a narrow screen break it between its words."""
    return "<wbr>".join(map(escape, re.split(r"(?<=[_/])|(?=\.)", name)))


def trend_section(sections: Sequence[Section]) -> str:
    rates = [section.per_minute for section in sections]
    known = [rate for rate in rates if rate is not None]
    rows = (
        f'<tr><td>{number}</td><th><a href="#recording-{number}">{breakable(section.name)}</a></th>'
        + (
            '<td colspan="3">No speech</td>'
            if rate is None
            else f"<td>{short_time(section.speech_seconds)}</td><td>{section.fillers}</td><td>{rate:.1f}</td>"
        )
        + "</tr>"
        for number, (section, rate) in enumerate(zip(sections, rates, strict=True), start=1)
    )
    change = f"<small>from {known[0]:.1f} to {known[-1]:.1f} fillers a minute of speech</small>" if known[1:] else ""
    return (
        f"<section><h2>Trend {change}</h2>{trend([section.name for section in sections], rates)}"
        '<table class="recordings"><tr><td></td><th></th>'
        "<td>speech</td><td>fillers</td><td>a minute</td></tr>"
        f"{''.join(rows)}</table></section>"
    )


def page(sections: Sequence[Section], problems: Sequence[str]) -> str:
    missing = "".join(f'<p class="damage">Left out: {escape(one_line(problem))}</p>' for problem in problems)
    body = "".join(
        f'<section id="recording-{number}">{section.html}</section>' for number, section in enumerate(sections, start=1)
    )
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; media-src data:; style-src 'unsafe-inline'">
<title>Filler report</title><style>{STYLE.read_text("utf-8")}</style></head>
<body><h1>Filler report</h1>{missing}{trend_section(sections) if len(sections) > 1 else ""}{body}
<footer>Found by fillerdet's model, which misses some fillers and mistakes a few words.
Speakers who are not named count together.
A pause is a silence of {PAUSE_SECONDS:g} s or more. One of {BREAK_SECONDS:g} s is not speech time,
and ends a fluent run. This page holds excerpts of the audio.</footer></body></html>
"""
