"""Means with intervals, paired effects and fitted lines."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

CONFIDENCE = 0.95
ROUNDING_ERROR = 1e-6  # actions pass through float32, so a smaller difference between two results is none
FIRST_VALIDATION_SEED = 500_000
FIRST_HELD_OUT_SEED = 1_000_000
"""Results are reported on seeds from here up. Training and searching never see them."""


class Estimate(NamedTuple):
    """A mean with its 95% interval. The ends are NaN if there were too few values for one."""

    mean: float
    low: float
    high: float

    @property
    def excludes_zero(self) -> bool:
        return self.low > 0 or self.high < 0

    def __format__(self, spec: str) -> str:
        spec = spec or ".3f"
        if np.isnan(self.low):
            return f"{self.mean:{spec}} (too few seeds for an interval)"
        return f"{self.mean:{spec}} [{self.low:{spec}}, {self.high:{spec}}]"


def estimate(values: ArrayLike) -> Estimate:
    """Student's interval for the mean of one value per seed. For a paired one, pass the differences."""
    from scipy.special import stdtrit

    sample = np.asarray(values, np.float64)
    mean = float(sample.mean())
    if len(sample) < 2:
        return Estimate(mean, np.nan, np.nan)
    half_width = float(
        stdtrit(len(sample) - 1, (1 + CONFIDENCE) / 2) * sample.std(ddof=1) / len(sample) ** 0.5
    )
    return Estimate(mean, mean - half_width, mean + half_width)


def validation_seeds(count: int) -> range:
    """Held out from training too, but for watching and tuning it, so that the reported seeds stay unused."""
    return range(FIRST_VALIDATION_SEED, FIRST_VALIDATION_SEED + count)


def held_out_seeds(count: int) -> range:
    return range(FIRST_HELD_OUT_SEED, FIRST_HELD_OUT_SEED + count)


def estimate_known(values: ArrayLike) -> Estimate:
    """`estimate` over the seeds that have a value. It is all NaN if none has."""
    sample = np.asarray(values, np.float64)
    sample = sample[np.isfinite(sample)]
    return estimate(sample) if len(sample) else Estimate(np.nan, np.nan, np.nan)


def known_mean(values: np.ndarray, axis: int | tuple[int, ...] | None = None) -> np.ndarray:
    """The mean of the entries that are not NaN, and NaN without a warning where there are none."""
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.nansum(values, axis) / np.isfinite(values).sum(axis)


class Effect(NamedTuple):
    """A treatment against its control on shared seeds. What cannot be computed is NaN."""

    control: float
    treated: float
    difference: Estimate
    d: float  # Cohen's: the difference over the pooled standard deviation between seeds
    d_paired: float  # the difference over the standard deviation of the seeds' differences
    p: float  # of the two-sided paired t-test
    identical: bool  # on every seed


def paired_effect(treated: ArrayLike, control: ArrayLike) -> Effect:
    """Both have one value per seed, in the same order. A seed that lacks either is left out."""
    from scipy.special import stdtr

    pairs = np.array([control, treated], np.float64)
    pairs = pairs[:, np.isfinite(pairs).all(axis=0)]
    differences = pairs[1] - pairs[0]
    differences[np.abs(differences) < ROUNDING_ERROR] = 0.0
    count, difference = len(differences), estimate_known(differences)
    identical = count > 0 and not differences.any()
    d = d_paired = p = np.nan
    if count > 1 and identical:
        d, d_paired, p = 0.0, 0.0, 1.0
    elif count > 1:
        pooled, spread = np.sqrt(pairs.var(axis=1, ddof=1).mean()), differences.std(ddof=1)
        d = difference.mean / pooled if pooled > ROUNDING_ERROR else np.nan
        d_paired = difference.mean / spread if spread > ROUNDING_ERROR else np.nan
        p = 0.0 if np.isnan(d_paired) else 2 * stdtr(count - 1, -abs(d_paired) * count**0.5)
    before, after = known_mean(pairs, axis=1)
    return Effect(float(before), float(after), difference, float(d), float(d_paired), float(p), identical)


def holm(p_values: ArrayLike) -> np.ndarray:
    """Holm's adjustment of a family of p-values, in the same shape. NaN counts as no test."""
    given = np.asarray(p_values, np.float64)
    order = np.argsort(given, axis=None)[: np.isfinite(given).sum()]
    adjusted = np.full(given.size, np.nan)
    adjusted[order] = np.maximum.accumulate(given.ravel()[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1.0).reshape(given.shape)


class Fit(NamedTuple):
    """A least-squares line through points. All but `rmse` are NaN unless three points vary on both axes."""

    slope: float
    intercept: float
    r: float  # Pearson's
    p: float
    rmse: float  # from the diagonal y = x, not from the line


def fit(x: ArrayLike, y: ArrayLike) -> Fit:
    from scipy.stats import linregress

    points = np.array([np.ravel(x), np.ravel(y)], np.float64)
    points = points[:, np.isfinite(points).all(axis=0)]
    rmse = float(np.sqrt(known_mean(np.square(points[1] - points[0]))))
    if points.shape[1] < 3 or np.ptp(points, axis=1).min() < ROUNDING_ERROR:
        return Fit(np.nan, np.nan, np.nan, np.nan, rmse)
    line = linregress(*points)
    return Fit(float(line.slope), float(line.intercept), float(line.rvalue), float(line.pvalue), rmse)


class Trajectory(NamedTuple):
    """A quantity across seeds: each is [round]."""

    mean: np.ndarray
    p10: np.ndarray
    median: np.ndarray
    p90: np.ndarray


def trajectory(values: np.ndarray) -> Trajectory:
    """`values` is [seed, round]."""
    return Trajectory(values.mean(axis=0), *np.percentile(values, (10, 50, 90), axis=0))
