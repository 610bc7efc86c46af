"""Reading rated intervals from users' tables and tiers, and from the rating page's files."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import mean

from fillerdet.core.errors import FillerdetError
from fillerdet.core.intervals import Interval, bounds
from fillerdet.formats.labels.files import READERS
from fillerdet.formats.labels.marks import Mark, ReadingLog
from fillerdet.formats.labels.rating_writers import RATING_TIER
from fillerdet.formats.stored.ratings import RATINGS_SUFFIX, is_ratings, read_ratings
from fillerdet.formats.table import OTHER, read_table
from fillerdet.runtime.files import StrPath

NUMBER = re.compile(r"[-+]?(?:\d{1,15}(?:[.,]\d{0,20})?|[.,]\d{1,20})")
NOT_RATED = {"", "na", "n/a", "nan", "null", "none", "-", "?", "."}
NAMES_RATINGS = re.compile(r"rat(er|ing)|hesitat|fluen|score|annotat|judge|^r\d", re.IGNORECASE)
NAMES_THE_RATER = re.compile(r"(rater|annotator|judge|listener)[ _-]?(id|name|no)?", re.IGNORECASE)


@dataclass(frozen=True)
class Stretch(Interval):
    """An interval of a ratings file. `cells` has its texts by column or tier, and `where` names its file and row."""

    where: str = ""
    cells: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    speaker: str | None = None
    split: str = ""
    is_on_tier: bool = False


def read_stretches(path: Path, tiers: Collection[str] = ()) -> dict[str, list[Stretch]]:
    """Read the intervals of each recording, by the name that the file uses. Rows with the same times are merged."""
    found: dict[str, dict[tuple[float, float], Stretch]] = defaultdict(dict)

    def add(audio: str, mark: Mark, cells: Mapping[str, str], split: str = "") -> None:
        if not 0 <= mark.start < mark.end:
            raise FillerdetError(f"{mark.where}: a stretch must end after it starts, and start at 0 or later")
        new = Stretch(
            mark.start,
            mark.end,
            mark.where,
            speaker=mark.speaker,
            split=split,
            is_on_tier=path.suffix.lower() in (".textgrid", ".eaf"),
        )
        for name, text in cells.items():
            found[audio].setdefault(bounds(mark), new).cells[name].append(text)

    if is_ratings(path):
        stored = read_ratings(path)
        for (start, end), rating in stored.ratings.items():
            add(path.name[: -len(RATINGS_SUFFIX)], Mark(start, end, "", str(path)), {"rating": str(rating)})
    elif path.suffix.lower() in READERS and (label_sets := READERS[path.suffix.lower()](path)):
        for label_set in label_sets:
            for mark in (mark for mark in label_set.marks if mark.duration and is_named(mark.tier, tiers)):
                add(label_set.audio, mark, {mark.tier or "label": mark.text})
    elif (table := read_table(path, prose=True, others=True)) and "start" in table.units:
        log = ReadingLog()
        for (_, cells), timed in table.marks(log):
            named = {name.removeprefix(OTHER): text for name, text in cells.items() if name.startswith(OTHER)}
            if timed:
                add(cells.get("file", ""), timed, {"label": cells.get("label", ""), **named}, cells.get("split", ""))
        log.raise_problems()
    return {audio: list(stretches.values()) for audio, stretches in found.items()}


def without_our_scores(stretches: Sequence[Stretch]) -> list[Stretch]:
    """Return the stretches without what `hesitation` wrote: its columns in a table, or its scores on a tier.

    A tier is ours if it has our name, and most of its scores have two decimals. A person typed any that do not.
    """
    columns = list(dict.fromkeys(column for stretch in stretches for column in stretch.cells))
    ours = set()
    if {"hesitation", "doubt", "causes"} <= {*columns}:
        features = [name for name in columns if f"usual_{name}" in columns or name.startswith(("usual_", "relative_"))]
        ours = {"hesitation", "doubt", *features}
    tiers = set()
    for tier in filter(RATING_TIER.fullmatch, columns):
        texts = [text for stretch in stretches for text in stretch.cells.get(tier, ())]
        tiers |= (
            {tier} if any(stretch.is_on_tier for stretch in stretches) and mean(map(is_score, texts)) > 0.5 else set()
        )

    def peoples(stretch: Stretch) -> dict[str, list[str]]:
        return {
            column: [text for text in texts if not (column in tiers and is_score(text))]
            for column, texts in stretch.cells.items()
            if column not in ours
        }

    return [replace(stretch, cells=peoples(stretch)) for stretch in stretches]


def is_score(text: str) -> bool:
    return bool(re.fullmatch(r"-?\d+\.\d\d", text))


def is_named(column: str, names: Collection[str]) -> bool:
    """Return whether a column is selected by `names`. "arousal" also selects "Ana - arousal"; no names select all."""
    patterns = (
        rf"(?<![^\W_]){re.escape(name.strip())}(?!{'[0-9]' if name[-1:].isdigit() else '[a-z]'})" for name in names
    )
    return not names or any(re.search(pattern, column, re.IGNORECASE) for pattern in patterns)


def plain_number(text: str) -> str:
    return text.strip().replace("\N{MINUS SIGN}", "-").replace("\N{EN DASH}", "-").lower()


def rating_columns(stretches: Sequence[Stretch], names: Collection[str], origin: StrPath) -> list[str]:
    """Choose the rating columns: those in `names`, else those named like ratings, else the only numeric one."""
    cells: dict[str, list[str]] = defaultdict(list)
    for stretch in stretches:
        for column, texts in stretch.cells.items():
            cells[column] += [text for text in map(plain_number, texts) if text not in NOT_RATED]
    numeric = [name for name, texts in cells.items() if sum(map(bool, map(NUMBER.fullmatch, texts))) > len(texts) / 2]
    numeric = [name for name in numeric if not NAMES_THE_RATER.fullmatch(name)] or numeric
    chosen = [name for name in numeric if (is_named(name, names) if names else NAMES_RATINGS.search(name))]
    dimensions = {
        match[0].lower() for name in chosen if (match := re.search("(?i)hesitat|fluen|arousal|valence", name))
    }
    if (chosen and (names or len(dimensions) < 2)) or (len(numeric) == 1 and not names):
        return chosen or numeric
    choices = f"name one of {', '.join(numeric)} with --tier" if numeric else "none holds numbers"
    raise FillerdetError(f"{origin}: which column or tier has the ratings? {choices[0].upper()}{choices[1:]}")


def ratings_of(stretch: Stretch, columns: Sequence[str]) -> list[float]:
    """Return an interval's ratings, one for each rater who gave one."""
    texts = [
        text for column in columns for text in stretch.cells.get(column, ()) if plain_number(text) not in NOT_RATED
    ]
    if wrong := next((text for text in texts if not NUMBER.fullmatch(plain_number(text))), None):
        raise FillerdetError(f"{stretch.where}: the rating {wrong[:40]!r} is not a number")
    return [float(plain_number(text).replace(",", ".")) for text in texts]
