"""Cohen's kappa between the user's labels and the judge's ratings."""

from collections.abc import Sequence

import numpy as np

from evaleco_env.statistics import CONFIDENCE, Estimate

_DRAWS = 4000
_PRIOR_TRACES = 1.0  # spread over the table, so that full agreement on a small sample still has a width


def confusion(classes: Sequence[str], labels: Sequence[str], ratings: Sequence[str | None]) -> np.ndarray:
    """Counts as [label, rating]. One more class, the last, holds the traces that the judge failed to rate."""
    place: dict[str | None, int] = {name: index for index, name in enumerate([*classes, None])}
    table = np.zeros((len(place), len(place)), np.int64)
    for label, rating in zip(labels, ratings, strict=True):
        table[place[label], place[rating]] += 1
    return table


def kappa(table: np.ndarray) -> Estimate:
    """With an interval from a Bayesian bootstrap of the table. It is NaN if all counts share one class."""
    used = np.flatnonzero(table.sum(axis=0) + table.sum(axis=1))
    if len(used) < 2:
        return Estimate(np.nan, np.nan, np.nan)
    counts = table[np.ix_(used, used)]
    drawn = np.random.default_rng(0).dirichlet(counts.ravel() + _PRIOR_TRACES / counts.size, _DRAWS)
    tails = (1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2
    low, high = np.quantile(_kappa(drawn.reshape(-1, *counts.shape)), tails)
    value = float(_kappa(counts))
    return Estimate(value, min(float(low), value), max(float(high), value))


def _kappa(tables: np.ndarray) -> np.ndarray:
    """Of [..., label, rating]. It divides once, so that counts give a kappa that ties with a bar exactly."""
    count, agreed = tables.sum(axis=(-2, -1)), np.trace(tables, axis1=-2, axis2=-1)
    by_chance = (tables.sum(axis=-1) * tables.sum(axis=-2)).sum(axis=-1)
    return (count * agreed - by_chance) / (count * count - by_chance)
