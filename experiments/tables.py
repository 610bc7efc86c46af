"""Reading and writing the source corpus's tables, including those that `fillerdet train` does not use."""

import csv
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from fillerdet.core.labels import Span
from fillerdet.core.words import Word


def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def read_spans(path: Path) -> dict[str, list[Span]]:
    """Return the spans of each file. The table's last column is the label, word or text."""
    spans = defaultdict(list)
    for row in read_rows(path):
        file, start, end, text = row.values()
        spans[file].append(Span(float(start), float(end), text))
    return spans


def read_words(corpus: Path) -> dict[str, list[Word]]:
    """Return the words of each recording, by its file's stem. Read speech has none."""
    by_file = read_spans(corpus / "words.csv")
    return defaultdict(list, {Path(file).stem: [Word(*span) for span in spans] for file, spans in by_file.items()})


def write_rows(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])


def write_events(path: Path, events: Mapping[str, Sequence[Span]]) -> None:
    rows = [(file, f"{start:.2f}", f"{end:.2f}", label) for file in events for start, end, label in events[file]]
    write_rows(path, ("file", "start", "end", "label"), rows)
