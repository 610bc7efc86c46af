"""A committee of regressors, stored as plain arrays. Their mean is the rating, and their spread its doubt."""

import io
import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile

import numpy as np

from fillerdet.core.errors import FillerdetError
from fillerdet.prosody.features import FEATURE_GROUPS, FEATURES
from fillerdet.runtime.files import ASSETS, StrPath, write_whole
from fillerdet.runtime.stored import SETTINGS_FILE, StoredFormat

COMMITTEE_FORMAT, ARRAYS_FILE = StoredFormat("committee", 1), "committee.npz"
BUNDLED_COMMITTEE = ASSETS / "hesitation"
RBF, POLYNOMIAL, LINEAR = "rbf", "poly", "linear"
ROWS_AT_ONCE = 500
# A cause adds at least this share of the scale to a rating.
LEAST_CAUSE, MOST_CAUSES = 0.04, 2


class Member(NamedTuple):
    """One regressor: a weighted sum of kernel values with the rows of `support`. A linear model has one row."""

    name: str
    kernel: str
    gamma: float
    intercept: float
    error: float
    support: np.ndarray
    coefficients: np.ndarray

    def predict(self, rows: np.ndarray) -> np.ndarray:
        products = rows @ self.support.T
        if self.kernel == RBF:
            products = np.exp(self.gamma * (2 * products - (rows**2).sum(1)[:, None] - (self.support**2).sum(1)))
        elif self.kernel == POLYNOMIAL:
            products = (self.gamma * products + 1) ** 2
        return products @ self.coefficients + self.intercept


@dataclass(frozen=True)
class Committee:
    """An ensemble of regressors over rows of FEATURES.

    columns: the features that it uses.
    mean, deviation, limits: their standardisation, and the range that they are clipped to.
    plain: their median among the low ratings, as the baseline for `causes`.
    scale: the lowest and the highest rating.
    """

    columns: Sequence[int]
    mean: np.ndarray
    deviation: np.ndarray
    limits: np.ndarray
    plain: np.ndarray
    scale: tuple[float, float]
    members: Sequence[Member]

    def standardised(self, rows: np.ndarray) -> np.ndarray:
        return ((rows[:, self.columns].clip(*self.limits) - self.mean) / self.deviation).astype(np.float32)

    def opinions(self, rows: np.ndarray) -> np.ndarray:
        """Return each member's predictions, as (members, rows)."""
        parts = np.array_split(self.standardised(rows), 1 + len(rows) // ROWS_AT_ONCE)
        return np.hstack([[member.predict(part) for member in self.members] for part in parts])

    def rate(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return each row's rating, and its doubt: the weighted mean and standard deviation of the members."""
        opinions = self.opinions(rows)
        weights = [1 / max(member.error, 1e-6) for member in self.members]
        mean = np.average(opinions, axis=0, weights=weights)
        return mean.clip(*self.scale), np.average((opinions - mean) ** 2, axis=0, weights=weights) ** 0.5

    def causes(self, rows: np.ndarray) -> list[tuple[str, ...]]:
        """Name the feature groups that raise each rating most. The speaker's usual values are never a cause."""
        ratings, gains = self.rate(rows)[0], {}
        for group, names in FEATURE_GROUPS.items():
            own = [at for at, column in enumerate(self.columns) if FEATURES[column].removeprefix("relative_") in names]
            without = rows.copy()
            without[:, [self.columns[at] for at in own]] = self.plain[own]
            gains[group] = ratings - self.rate(without)[0] if own else np.zeros(len(rows))
        groups = list(gains)
        table = np.array([*gains.values()]).T
        least = LEAST_CAUSE * np.ptp(self.scale)
        return [tuple(groups[at] for at in np.argsort(-row)[:MOST_CAUSES] if row[at] > least) for row in table]

    def save(self, folder: Path) -> None:
        arrays, content = {name: getattr(self, name) for name in COLUMN_ARRAYS}, io.BytesIO()
        for number, member in enumerate(self.members):
            arrays |= {f"{name}{number}": getattr(member, name) for name in MEMBER_ARRAYS}
        np.savez_compressed(content, **arrays)
        members = [dict(zip(member._fields, member[: -len(MEMBER_ARRAYS)], strict=False)) for member in self.members]
        settings = {"features": [FEATURES[at] for at in self.columns], "scale": self.scale, "members": members}
        write_whole(folder / ARRAYS_FILE, content.getvalue())
        write_whole(folder / SETTINGS_FILE, (json.dumps(COMMITTEE_FORMAT.header | settings, indent=2) + "\n").encode())


COLUMN_ARRAYS, MEMBER_ARRAYS = ("mean", "deviation", "limits", "plain"), ("support", "coefficients")


def read_committee(folder: Path) -> Committee:
    if not (folder / ARRAYS_FILE).is_file():
        raise FillerdetError(f"{folder}: holds no {ARRAYS_FILE}; `train --task hesitation` writes one")
    with COMMITTEE_FORMAT.reading(folder / SETTINGS_FILE) as stored:
        try:
            with np.load(folder / ARRAYS_FILE) as file:
                arrays = dict(file)
        except (BadZipFile, EOFError) as error:
            raise FillerdetError(f"{folder / ARRAYS_FILE}: damaged") from error
        members = [
            Member(**fields, **{name: arrays[f"{name}{number}"] for name in MEMBER_ARRAYS})
            for number, fields in enumerate(stored["members"])
        ]
        return Committee(
            columns=[FEATURES.index(name) for name in stored["features"]],
            scale=(float(stored["scale"][0]), float(stored["scale"][1])),
            members=members,
            **{name: arrays[name] for name in COLUMN_ARRAYS},
        )


@cache
def bundled_committee() -> Committee:
    return read_committee(BUNDLED_COMMITTEE)


def load_committee(model: StrPath | None) -> Committee:
    return read_committee(Path(model)) if model else bundled_committee()
