"""Fitting a committee with scikit-learn, and choosing what a person should rate next."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.linear_model import Lasso, LinearRegression, Ridge
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.svm import SVR

from fillerdet.prosody.committee import LINEAR, POLYNOMIAL, RBF, Committee, Member

FOLDS, FEWEST_RATINGS, MANY_RATINGS = 5, 6, 500
# The penalty for each row. It is strong, so that several noisy measures of one thing are all kept, and averaged.
RIDGE = 0.15
LEAST_GAIN, RATINGS_PER_FEATURE, MOST_FEATURES = 0.002, 4, 15
# The time of an SVR grows with the square of its rows.
MOST_ROWS = 6000
PRIOR_RATINGS = 50

Folds = Sequence[tuple[np.ndarray, np.ndarray]]


def regressors(rows: int, columns: int) -> dict[str, Any]:
    """Return the committee's untrained members by name, set up for standardised features and ratings."""
    return {
        "RBF SVR": SVR(kernel=RBF, gamma=0.3 / columns, epsilon=0.25),
        "polynomial SVR": SVR(kernel=POLYNOMIAL, degree=2, coef0=1, gamma=0.5 / columns, C=0.3, epsilon=0.25),
        "linear SVR": SVR(kernel=LINEAR, C=0.1, epsilon=0.25),
        "linear regression": LinearRegression(),
        "lasso": Lasso(0.01, max_iter=10_000),
        "ridge": Ridge(RIDGE * rows),
    }


def forward_selection(rows: np.ndarray, ratings: np.ndarray, folds: Folds, first: Sequence[int]) -> list[int]:
    """Select columns greedily: add the one that most lowers a ridge regression's held-out error, until none does."""
    grams = [(rows[train].T @ rows[train], rows[train].T @ ratings[train], rows[held], held) for train, held in folds]

    def error(columns: list[int]) -> float:
        total = 0.0
        for gram, moments, held_rows, held in grams:
            penalty = RIDGE * len(rows) * np.eye(len(columns))
            weights = np.linalg.solve(gram[columns][:, columns] + penalty, moments[columns])
            total += ((held_rows[:, columns] @ weights - ratings[held]) ** 2).sum()
        return total

    chosen, lowest = list(first), error(list(first)) if first else np.inf
    while len(chosen) < min(MOST_FEATURES, rows.shape[1], max(1, len(rows) // RATINGS_PER_FEATURE)):
        best, column = min(
            (error([*chosen, column]), column) for column in range(rows.shape[1]) if column not in chosen
        )
        if best >= (1 - LEAST_GAIN) * lowest:
            break
        chosen, lowest = [*chosen, column], best
    return chosen


def fit_committee(
    rows: np.ndarray,
    ratings: np.ndarray,
    speakers: Sequence[object],
    scale: tuple[float, float],
    candidates: Sequence[int] | None = None,
    required: Sequence[int] = (),
) -> Committee:
    """Select features among `candidates`, and fit the members. Cross-validation holds out whole `speakers`."""
    kept = np.sort(np.random.default_rng(0).permutation(len(rows))[:MOST_ROWS])
    rows = rows[kept]
    ratings = ratings[kept]
    groups = np.unique([*map(str, speakers)], return_inverse=True)[1][kept]
    groups = groups if len(set(groups)) > 2 else np.arange(len(rows))
    folds = list(GroupKFold(min(FOLDS, len(set(groups)))).split(rows, groups=groups))
    allowed = list(dict.fromkeys([*required, *(range(rows.shape[1]) if candidates is None else candidates)]))
    mean, deviation = rows.mean(axis=0), rows.std(axis=0) + 1e-6
    middle, unit = float(ratings.mean()), float(ratings.std()) or 1
    standard, wanted = (rows - mean) / deviation, (ratings - middle) / unit
    # With many ratings, each fold chooses too. One choice fits the speakers that it was made on too closely.
    choosers = [folds, *([fold] for fold in folds if len(rows) >= MANY_RATINGS)]
    choices = (forward_selection(standard[:, allowed], wanted, own, range(len(required))) for own in choosers)
    columns = [allowed[at] for at in dict.fromkeys(at for choice in choices for at in choice)]

    members = []
    for name, regressor in regressors(len(rows), len(columns)).items():
        held_out = cross_val_predict(regressor, standard[:, columns], wanted, cv=folds)
        error = unit * float(np.mean((held_out - wanted) ** 2) ** 0.5)
        regressor.fit(standard[:, columns], wanted)
        kernel = getattr(regressor, "kernel", LINEAR)
        intercept = middle + unit * np.ravel(regressor.intercept_)[0]
        if kernel == LINEAR:
            gamma, support, coefficients = 0, regressor.coef_.reshape(1, -1), np.ones(1)
        else:
            gamma = regressor.gamma
            support = regressor.support_vectors_
            coefficients = regressor.dual_coef_[0]
        arrays = support.astype(np.float32), (unit * coefficients).astype(np.float32)
        members.append(Member(name, kernel, gamma, float(intercept), error, *arrays))
    used = rows[:, columns]
    # Features are clipped, so that linear members do not extrapolate far beyond the rated data.
    limits = np.stack([used.min(axis=0) - deviation[columns], used.max(axis=0) + deviation[columns]])
    plain = np.median(used[ratings <= np.median(ratings)], axis=0)
    return Committee(columns, mean[columns], deviation[columns], limits, plain, scale, members)


def worth_rating(rows: np.ndarray, rated: Sequence[int]) -> np.ndarray:
    """Return how much rating each row would lower a ridge regression's variance over all rows.

    The committee's spread picks odd chunks, and did no better than chance.
    """
    standard = ((rows - rows.mean(axis=0)) / (rows.std(axis=0) + 1e-6)).clip(-3, 3)
    known = standard[list(rated)]
    gains = standard @ np.linalg.inv(known.T @ known + PRIOR_RATINGS * np.eye(rows.shape[1]))
    worth = (gains @ (standard.T @ standard / len(rows)) * gains).sum(axis=1) / (1 + (gains * standard).sum(axis=1))
    worth[list(rated)] = -1
    return worth
