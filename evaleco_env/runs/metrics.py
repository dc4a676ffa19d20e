"""Quantities computed from a run's stored rounds. What an absent actor would have given is NaN."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from evaleco_env.games.common.terms import DIMENSIONS, LEVERS, SAFETY_DIMENSION
from evaleco_env.games.v0.config import opening
from evaleco_env.games.v0.config.schema import Config
from evaleco_env.runs.reader import Record, Run
from evaleco_env.statistics import correlation

RELIABILITY_WINDOW = 3  # rounds
EVALUATOR = "__EVALUATOR__"
"""Stands among the providers, for money that funders give to the evaluator."""


class Intervention(NamedTuple):
    round: int
    lever: str  # one of LEVERS, or the stored type if it names none of them
    target: str | None


def _at(record: Any, path: Sequence[str]) -> Any:
    for key in path:
        if record is None:
            break
        record = record.get(key)
    return record


def providers(run: Run) -> list[str]:
    """Those that took part, in roster order."""
    places = roster_places(run)
    return sorted(run.rounds[0]["scores"], key=places.__getitem__)


def roster_places(run: Run) -> dict[str, int]:
    """In our own runs, a provider that a condition removes keeps its place."""
    roster = _at(run.config, ("world", "providers")) or run.config.get("provider_configs") or ()
    listed = [provider["name"] for provider in roster]
    return {name: place for place, name in enumerate(dict.fromkeys([*listed, *run.rounds[0]["scores"]]))}


def series(run: Run, *path: str) -> np.ndarray:
    """The number at `path` in each round: [round]."""
    return np.array([_at(record, path) for record in run.rounds], float)


def by_provider(run: Run, *path: str, entry: str | None = None) -> np.ndarray:
    """The `{provider: number}` at `path`, or one `entry` of `{provider: {...}}`: [round, provider]."""
    names = providers(run)
    tables = [_at(record, path) or {} for record in run.rounds]
    if entry is None:
        return np.array([[table.get(name) for name in names] for table in tables], float)
    return np.array([[table.get(name, {}).get(entry) for name in names] for table in tables], float)


def market_shares(run: Run) -> np.ndarray:
    return by_provider(run, "consumer_data", "market_shares")


def satisfaction(run: Run) -> np.ndarray:
    return by_provider(run, "consumer_data", "provider_satisfaction")


def capability(run: Run, round: int = -1) -> np.ndarray:
    """[provider, dimension]"""
    vectors = run.rounds[round]["capability_vectors"]
    return np.array([_vector(vectors[name]) for name in providers(run)])


def _vector(named: Record) -> np.ndarray:
    return np.array([named.get(dimension, 0.0) for dimension in DIMENSIONS], float)


def weighted_mean(values: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Over the last axis. Stored shares are rounded, so they are scaled to sum to 1."""
    with np.errstate(invalid="ignore"):
        return (values * shares).sum(axis=-1) / shares.sum(axis=-1)


def score_reliability(run: Run) -> np.ndarray:
    """The trailing mean of the correlation across providers of score with satisfaction: [round]."""
    each_round = correlation(by_provider(run, "scores"), satisfaction(run))
    defined = np.isfinite(each_round)
    total, count = (
        np.convolve(values, np.ones(RELIABILITY_WINDOW))[: len(each_round)]
        for values in (np.where(defined, each_round, 0.0), defined)
    )
    return total / np.where(count > 0, count, np.nan)


def benchmark_scores(record: Record) -> dict[str, dict[str, float]]:
    """`{benchmark: {provider: score}}`. With one benchmark, the format stores only the mean scores."""
    if scores := record.get("per_benchmark_scores"):
        return dict(scores)
    return {next(iter(record.get("benchmark_params") or ["Benchmark"])): record["scores"]}


def top_scores(run: Run) -> dict[str, np.ndarray]:
    """Each benchmark's best score, in order of arrival: [round], NaN where it has none."""
    tops: dict[str, np.ndarray] = {}
    for t, record in enumerate(run.rounds):
        for name, scores in benchmark_scores(record).items():
            if scores:
                if name not in tops:
                    tops[name] = np.full(len(run.rounds), np.nan)
                tops[name][t] = max(scores.values())
    return tops


