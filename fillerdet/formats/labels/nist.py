"""NIST's formats: RTTM and CTM."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from fillerdet.core.errors import FillerdetError
from fillerdet.core.labels import FILLER_GROUP, FILLERS, MARKER, NONVERBAL, SPEECH
from fillerdet.formats.escaping import one_line
from fillerdet.formats.labels.lines import numbered_lines
from fillerdet.formats.labels.marks import LabelSet, Mark
from fillerdet.formats.times import TimeReader, confidence_in
from fillerdet.language.vocabulary import Vocabulary
from fillerdet.results.detection import Detection

RTTM_SOUNDS = {"SPEAKER", "LEXEME", "NON-LEX", "NON-SPEECH", "FILLER"}
RTTM_FIELDS = 10
RTTM_OTHER = {"SEGMENT", "NOSCORE", "NO_RT_METADATA", "EDIT", "IP", "SU", "CB", "A/P", "SPKR-INFO"}
# What a row means by its type and subtype, whatever its spelling.
RTTM_MEANINGS = {
    ("NON-LEX", ""): NONVERBAL,
    ("NON-SPEECH", ""): SPEECH,
    ("FILLER", "discourse_marker"): MARKER,
    ("FILLER", "explicit_editing_term"): MARKER,
    ("FILLER", ""): FILLER_GROUP,
    ("LEXEME", "fp"): FILLER_GROUP,
}
ALTERNATIVE = "<ALT>"
ALTERNATION = "<ALT_BEGIN>", ALTERNATIVE, "<ALT_END>"


def spaced_rows(path: Path, is_row: Callable[[list[str]], bool], expected: str) -> list[tuple[str, list[str]]]:
    """Return the place and the fields of each row of a NIST file, without comments or a title."""
    rows: list[tuple[str, list[str]]] = []
    lines = [(where, line) for where, line in numbered_lines(path) if not line.startswith((";;", "#"))]
    for where, line in lines:
        fields = max(line.split(), line.split(";"), line.split(","), key=lambda cells: (is_row(cells), len(cells)))
        if is_row(fields):
            rows.append((where, [field.strip() for field in fields]))
        elif rows or where == lines[-1][0] or re.search(r"\d[.,]\d", line):
            raise FillerdetError(f"{where}: expected {expected}, not {line[:60]!r}")
    return rows


def timed_label_sets(rows: Sequence[tuple[str, str, str, Mark]]) -> list[LabelSet]:
    """Build a label set for each recording, from rows of (recording, start, duration, mark without times)."""
    time = TimeReader(cell for row in rows for cell in row[1:3])
    marks = defaultdict(list)
    for audio, start, duration, mark in rows:
        first = time(start, mark.where)
        marks[audio].append(replace(mark, start=first, end=round(first + time(duration, mark.where), 6)))
    return [LabelSet(audio, listed, {mark.tier for mark in listed}) for audio, listed in marks.items()] or [LabelSet()]


def is_ctm_row(fields: list[str]) -> bool:
    if len(fields) < 5:
        return False
    return fields[4].strip().upper() in ALTERNATION or all(re.fullmatch(r" ?[-\d.,:]+", cell) for cell in fields[2:4])


def read_ctm(path: Path) -> list[LabelSet]:
    """Read a CTM file. Of alternative readings, the first is used. Several channels are taken as speakers."""
    rows, skipping = [], False
    for where, fields in spaced_rows(path, is_ctm_row, "file, channel, start, duration and word"):
        if fields[4].upper() in ALTERNATION:
            skipping = fields[4].upper() == ALTERNATIVE
        elif not skipping:
            rows.append((where, fields))
    channels = Counter(audio for audio, _ in {(fields[0], fields[1]) for _, fields in rows})
    return timed_label_sets(
        [
            (audio, start, duration, Mark(0, 0, word, where, speaker=channel if channels[audio] > 1 else None))
            for where, (audio, channel, start, duration, word, *_) in rows
        ]
    )


def rttm_mark(where: str, fields: list[str]) -> Mark:
    kind = fields[0].upper()
    written, subtype, name, confidence = ("" if cell.upper() == "<NA>" else cell for cell in [*fields, ""][5:9])
    if kind == "SPEAKER":  # Its name is a speaker's, or in our own files a label.
        return Mark(0, 0, written or subtype or name, where, confidence=confidence_in(confidence))
    meaning = RTTM_MEANINGS.get((kind, subtype.lower())) or RTTM_MEANINGS.get((kind, ""))
    is_spelt = meaning is None or (meaning == FILLER_GROUP and Vocabulary().meaning(written) in FILLERS)
    # Words and sounds are judged apart, as on two tiers.
    text, tier = written if is_spelt else meaning, "sounds" if meaning else "words"
    return Mark(0, 0, text or subtype, where, tier, speaker=name or None)


def with_names_joined(fields: list[str]) -> list[str]:
    """Rejoin the names of a recording and a speaker that have spaces, which RTTM forbids and some tools write.

    The channel, the start and the duration are the last of the first run of numbers, as a name may end in one.
    """
    is_number = [bool(re.fullmatch(r"[-+]?[\d.,:]+(e-?\d+)?", field)) for field in fields]
    if fields[0].upper() != "SPEAKER" and len(fields) <= RTTM_FIELDS:
        return fields  # A word may be a number.
    starts = (at for at in range(3, len(fields) - 4) if is_number[at] and is_number[at + 1] and not is_number[at + 2])
    if (start := next(starts, None)) is None:
        return fields  # The reader of times says what is wrong.
    rest = fields[start + 4 :]
    # After the speaker come a confidence and one more field, which are usually <NA>.
    stop = next((at for at, field in enumerate(rest) if at and field.upper() == "<NA>"), len(rest))
    stop -= stop > 1 and len(rest) - stop < 2 and bool(re.fullmatch(r"[01]?[.,]\d+", rest[stop - 1]))
    name, speaker = " ".join(fields[1 : start - 1]), " ".join(rest[:stop])
    return [fields[0], name, *fields[start - 1 : start + 4], speaker, *rest[stop:]]


def read_rttm(path: Path) -> list[LabelSet]:
    def is_row(fields: list[str]) -> bool:
        return len(fields) >= 8 and fields[0].upper() in RTTM_SOUNDS | RTTM_OTHER

    rows = spaced_rows(path, is_row, "a type such as SPEAKER and at least seven more fields")
    sounds = [(where, with_names_joined(fields)) for where, fields in rows if fields[0].upper() in RTTM_SOUNDS]
    return timed_label_sets([(fields[1], fields[3], fields[4], rttm_mark(where, fields)) for where, fields in sounds])


def rttm_field(text: str) -> str:
    return "_".join(one_line(text).split()) or "<NA>"


def write_rttm(detections: Sequence[Detection]) -> str:
    """Write SPEAKER lines with the label as the speaker, as most RTTM readers accept no other type."""
    paths = [Path(detection.path or "audio") for detection in detections]
    names = [rttm_field(path.stem) for path in paths]
    if len(set(names)) < len(names):
        names = [rttm_field(path.as_posix()) for path in paths]
    return "".join(
        f"SPEAKER {name} 1 {event.start:.3f} {event.duration:.3f} <NA> <NA> "
        f"{rttm_field(event.label)} {event.confidence:.3f} <NA>\n"
        for name, detection in zip(names, detections, strict=True)
        for event in detection.events
    )
