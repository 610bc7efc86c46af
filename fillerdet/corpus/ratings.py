"""Reading a corpus of rated intervals: a table, tiers, or the files that `review --task hesitation` writes."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from fillerdet.audio.finding import files_under, is_media
from fillerdet.core.errors import FillerdetError
from fillerdet.corpus.split import HELD_OUT_SHARE, split_named
from fillerdet.corpus.types import DEV, TRAIN
from fillerdet.formats.labels.audio_finder import AudioFinder
from fillerdet.formats.labels.files import TABLE_SUFFIXES
from fillerdet.formats.labels.ratings import (
    NAMES_RATINGS,
    NUMBER,
    Stretch,
    is_named,
    rating_columns,
    ratings_of,
    read_stretches,
    without_our_scores,
)
from fillerdet.formats.stored.ratings import RATINGS_SUFFIX
from fillerdet.runtime.files import StrPath
from fillerdet.runtime.progress import OnNote
from fillerdet.runtime.resume import digest

SUFFIXES = (*TABLE_SUFFIXES, ".textgrid", ".eaf", RATINGS_SUFFIX)

ByFile = dict[Path, dict[str, list[Stretch]]]


@dataclass(frozen=True)
class RatedStretch:
    """An interval of a recording, with one rating for each rater. `speaker` is the recording if none is named."""

    audio: str
    stretch: Stretch
    ratings: Sequence[float]
    speaker: str
    split: str

    @property
    def rating(self) -> float:
        return sum(self.ratings) / len(self.ratings)


def peoples_ratings(by_file: ByFile, names: Collection[str], origin: StrPath, on_note: OnNote) -> ByFile:
    """Drop the scores that `hesitation` wrote, unless nothing else is rated and the user has named their column."""
    kept = {file: {name: without_our_scores(own) for name, own in read.items()} for file, read in by_file.items()}
    if not (scored := [file.name for file in by_file if kept[file] != by_file[file]]):
        return by_file
    cells = (stretch.cells for read in kept.values() for own in read.values() for stretch in own)
    columns = {column for own in cells for column, texts in own.items() if any(map(NUMBER.fullmatch, texts))}
    if any(is_named(column, names) for column in columns):
        on_note(f"Not read as ratings, as they are the model's own: the scores in {', '.join(scored[:5])}")
        return kept
    if names:
        return by_file
    raise FillerdetError(
        f"{origin}: has only the scores that `fillerdet hesitation` wrote, and no person's ratings; "
        "if a person did give them, add --tier hesitation"
    )


def read_rated_corpus(path: StrPath, names: Collection[str], on_note: OnNote) -> list[RatedStretch]:
    """Read the rated intervals of a file or a folder. `names` selects the columns or tiers with the ratings."""
    root = Path(path)
    everything = list(files_under(root if root.is_dir() else root.parent))
    finder, rated = AudioFinder([file for file in everything if is_media(file)]), []
    files = [file for file in everything if file.name.lower().endswith(SUFFIXES)] if root.is_dir() else [root]
    by_file = peoples_ratings({file: read_stretches(file) for file in files}, names, path, on_note)
    files = list(by_file)

    def has_ratings(file: Path) -> bool:
        columns = {column for own in by_file[file].values() for stretch in own for column in stretch.cells}
        return any(is_named(column, names) if names else NAMES_RATINGS.search(column) for column in columns)

    files = [*filter(has_ratings, files)] or files
    columns = rating_columns([s for file in files for own in by_file[file].values() for s in own], names, path)
    on_note(f"Ratings are read from: {', '.join(columns)}")
    for file in files:
        for name, stretches in by_file[file].items():
            if not (audio := finder.find(name or file.stem, file, str(file)) or finder.find(file.stem, file, "")):
                raise FillerdetError(f"{stretches[0].where}: there is no recording {name or file.stem!r}")
            folders = audio.relative_to(root).parts[:-1] if audio.is_relative_to(root) else ()
            for stretch in stretches:
                split = next(filter(None, map(split_named, (stretch.split, file.stem, *folders))), "")
                if ratings := ratings_of(stretch, columns):
                    rated.append(RatedStretch(str(audio), stretch, ratings, stretch.speaker or str(audio), split))
    return rated


def with_rating_splits(rated: Sequence[RatedStretch], on_note: OnNote) -> list[RatedStretch]:
    """Give each item a split. If none is in `dev`, whole speakers are held out, chosen by a hash of their names."""
    rated = [replace(item, split=item.split or TRAIN) for item in rated]
    if any(item.split == DEV for item in rated):
        return rated
    training = [item for item in rated if item.split == TRAIN]
    speakers = sorted(
        {item.speaker for item in training}, key=lambda name: (digest(repr(Path(name).name).encode()), name)
    )
    if len(speakers) > 1:
        chosen = speakers[: max(1, round(HELD_OUT_SHARE * len(speakers)))]
        held = {id(item) for item in training if item.speaker in chosen}
    else:
        on_note("There is one speaker, so some of their stretches are held out; the figures hold for them alone")
        held = set(map(id, training[2::5]))
    return [replace(item, split=DEV) if id(item) in held else item for item in rated]
