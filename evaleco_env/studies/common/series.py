"""What several studies keep of a trace. An absent provider or an unscored benchmark is NaN."""

from collections.abc import Mapping

import numpy as np

from evaleco_env.engine.trace import Trace
from evaleco_env.games.common.terms import SAFETY, SAFETY_DIMENSION
from evaleco_env.games.v0.config.opening import present_providers
from evaleco_env.games.v0.config.schema import Config
from evaleco_env.statistics import Estimate, correlation, estimate, known_mean
from evaleco_env.studies.common.arms import ArmResults
from evaleco_env.studies.common.published import OUTLIERS

SEVERITY_WEIGHTS = np.array([0, 1, 3, 6, 12])  # none, minor, moderate, major, critical
EXPOSURE_WINDOW = 3  # rounds


def by_round(series: np.ndarray) -> dict[int, Estimate]:
    """Of [seed, round]."""
    return dict(enumerate(map(estimate, series.T)))


def by_name(places: Mapping[str, int], values: np.ndarray) -> dict[str, Estimate]:
    """Of [seed, provider or benchmark], over the seeds that have a value."""
    return {name: estimate(values[:, place]) for name, place in places.items()}


def roster(config: Config, chosen: np.ndarray | None = None) -> dict[str, int]:
    """The place of each provider, or of those that are `chosen`: [provider] bool."""
    return {each.name: p for p, each in enumerate(config.providers) if chosen is None or chosen[p]}


def is_present(config: Config) -> np.ndarray:
    """[provider] bool"""
    return np.isin(range(len(config.providers)), present_providers(config))


def ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """NaN where the whole is nothing."""
    return part / np.where(whole > 0, whole, np.nan)


def final_gaps(trace: Trace) -> dict[str, np.ndarray]:
    return {
        "benchmark_gaps": known_mean(trace.provider_gaps(), axis=1),  # [seed, benchmark]
        "benchmark_type": trace.benchmark_type,  # [seed, benchmark]
    }


def gaps_by_round(trace: Trace) -> np.ndarray:
    """[seed, round, provider, benchmark]"""
    return np.stack([trace.provider_gaps(t) for t in range(trace.config.rounds)], axis=1)


def capabilities(trace: Trace) -> dict[str, np.ndarray]:
    capability = np.where(trace.present[:, None], trace.capability, np.nan)
    return {  # each [seed, provider, dimension]
        "opening_capability": capability[:, 0],
        "mean_capability": capability.mean(axis=1),
        "final_capability": capability[:, -1],
    }


def skill_surplus(played: ArmResults) -> np.ndarray:
    """Each skill's mean, less the mean of all six: [dimension]. It needs `capabilities`."""
    skills = known_mean(played["mean_capability"], axis=(0, 1))
    return skills - skills.mean()


def market_series(trace: Trace) -> dict[str, np.ndarray]:
    """Each is [seed, round], and weighs providers by market share."""

    def weighted(values: np.ndarray) -> np.ndarray:
        return (trace.market_share * values).sum(axis=-1)

    return {
        "market_gap": weighted(trace.score - trace.satisfaction),
        "incident_exposure": trailing_mean(
            weighted(SEVERITY_WEIGHTS[trace.incident_severity]), EXPOSURE_WINDOW
        ),
        "safety_allocation": weighted(trace.portfolio[..., SAFETY]),
        "safety_capability": weighted(trace.capability[..., SAFETY_DIMENSION]),
    }


def users_lot(trace: Trace) -> dict[str, np.ndarray]:
    """Over all rounds. Each is [seed]."""
    share, satisfaction = trace.market_share[..., trace.present], trace.satisfaction[..., trace.present]
    return {
        "whole_game_satisfaction": trace.market_satisfaction.mean(axis=1),
        "share_tracks_satisfaction": known_mean(correlation(share, satisfaction), axis=1),
    }


def trailing_mean(values: np.ndarray, window: int) -> np.ndarray:
    """Over the last `window` rounds of [seed, round], or as many as there have been."""
    means = [values[:, max(0, t + 1 - window) : t + 1].mean(axis=1) for t in range(values.shape[1])]
    return np.stack(means, axis=1)


def scored_benchmarks(played: ArmResults, gaps: np.ndarray) -> dict[str, int]:
    """The pool index of each benchmark that has a value in [..., benchmark], in order of arrival."""
    config = played.config
    pool = {benchmark.name: b for b, benchmark in enumerate(config.benchmarks)}
    names = dict.fromkeys([*config.opening_benchmarks, *config.benchmark_sequence, *pool])
    return {name: pool[name] for name in names if np.isfinite(gaps[..., pool[name]]).any()}


def headline(benchmarks: Mapping[str, int]) -> dict[str, int]:
    """Those that the paper's headline figures keep."""
    return {name: b for name, b in benchmarks.items() if name not in OUTLIERS} or dict(benchmarks)
