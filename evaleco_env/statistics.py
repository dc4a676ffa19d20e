"""Every interval, test and correlation that evaleco reports.

A sample is [episode seed], or [training seed, episode seed] where every training seed met the same episode
seeds. Each axis is a source of error with margins of its own, and these add in squares (Zou and Donner's
MOVER, 2008). Three training seeds thus count as three, however many episodes each of them played.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

CONFIDENCE = 0.95
_TAIL = (1 - CONFIDENCE) / 2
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


def estimate(values: ArrayLike, less: ArrayLike | None = None) -> Estimate:
    """The mean, or its difference from that of `less` on the same episode seeds. NaN entries are left out."""
    sides, by_episode = _paired(values, less)
    runs = [_margins(sign * known_mean(side, 1)) for sign, side in sides if len(side) > 1]
    return _around(known_mean(by_episode), [_margins(by_episode), *runs])


def rate(passed: ArrayLike, less: ArrayLike | None = None) -> Estimate:
    """`estimate` for entries from 0 to 1, such as passes. It has width even if every entry is the same."""
    sides, by_episode = _paired(passed, less)
    runs = [_run_margins_of_rate(side)[::sign] for sign, side in sides if len(side) > 1]
    if less is None:
        return _around(known_mean(by_episode), [_exact_margins(by_episode, len(sides[0][1])), *runs], 0, 1)
    # One more win and one more loss give a width where the two never differed (Bonett and Price, 2012).
    return _around(known_mean(by_episode), [_margins(np.append(by_episode, (-1, 1))), *runs], -1, 1)


def probability_of_improvement(values: ArrayLike, reference: ArrayLike) -> Estimate:
    """That a random run beats a random run of the reference on the same episode seed. A tie counts half.

    Samples may have a leading axis of scenarios, which share their runs and their episode seeds.
    """
    ours, theirs = np.array(values, ndmin=3), np.array(reference, ndmin=3)
    lead = ours[:, :, None] - theirs[:, None]  # [scenario, run, reference run, episode]
    wins = np.where(np.abs(lead) < ROUNDING_ERROR, 0.5, lead > 0).mean(axis=0)
    runs = [_run_margins_of_rate(side) for side in (wins.mean(axis=1), wins.mean(axis=0)) if len(side) > 1]
    episodes = _exact_margins(wins.mean(axis=(0, 1)), len(lead) * max(wins.shape[:2]))
    return _around(wins.mean(), [episodes, *runs], 0, 1)


def normalised_score(values: ArrayLike, zero: ArrayLike, one: ArrayLike) -> tuple[Estimate, np.ndarray]:
    """The mean over scenarios of (values - zero) / (one - zero), a ratio of means; and each run's own.

    `values` is [scenario, run, episode], and the anchors [scenario, episode]. Scenarios share their runs and
    episode seeds, so they are averaged before any spread is taken. The anchors' own noise counts, by the
    delta method. `values` may cover only the first episodes. They are then paired with the anchors' on
    those, but the unit comes from all, since on a few it could be near 0 (Cochran's regression estimator).
    """
    sample, zero = np.asarray(values, np.float64), np.asarray(zero, np.float64)
    units, count = np.subtract(one, zero), sample.shape[-1]
    unit = units.mean(axis=1, keepdims=True)
    gains, units = (sample - zero[:, None, :count]) / unit[:, None], units / unit
    met, unmet = np.hsplit(units - 1, [count])
    centred = met - met.mean(axis=1, keepdims=True)
    spread = np.maximum(np.square(centred).sum(axis=1), np.finfo(float).tiny)
    slope = ((gains.mean(axis=1) * centred).sum(axis=1) / spread).clip(0, 1)[:, None] if count > 1 else 0.0
    adjusted = gains - (slope * met)[:, None]
    scores = adjusted.mean(axis=2)  # [scenario, run]
    rest = (scores.mean(axis=1, keepdims=True) - slope) / units.shape[1]  # what an episode's unit takes off
    margins = [_margins((adjusted.mean(axis=1) - count * rest * met).mean(axis=0))]
    if unmet.shape[1] > 1:
        margins.append(unmet.shape[1] * _margins(-(rest * unmet).mean(axis=0)))
    if scores.shape[1] > 1:
        margins.append(_margins(scores.mean(axis=0)))
    return _around(scores.mean(), margins), scores.mean(axis=0)


def interquartile_mean(values: ArrayLike) -> Estimate:
    """The mean of the middle half of all episodes.

    Episodes count by their winsorised values (Tukey and McLaughlin, 1963), and runs by the jackknife.
    """
    sample = np.atleast_2d(np.asarray(values, np.float64))
    ordered, cut, count = np.sort(sample, axis=None), sample.size // 4, len(sample)
    winsorised = sample.clip(ordered[cut], ordered[-1 - cut]).mean(axis=0)
    margins = [_margins(winsorised / (1 - 2 * cut / sample.size))]
    if count > 1:
        without = [_middle_mean(np.delete(sample, run, axis=0)) for run in range(count)]
        margins.append(_margins((1 - count) * np.array(without)))
    return _around(_middle_mean(ordered), margins)


def _middle_mean(sample: np.ndarray) -> float:
    """Importing `scipy.stats` for this would take longer than most comparisons."""
    return float(np.sort(sample, axis=None)[sample.size // 4 : sample.size - sample.size // 4].mean())


def largest(estimates: Sequence[Estimate]) -> Estimate:
    """The largest of several means. The winner may have been lucky, so lower margins grow by Bonferroni."""
    from scipy.special import ndtri

    means, lows, highs = np.transpose(estimates)
    lows = means - (means - lows) * ndtri(_TAIL / len(estimates)) / ndtri(_TAIL)
    return Estimate(*np.max([means, lows, highs], axis=1).tolist())


def _paired(values: ArrayLike, less: ArrayLike | None) -> tuple[list[tuple[int, np.ndarray]], np.ndarray]:
    """Each side with its sign, and their sum on each episode seed that all sides have a value for."""
    given = {1: values} if less is None else {1: values, -1: less}
    sides = [(sign, np.atleast_2d(np.asarray(side, np.float64))) for sign, side in given.items()]
    by_episode = np.sum([sign * known_mean(side, 0) for sign, side in sides], axis=0)
    return sides, by_episode[np.isfinite(by_episode)]


def _around(
    centre: ArrayLike, margins: list[np.ndarray], least: float = -np.inf, most: float = np.inf
) -> Estimate:
    below, above = np.linalg.norm(margins, axis=0)
    return Estimate(*np.clip(np.add(centre, [0, -below, above]), least, most).tolist())


def _margins(sample: np.ndarray) -> np.ndarray:
    """How far the true mean may lie below and above that of independent values.

    Student's interval covers 90% of the time with ten exponential values, since it is narrowest when the
    sample has missed the long tail. So each side gains Johnson's (1978) term for as much skew towards it as
    the sample leaves plausible. That at most doubles the margin, and fades as the sample grows. The two
    weights were set by simulation.
    """
    from scipy.special import stdtrit

    sample = sample[np.isfinite(sample)]
    count = len(sample)
    if count < 2:
        return np.full(2, np.nan)
    spread, t = sample.std(ddof=1), stdtrit(count - 1, 1 - _TAIL)
    if spread == 0:
        return np.zeros(2)
    skew = np.mean(((sample - sample.mean()) / sample.std()) ** 3)
    plausible = np.maximum(2 * np.array([-skew, skew]) + 1.5 * np.sqrt(6 / count), 0)
    return (t + np.minimum(plausible * (2 * t**2 + 1) / (6 * count**0.5), t)) * spread / count**0.5


def _exact_margins(by_episode: np.ndarray, runs: int) -> np.ndarray:
    """Clopper-Pearson, for as many independent passes as would vary this much (Korn and Graubard, 1998)."""
    from scipy.special import betaincinv

    if not len(by_episode):
        return np.full(2, np.nan)
    share, variance = by_episode.mean(), by_episode.var()
    count = len(by_episode) * (min(share * (1 - share) / variance, runs) if variance > 0 else 1)
    passes, fails = count * share, count * (1 - share)
    low = betaincinv(passes, fails + 1, _TAIL) if passes > 0 else 0
    high = betaincinv(passes + 1, fails, 1 - _TAIL) if fails > 0 else 1
    return np.array([share - low, high - share])


def _run_margins_of_rate(passed: np.ndarray) -> np.ndarray:
    """Between `_margins` and the worst case, in which each run is a single pass or failure.

    Runs that nearly always pass, or never, look alike however much they differ, so they tend to the worst.
    """
    rates = known_mean(passed, 1)
    worst, saturation = _exact_margins(rates, 1), np.mean(rates**10 + (1 - rates) ** 10)
    return np.clip(_margins(rates), saturation * worst, worst)


def validation_seeds(count: int) -> range:
    """Held out from training too, but for watching and tuning it, so that the reported seeds stay unused."""
    return range(FIRST_VALIDATION_SEED, FIRST_VALIDATION_SEED + count)


def held_out_seeds(count: int) -> range:
    return range(FIRST_HELD_OUT_SEED, FIRST_HELD_OUT_SEED + count)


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
    count, difference = len(differences), estimate(differences)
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


def correlation(first: ArrayLike, second: ArrayLike) -> np.ndarray:
    """Pearson's, along the last axis; NaN where either side does not vary.

    Every run computes it, and importing `scipy.stats` would take longer than the run.
    """
    a, b = (np.asarray(each, np.float64) for each in (first, second))
    a, b = a - known_mean(a, -1)[..., None], b - known_mean(b, -1)[..., None]
    spreads = np.sqrt(known_mean(a * a, -1)), np.sqrt(known_mean(b * b, -1))
    scale = np.where(np.minimum(*spreads) > ROUNDING_ERROR, np.multiply(*spreads), np.nan)
    return np.clip((a * b).sum(axis=-1) / (a.shape[-1] * scale), -1, 1)


def rank_correlation(first: ArrayLike, second: ArrayLike) -> np.ndarray:
    """Spearman's, along a short last axis such as providers. Ties share their mean rank."""
    a, b = (np.asarray(each, np.float64) for each in (first, second))
    return correlation(*(np.sign(each[..., None] - each[..., None, :]).sum(axis=-1) for each in (a, b)))


def correlation_interval(r: float, count: int, controls: int = 0) -> Estimate:
    """Fisher's, for `count` independent pairs from which `controls` variables were regressed out."""
    from scipy.special import ndtri

    freedom = count - 3 - controls
    margin = ndtri(1 - _TAIL) / freedom**0.5 if freedom > 0 else np.nan
    with np.errstate(divide="ignore"):
        return Estimate(float(r), *np.tanh(np.arctanh(r) + np.array([-margin, margin])).tolist())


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