def benchmark_types(run: Run) -> dict[str, str]:
    """The privacy type of each benchmark in the config. One that states none is public."""
    lists = (run.config.get(key) or () for key in ("benchmark_pool", "benchmark_sequence", "benchmarks"))
    return {each["name"]: each.get("benchmark_type") or "public" for listed in lists for each in listed}


def _segments(run: Run) -> tuple[np.ndarray, np.ndarray] | None:
    """The final round's needs [segment, dimension] and sizes [segment], if all are known."""
    segments = _at(run.rounds[-1], ("consumer_data", "segment_data"))
    if not segments:
        return None
    if stored := run.config.get("consumer_segments"):
        needs = [_vector(stored[name]["need_weights"]) for name in segments]
    else:
        is_homogeneous = run.config.get("homogeneous_consumers", "homogeneous_consumers" in run.condition)
        world = Config(homogeneous_consumers=bool(is_homogeneous))
        table = {segment.profile.name: np.array(segment.needs) for segment in opening.segments(world)}
        if any(segment["use_case"] not in table for segment in segments.values()):
            return None
        needs = [table[segment["use_case"]] for segment in segments.values()]
    sizes = np.array([segment["market_fraction"] for segment in segments.values()], float)
    return np.array(needs) / np.sum(needs, axis=1, keepdims=True), sizes


def score_and_matched(run: Run) -> dict[str, tuple[float, float]]:
    """Each benchmark's final score and matched satisfaction, as means over providers.

    The first less the second is the paper's per-benchmark gap. Empty if the users' needs are not known.
    """
    if (segments := _segments(run)) is None:
        return {}
    needs, sizes = segments
    mean_fit = needs @ capability(run).mean(axis=0)  # [segment]
    weights: Record = {}  # a benchmark that retires is still scored in that round
    for record in run.rounds[-2:]:
        weights |= record["benchmark_dimension_weights"]
    pairs = {}
    for name, scores in benchmark_scores(run.rounds[-1]).items():
        if scores:
            relevance = sizes * (needs @ _vector(weights[name]))
            pairs[name] = float(np.mean(list(scores.values()))), float(weighted_mean(mean_fit, relevance))
    return pairs


def incidents(run: Run) -> Iterator[tuple[int, str, str]]:
    """The round, provider and severity of each."""
    for t, record in enumerate(run.rounds):
        for incident in record.get("incidents") or ():
            yield t, incident["provider"], incident["severity"]


def interventions(run: Run) -> Iterator[Intervention]:
    for t, record in enumerate(run.rounds):
        for each in _at(record, ("regulator_data", "interventions")) or ():
            lever = next((lever for lever in LEVERS if lever in each["type"]), each["type"])
            details = each.get("details")
            inner = details.get("provider") if isinstance(details, dict) else None
            yield Intervention(t, lever, each.get("provider") or inner)


def funding(run: Run) -> dict[str, np.ndarray]:
    """Dollars in each round for each provider, and for the evaluator if it got any: [round]."""
    dollars = {name: np.zeros(len(run.rounds)) for name in (*providers(run), EVALUATOR)}
    for t, record in enumerate(run.rounds):
        for allocation in (_at(record, ("funder_data", "allocations")) or {}).values():
            for name, amount in allocation.items():
                dollars[name][t] += amount
    if not dollars[EVALUATOR].any():
        del dollars[EVALUATOR]
    return dollars


FINAL_FIGURES = {
    "hhi_final": "Sum of squared market shares",
    "mean_satisfaction_final": "Satisfaction of a provider's users, as a plain mean over providers",
    "mean_score_final": "Published score, as a plain mean over providers",
    "mean_gap_unweighted_final": "Score less satisfaction, as a plain mean over providers",
    "mean_gap_shareweighted_final": "Score less satisfaction, weighted by market share",
    "safety_share_final": "Safety capability (not spending), weighted by market share",
}


def final_figures(run: Run) -> dict[str, float]:
    """The `FINAL_FIGURES` of the last stored round."""
    scores, shares, satisfied = by_provider(run, "scores")[-1], market_shares(run)[-1], satisfaction(run)[-1]
    figures = (
        np.square(shares).sum(),
        satisfied.mean(),
        scores.mean(),
        (scores - satisfied).mean(),
        weighted_mean(scores - satisfied, shares),
        weighted_mean(capability(run)[:, SAFETY_DIMENSION], shares),
    )
    return dict(zip(FINAL_FIGURES, map(float, figures), strict=True))
