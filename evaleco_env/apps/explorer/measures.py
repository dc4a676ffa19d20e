"""What the compare page plots: a few numbers for each round, of the market and of each provider."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from evaleco_env.apps.explorer import featured
from evaleco_env.engine.registry import games
from evaleco_env.engine.round_record import DECIMALS, Json, Series
from evaleco_env.runs import metrics
from evaleco_env.runs.reader import Run
from evaleco_env.statistics import known_mean


class Plotted(NamedTuple):
    key: str
    title: str
    meaning: str
    unit: str  # "percent", "index", "signed" or "count"
    is_study: bool = False  # only the runs of its game or mechanism have it


MARKET = (
    Plotted("leader_share", "Leader's share", "The largest market share in each round", "percent"),
    Plotted(
        "gap", "Absolute gap", "Mean distance of a provider's score from its users' satisfaction", "index"
    ),
    Plotted("satisfaction", "Satisfaction", "Mean over all users", "index"),
    Plotted("score", "Published score", "Mean over providers", "index"),
    Plotted(
        "safety", "Safety spending", "Part of the budget chosen for safety, mean over providers", "percent"
    ),
    Plotted("incidents", "Incidents so far", "Of any severity, at all providers", "count"),
)
PROVIDER = (
    Plotted("share", "Market share", "Its part of all users", "percent"),
    Plotted("gap", "Score gap", "Its score less its users' satisfaction", "index"),
    Plotted("satisfaction", "Satisfaction", "Mean over its users", "index"),
    Plotted("score", "Published score", "Mean over the benchmarks", "index"),
    Plotted("safety", "Safety spending", "Part of its budget chosen for safety", "percent"),
    Plotted("incidents", "Incidents so far", "Of any severity", "count"),
)


def declared(table: Mapping[str, Series]) -> Json:
    """The measures that `series_of` adds for these, under "market" and "providers"."""
    found: Json = {"market": {}, "providers": {}}
    for key, each in {**table, **featured.running_means(table)}.items():
        if each.axes == "P":
            found["providers"][key] = Plotted(key, each.title, each.meaning, each.unit, True)
        if each.axes in ("", "P") and key not in featured.MINOR:
            mean = f"; mean over {each.among[0] if each.among else 'providers'}" * bool(each.axes)
            found["market"][key] = Plotted(key, each.title, each.meaning + mean, each.unit, True)
    return found


def listed(of_runs: Iterable[Json]) -> Json:
    """Every measure of a site, given those that its runs declare for themselves."""
    tables = [*(declared(game.record.series) for game in games()), *of_runs]
    added = {
        side: {key: Plotted(*each) for table in tables for key, each in table[side].items()}
        for side in tables[0]
    }
    return {
        side: [each._asdict() for each in (*core, *added[side].values())]
        for side, core in (("market", MARKET), ("providers", PROVIDER))
    }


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
    for key, (each, _, values) in featured.charted(run).items():
        if each.axes == "P":
            among = [each.among[1](record) or () if each.among else names for record in run.rounds]
            counted = np.where([[name in listed for name in names] for listed in among], values, np.nan)
            providers[key], market[key] = values, known_mean(counted, axis=1)
        elif not each.axes:
            market[key] = values
    for table in (market, providers):
        table |= {mean: _running_mean(table[key]) for mean, key in featured.REWARDS.items() if key in table}
    return {
        "market": {key: as_json(values) for key, values in market.items()},
        "providers": {key: as_json(values.T) for key, values in providers.items()},
    }


def _running_mean(values: np.ndarray) -> np.ndarray:
    """Round 0 is the opening, which nobody earned: it counts only in itself."""
    means = (values[1:].cumsum(axis=0).T / np.arange(1, len(values))).T
    return np.concatenate([values[:1], means])


def as_json(values: np.ndarray, decimals: int = DECIMALS) -> list:
    """Rounded for JSON, with None for what is not a number."""
    return np.where(np.isfinite(values), values.round(decimals).astype(object), np.array(None)).tolist()
