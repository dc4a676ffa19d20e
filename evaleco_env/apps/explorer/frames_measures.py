"""The numbers that the run page charts. A line added to either table appears on the page by itself."""

from collections.abc import Callable
from operator import not_
from typing import Any

import numpy as np

from evaleco_env.apps.explorer import featured
from evaleco_env.apps.explorer.measures import as_json
from evaleco_env.engine.round_record import Json, benchmark_scores
from evaleco_env.games.common.terms import DIMENSIONS
from evaleco_env.runs import metrics
from evaleco_env.runs.reader import Run

Row = tuple[
    str, str, str, np.ndarray
]  # title, meaning, unit (percent, index, signed, count or money), values


def of_providers(run: Run) -> Json:
    """Each measure's `values` are [provider][round]."""
    score, satisfaction = metrics.by_provider(run, "scores"), metrics.satisfaction(run)

    def spending(title: str, area: str) -> Row:
        values = metrics.by_provider(run, "strategies", entry=area)
        return f"{title} spending", "The part of its budget that each provider chose", "percent", values

    return _known(
        share=("Market share", "Each provider's part of all users", "percent", metrics.market_shares(run)),
        gap=(
            "Score minus satisfaction",
            "Above 0, scores promise more than users get",
            "signed",
            score - satisfaction,
        ),
        score=("Published score", "The mean over the benchmarks", "index", score),
        satisfaction=("Satisfaction", "Of each provider's own users", "index", satisfaction),
        capability=(
            "True capability",
            "The mean over skills, which no actor sees",
            "index",
            _capability(run),
        ),
        rd=spending("R&D", "rd"),
        safety=spending("Safety", "safety"),
        product=spending("Product", "product"),
        funding=(
            "Funding",
            "From all funders, in each round",
            "money",
            metrics.by_provider(run, "funder_data", "provider_funding_totals").round(),
        ),
        attention=(
            "Media attention",
            "How much the media cover each provider",
            "index",
            metrics.by_provider(run, "media_data", "provider_attention"),
        ),
    ) | declared(run, bool)


def declared(run: Run, is_wanted: Callable[[str], bool]) -> Json:
    """By its axes. `reports` names the measure that one is drawn beside, and `names` lines of its own."""
    found: Json = {}
    for key, (each, names, values) in featured.charted(run).items():
        if is_wanted(each.axes):
            beside = ". Thin lines are what it chose" * each.reports_safety
            found |= _known(**{key: (each.title, each.meaning + beside, each.unit, values)})
            if each.reports_safety:
                found[key]["reports"] = "safety"
            if each.axes not in ("", "P"):
                found[key]["names"] = names
    return found


def of_market(run: Run) -> Json:
    """Each fact's `values` are [round]."""

    def stored(title: str, meaning: str, unit: str, *path: str) -> Row:
        return title, meaning, unit, metrics.series(run, *path)

    shares = metrics.market_shares(run)
    score = metrics.weighted_mean(metrics.by_provider(run, "scores"), shares)
    return _known(
        market_score=("Market score", "Published scores, weighted by share", "index", score),
        welfare=stored(
            "User satisfaction", "The mean over all users", "index", "consumer_data", "avg_satisfaction"
        ),
        hhi=("Concentration", "The sum of squared shares", "index", np.square(shares).sum(axis=1)),
        switching=stored(
            "Users switching", "Or trying another provider", "percent", "consumer_data", "switching_rate"
        ),
        sentiment=stored(
            "Media sentiment",
            "Of this round's stories alone, from −1 to +1",
            "signed",
            "media_data",
            "sentiment",
        ),
        total_funding=stored("All funding", "Paid out in the round", "money", "funder_data", "total_funding"),
        enterprise=stored("Organisations", "Their part of all users", "percent", "enterprise_share"),
        fees=stored(
            "Evaluator's fees", "Paid by providers", "index", "evaluator_business_metrics", "premium_revenue"
        ),
    ) | declared(run, not_)


def of_benchmarks(run: Run) -> list[Json]:
    """In order of arrival. `scores` is [round][provider], with null for a round that did not score it.

    `weights` are the public ones by skill, as they were last stored.
    """
    providers, types = metrics.providers(run), metrics.benchmark_types(run)
    scores: dict[str, list[Any]] = {}
    weights: Json = {}
    for t, record in enumerate(run.rounds):
        for name, own in (record.get("benchmark_dimension_weights") or {}).items():
            weights[name] = [float(own.get(skill, 0)) for skill in DIMENSIONS]
        for name, scored in benchmark_scores(record).items():
            if scored:
                row = as_json(np.array([scored.get(provider) for provider in providers], float))
                scores.setdefault(name, [None] * len(run.rounds))[t] = row
    return [
        {"name": name, "type": str(types.get(name, "public")), "scores": rows, "weights": weights.get(name)}
        for name, rows in scores.items()
    ]


def _capability(run: Run) -> np.ndarray:
    if not all(record.get("capability_vectors") for record in run.rounds):
        return np.array([np.nan])
    return np.array([metrics.capability(run, t).mean(axis=1) for t in range(len(run.rounds))])


def _known(**rows: Row) -> Json:
    """Those that the run has any value for."""
    return {
        key: {"title": title, "meaning": meaning, "unit": unit, "values": as_json(values.T)}
        for key, (title, meaning, unit, values) in rows.items()
        if np.isfinite(values).any()
    }
