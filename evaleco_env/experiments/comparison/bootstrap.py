"""Percentile bootstrap over arrays of [training seed, episode seed].

Both axes are resampled. All contenders share each draw of episode seeds, which keeps them paired.
"""

from functools import lru_cache

import numpy as np

from evaleco_env.experiments.statistics import CONFIDENCE, ROUNDING_ERROR, Estimate

RESAMPLES = 2000
FEWEST_EPISODES = 10  # for an interval
ENOUGH_TRAINING_SEEDS = 5  # with fewer, a bootstrap interval is too narrow
_EPISODES, _RUNS, _REFERENCE_RUNS = range(3)  # independent streams of draws
_BLOCK = 50  # resamples held at once by the interquartile mean


def mean(values: np.ndarray) -> Estimate:
    """Over the entries that are not NaN."""
    return _estimate(_means(values, _RUNS), values.shape[1])


def difference(values: np.ndarray, reference: np.ndarray) -> Estimate:
    return _estimate(_means(values, _RUNS) - _means(reference, _REFERENCE_RUNS), values.shape[1])


def interquartile_mean(values: np.ndarray) -> Estimate:
    """The mean of the middle half of all episodes."""
    order = np.argsort(values, axis=None)
    run_of, episode_of = np.unravel_index(order, values.shape)
    runs, episodes = _weights(len(values), _RUNS), _weights(values.shape[1], _EPISODES)
    means = []
    for start in range(0, len(runs), _BLOCK):
        block = slice(start, start + _BLOCK)
        reached = (runs[block][:, run_of] * episodes[block][:, episode_of]).cumsum(axis=1).clip(0.25, 0.75)
        means.append(2 * np.diff(reached, axis=1, prepend=0.25) @ values.ravel()[order])
    return _estimate(np.concatenate(means), values.shape[1])


def probability_of_improvement(values: np.ndarray, reference: np.ndarray) -> Estimate:
    """That a random run beats a random run of the reference on the same episode seed. A tie counts half."""
    lead = values[:, None] - reference[None]  # [run, reference run, episode]
    wins = np.where(np.abs(lead) < ROUNDING_ERROR, 0.5, lead > 0)
    by_pair = np.tensordot(_weights(values.shape[1], _EPISODES), wins, (1, 2))
    runs, reference_runs = _weights(len(values), _RUNS), _weights(len(reference), _REFERENCE_RUNS)
    return _estimate(np.einsum("bij,bi,bj->b", by_pair, runs, reference_runs), values.shape[1])


def caveat(runs: int, episodes: int, learned: bool) -> str:
    """What a reader must know about intervals from this many seeds, if anything."""
    if episodes < FEWEST_EPISODES:
        return f"Too few seeds for an interval: {episodes}, and it takes {FEWEST_EPISODES}."
    if learned and runs == 1:
        return "One training seed is too few for an interval over training: these cover episodes only."
    if learned and runs < ENOUGH_TRAINING_SEEDS:
        return f"With only {runs} training seeds, the intervals understate how much training varies."
    return ""


@lru_cache(maxsize=8)
def _weights(count: int, stream: int) -> np.ndarray:
    """[1 + RESAMPLES, count], each row summing to 1. The first is the sample itself."""
    even = np.full(count, 1 / count)
    return np.vstack([even, np.random.default_rng(stream).multinomial(count, even, RESAMPLES) / count])


def _means(values: np.ndarray, stream: int) -> np.ndarray:
    runs, episodes = _weights(len(values), stream), _weights(values.shape[1], _EPISODES)
    total, known = (
        (episodes @ each.T * runs).sum(axis=1) for each in (np.nan_to_num(values), np.isfinite(values))
    )
    with np.errstate(invalid="ignore"):
        return total / known


def _estimate(statistics: np.ndarray, episodes: int) -> Estimate:
    if episodes < FEWEST_EPISODES or np.isnan(statistics[0]):
        return Estimate(float(statistics[0]), np.nan, np.nan)
    low, high = np.nanquantile(statistics[1:], [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2])
    return Estimate(float(statistics[0]), float(low), float(high))
