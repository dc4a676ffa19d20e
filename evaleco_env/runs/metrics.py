"""Quantities computed from a run's stored rounds. What an absent actor would have given is NaN."""

from collections.abc import Iterator, Mapping
from statistics import fmean
from typing import NamedTuple

import numpy as np

from evaleco_env.engine.round_record import EVALUATOR, Json, Series, at, benchmark_scores
from evaleco_env.games.common.terms import DIMENSIONS, LEVERS, SAFETY_DIMENSION
from evaleco_env.runs.reader import Run
from evaleco_env.statistics import correlation

RELIABILITY_WINDOW = 3  # rounds


class Intervention(NamedTuple):
    round: int
    lever: str  # one of LEVERS, or the stored type if it names none of them
    target: str | None
    text: str


def providers(run: Run) -> list[str]:
    """Those that took part, in roster order."""
    places = roster_places(run)
    return sorted(run.rounds[0]["scores"], key=places.__getitem__)


def roster_places(run: Run) -> dict[str, int]:
    """In our own runs, a provider that a condition removes keeps its place."""
    roster = at("world", "providers")(run.config) or run.config.get("provider_configs") or ()
    listed = [provider["name"] for provider in roster if isinstance(provider, dict)]
    return {name: place for place, name in enumerate(dict.fromkeys([*listed, *run.rounds[0]["scores"]]))}


def series(run: Run, *path: str) -> np.ndarray:
    """The number at `path` in each round: [round]."""
    return np.array(list(map(at(*path), run.rounds)), float)


def by_provider(run: Run, *path: str, entry: str | None = None) -> np.ndarray:
    """The `{provider: number}` at `path`, or one `entry` of `{provider: {...}}`: [round, provider]."""
    return np.column_stack([series(run, *path, name, *filter(None, [entry])) for name in providers(run)])


class Charted(NamedTuple):
    series: Series
    names: list[str]  # of its lines; none for the whole market
    values: np.ndarray  # [round] or [round, name]; NaN where a round has none


def charted(run: Run, table: Mapping[str, Series] | None = None) -> dict[str, Charted]:
    """Those that the run has any value for: of a table, or of all that its game and mechanisms declare."""
    found = {}
    for key, each in (run.record.series | stored_series(run) if table is None else table).items():
        rows, names = list(map(each.read, run.rounds)), list[str]()
        if each.axes:
            rows = [dict(enumerate(row)) if isinstance(row, list) else row or {} for row in rows]
            names = providers(run) if each.axes == "P" else list({name: 0 for row in rows for name in row})
            rows = [[row.get(name) for name in names] for row in rows]
        if np.isfinite(values := np.array(rows, float)).any():
            found[key] = Charted(each, list(map(str, names)), values)
    return found


def stored_series(run: Run) -> dict[str, Series]:
    """Of the quantities that the run itself describes. Their keys cannot meet those of any other table."""
    return {
        f"own_{key}": Series(
            each["title"], each["meaning"], each["unit"], at("quantities", key), each["axes"]
        )
        for key, each in (run.metadata.get("quantities") or {}).items()
        if len(each["axes"].split()) < 2
    }


def summarised(run: Run) -> list[Charted]:
    """For the dashboard and the terminal, which have a case study's only where its assumptions are stated."""
    return list(
        charted(run, stored_series(run) if run.record.write and not run.assumptions else None).values()
    )


def market_shares(run: Run) -> np.ndarray:
    return by_provider(run, "consumer_data", "market_shares")


def satisfaction(run: Run) -> np.ndarray:
    return by_provider(run, "consumer_data", "provider_satisfaction")


def capability(run: Run, round: int = -1) -> np.ndarray:
    """[provider, dimension]"""
    vectors = run.rounds[round]["capability_vectors"]
    return np.array([_vector(vectors[name]) for name in providers(run)])


def _vector(named: Json) -> np.ndarray:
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
    """The privacy type of each benchmark. One that states none is public."""
    lists = (run.config.get(key) or () for key in ("benchmark_pool", "benchmark_sequence", "benchmarks"))
    types = {each["name"]: each.get("benchmark_type") or "public" for listed in lists for each in listed}
    suites = (record.get("benchmark_params") or {} for record in run.rounds)
    return types | {
        name: each["type"] for suite in suites for name, each in suite.items() if "type" in (each or ())
    }


def _segments(run: Run) -> tuple[np.ndarray, np.ndarray] | None:
    """The final round's needs [segment, dimension] and sizes [segment], if all are known."""
    segments = at("consumer_data", "segment_data")(run.rounds[-1])
    if not segments:
        return None
    if stored := run.config.get("consumer_segments"):
        needs = [_vector(stored[name]["need_weights"]) for name in segments]
    else:
        table = foreign.needs(run.config, run.condition) if (foreign := run.record.foreign) else {}
        if any(segment["use_case"] not in table for segment in segments.values()):
            return None
        needs = [table[segment["use_case"]] for segment in segments.values()]
    sizes = np.array([segment["market_fraction"] for segment in segments.values()], float)
    return np.array(needs) / np.sum(needs, axis=1, keepdims=True), sizes


def score_and_matched(run: Run) -> dict[str, tuple[float, float]]:
    """Each benchmark's final score and matched satisfaction, as means over providers.

    The first less the second is the paper's per-benchmark gap. Empty if the users' needs are not known.
    """
    if gaps := run.rounds[-1].get("benchmark_gaps"):
        means = {name: fmean(row.values()) for name, row in benchmark_scores(run.rounds[-1]).items()}
        return {name: (means[name], means[name] - gap) for name, gap in gaps.items() if name in means}
    if (segments := _segments(run)) is None:
        return {}
    needs, sizes = segments
    mean_fit = needs @ capability(run).mean(axis=0)  # [segment]
    weights: Json = {}  # a benchmark that retires is still scored in that round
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
        for each in at("regulator_data", "interventions")(record) or ():
            lever = next((lever for lever in LEVERS if lever in each["type"]), each["type"])
            details = each["details"] if isinstance(each.get("details"), dict) else {}
            target = each.get("provider") or details.get("provider")
            plain = f"Regulator acts: {lever}" + (f" ({target})" if target else "")
            yield Intervention(t, lever, target, details.get("description") or plain)


def study_events(run: Run, record: Json) -> Iterator[tuple[str, str]]:
    """Each event's kind, and its line."""
    for event in record.get("study_events", ()):
        kinds = (section.events.get(event["type"]) for section in run.record.sections.values())
        yield next(filter(None, kinds), event["type"]), event["text"]


def arrivals(run: Run, t: int) -> list[Json]:
    """The benchmarks that came in a round. The core schema does not list them, so its suites are compared."""
    if run.record.write or not t:
        return run.rounds[t].get("new_benchmarks") or []
    before, now = (run.rounds[each]["benchmark_params"] for each in (t - 1, t))
    gone = ({"retired": name} for name in before if name not in now)
    return [{"name": name, **next(gone, {})} for name in now if name not in before]


def funding(run: Run) -> dict[str, np.ndarray]:
    """Dollars in each round for each provider, and for the evaluator if it got any: [round]."""
    dollars = {name: np.zeros(len(run.rounds)) for name in (*providers(run), EVALUATOR)}
    for t, record in enumerate(run.rounds):
        for allocation in (at("funder_data", "allocations")(record) or {}).values():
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
