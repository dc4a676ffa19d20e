"""What the compare page plots: a few numbers for each round, of the market and of each provider."""

from typing import NamedTuple

import numpy as np

from evaleco_env.runs import metrics
from evaleco_env.runs.files import Json
from evaleco_env.runs.reader import Run
from evaleco_env.runs.study_metrics import STUDY_MEASURES, sponsors, study_measures
from evaleco_env.statistics import known_mean

DECIMALS = 4  # as in the run's files


class Measure(NamedTuple):
    key: str
    title: str
    meaning: str
    unit: str  # "percent", "index", "signed" or "count"
    is_study: bool = False  # only the runs under its mechanism have it


_SPONSORS_ONLY = "sponsored_margin"  # over all providers, its mean is 0


MARKET = (
    Measure("leader_share", "Leader's share", "The largest market share in each round", "percent"),
    Measure("gap", "Score gap", "Mean distance of a provider's score from its users' satisfaction", "index"),
    Measure("satisfaction", "Satisfaction", "Mean over all users", "index"),
    Measure("score", "Published score", "Mean over providers", "index"),
    Measure(
        "safety", "Safety spending", "Part of the budget chosen for safety, mean over providers", "percent"
    ),
    Measure("incidents", "Incidents so far", "Of any severity, at all providers", "count"),
    *(
        Measure(
            key,
            each.title,
            f"{each.meaning}; mean over {'sponsors' if key == _SPONSORS_ONLY else 'providers'}",
            each.unit,
            is_study=True,
        )
        for key, each in STUDY_MEASURES.items()
    ),
)
PROVIDER = (
    Measure("share", "Market share", "Its part of all users", "percent"),
    Measure("gap", "Score gap", "Its score less its users' satisfaction", "index"),
    Measure("satisfaction", "Satisfaction", "Mean over its users", "index"),
    Measure("score", "Published score", "Mean over the benchmarks", "index"),
    Measure("safety", "Safety spending", "Part of its budget chosen for safety", "percent"),
    Measure("incidents", "Incidents so far", "Of any severity", "count"),
    *(Measure(key, each.title, each.meaning, each.unit, True) for key, each in STUDY_MEASURES.items()),
)


def series_of(run: Run) -> Json:
    """`market` is {measure: [round]} and `providers` {measure: [provider, round]}. Unknowns are None."""
    share, satisfaction = metrics.market_shares(run), metrics.satisfaction(run)  # [round, provider]
    score = metrics.by_provider(run, "scores")
    safety = metrics.by_provider(run, "strategies", entry="safety")
    names, struck = metrics.providers(run), np.zeros_like(score)
    for t, provider, _ in metrics.incidents(run):
        struck[t:, names.index(provider)] += 1
    market = {
        "leader_share": share.max(axis=1),
        "gap": np.abs(score - satisfaction).mean(axis=1),
        "satisfaction": metrics.series(run, "consumer_data", "avg_satisfaction"),
        "score": score.mean(axis=1),
        "safety": safety.mean(axis=1),
        "incidents": struck.sum(axis=1),
    }
    providers = {
        "share": share,
        "gap": score - satisfaction,
        "satisfaction": satisfaction,
        "score": score,
        "safety": safety,
        "incidents": struck,
    }
    for key, values in study_measures(run).items():
        providers[key] = values
        counted = np.where(sponsors(run), values, np.nan) if key == _SPONSORS_ONLY else values
        market[key] = known_mean(counted, axis=1)
    return {
        "market": {key: as_json(values) for key, values in market.items()},
        "providers": {key: as_json(values.T) for key, values in providers.items()},
    }


def as_json(values: np.ndarray, decimals: int = DECIMALS) -> list:
    """Rounded for JSON, with None for what is not a number."""
    return np.where(np.isfinite(values), values.round(decimals).astype(object), np.array(None)).tolist()
