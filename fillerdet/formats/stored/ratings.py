"""The ratings that a person gave in the rating page, stored in a file beside the recording."""

from dataclasses import dataclass, field
from pathlib import Path

from fillerdet.runtime.files import StrPath
from fillerdet.runtime.stored import StoredFormat

RATINGS_FORMAT = StoredFormat("ratings", 1)
RATINGS_SUFFIX = ".ratings.json"


def is_ratings(path: Path) -> bool:
    return path.name.lower().endswith(RATINGS_SUFFIX)


@dataclass
class StoredRatings:
    """A recording's ratings by (start, end) in seconds. `fingerprint` tells the recording from a later edit of it."""

    duration: float
    fingerprint: str
    ratings: dict[tuple[float, float], float] = field(default_factory=dict)

    def write(self, path: Path) -> None:
        rows = [{"start": start, "end": end, "rating": rating} for (start, end), rating in self.ratings.items()]
        RATINGS_FORMAT.save({"duration": self.duration, "outline": self.fingerprint, "ratings": rows}, path)


def ratings_path(audio: StrPath) -> Path:
    return Path(f"{audio}{RATINGS_SUFFIX}")


def read_ratings(path: Path) -> StoredRatings:
    with RATINGS_FORMAT.reading(path) as stored:
        ratings = {(float(row["start"]), float(row["end"])): float(row["rating"]) for row in stored["ratings"]}
        return StoredRatings(float(stored["duration"]), str(stored["outline"]), ratings)
