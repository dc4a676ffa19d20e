"""summary.json: how a run ended, and whether a stored one agrees with the rounds that it sums up."""

from collections import Counter
from collections.abc import Iterable, Iterator
from math import isclose
from typing import Any

import numpy as np

from evaleco_env.engine.round_record import Json, at, named, rounded
from evaleco_env.games.common.terms import AREAS
from evaleco_env.runs.reader import Run
from evaleco_env.statistics import rank_correlation

TOLERANCE = 2e-4
"""Both files round to 4 decimals, and a summary may have been made before the rounds were rounded."""
RELATIVE_TOLERANCE = 1e-9  # for dollars
_SECTIONS = ("consumer_summary", "regulator_summary", "funder_summary")
_UNCHECKED = ("n_regulators", "active_regulations", "n_funders", "funder_types")  # need not be in the rounds


def summary_of(rounds: Iterable[Json]) -> Json:
    """It keeps little of each round, so they may be parsed one by one."""
    first: Json = {}
    scored, portfolios, demand, levers, funding = [], [], [], Counter[str](), 0.0
    for last in rounds:
        first = first or last
        scored.append([last["scores"][name] for name in first["scores"]])
        portfolios.append([[last["strategies"][name].get(a) for a in AREAS] for name in first["scores"]])
        if consumers := last.get("consumer_data"):
            demand.append((consumers["avg_satisfaction"], consumers.get("switching_rate", 0.0)))
        levers.update(each["type"] for each in at("regulator_data", "interventions")(last) or ())
        funding += at("funder_data", "total_funding")(last) or 0.0
    scores = last["scores"]
    summary = {
        "n_rounds": len(scored),
        "n_active_benchmarks": len(last["benchmark_params"]),
        "final_scores": scores,
        "final_capability_vectors": last["capability_vectors"],
        "final_strategies": last["strategies"],
        "benchmark_params": last["benchmark_params"],
        "leaderboard": sorted(map(list, scores.items()), key=lambda item: -item[1]),
        "validity_correlation": consumers and _rank_correlation(scores, consumers["market_shares"]),
        "provider_summaries": _providers(first, last, np.array(scored), np.array(portfolios, float)),
    }
    if consumers:
        satisfaction, switching = rounded(np.mean(demand, axis=0))
        summary["consumer_summary"] = {
            "mean_satisfaction": satisfaction,
            "final_satisfaction": consumers["avg_satisfaction"],
            **({"avg_switching_rate": switching} if "switching_rate" in consumers else {}),
            "final_market_shares": consumers["market_shares"],
            **({"n_segments": len(consumers["segment_data"])} if "segment_data" in consumers else {}),
        }
    if levers or last.get("regulator_data"):
        summary["regulator_summary"] = {
            "n_regulators": 1,
            "total_interventions": levers.total(),
            "intervention_types": dict(levers),
            "active_regulations": at("regulator_data", "active_regulations")(last) or [],
        }
    if funders := last.get("funder_data"):
        summary["funder_summary"] = {
            "n_funders": len(funders.get("funder_types", ())),
            "total_funding_deployed": rounded(funding),
            "final_provider_funding_totals": funders["provider_funding_totals"],
            "funder_types": funders.get("funder_types"),
        }
    return summary | ({"final_quantities": last["quantities"]} if "quantities" in last else {})


def _providers(first: Json, last: Json, scores: np.ndarray, portfolios: np.ndarray) -> Json:
    """`scores` is [round, provider], and `portfolios` [round, provider, area]."""
    summaries = {}
    for p, name in enumerate(first["scores"]):
        initial, final = (record["capability_vectors"][name] for record in (first, last))
        before, after = (np.mean(list(vector.values())) for vector in (initial, final))
        summaries[name] = {
            "initial_capability_vector": initial,
            "final_capability_vector": final,
            "initial_capability_mean": rounded(before),
            "final_capability_mean": rounded(after),
            "capability_growth": rounded(after - before),
            "mean_score": rounded(scores[:, p].mean()),
            "score_std": rounded(scores[:, p].std()),
            **named(portfolios.mean(axis=0)[p], [f"mean_{area}" for area in AREAS]),
        }
    return summaries


def _rank_correlation(first: dict[str, float], second: dict[str, float]) -> float | None:
    found = rank_correlation(list(first.values()), [second[name] for name in first])
    return None if np.isnan(found) else rounded(float(found))


def disagreements(run: Run) -> list[str]:
    """One line for each entry of the summary that the rounds contradict."""
    if not (stated := run.summary):
        return []
    found: Json = {"regulator_summary": {"total_interventions": 0}} | summary_of(run.rounds)
    scores, shares = found["final_scores"], at("consumer_summary", "final_market_shares")(found) or {}
    if not len({*scores.values()}) == len({*shares.values()}) == len(scores) > 2:
        del found["validity_correlation"]  # rounding can make a tie of its own
    board = stated.get("leaderboard")
    if not isinstance(board, list) or _is_ranking(board, found["leaderboard"]):
        del found["leaderboard"]
    if isinstance(types := at("regulator_summary", "intervention_types")(stated), dict):
        counted = found["regulator_summary"].get("intervention_types", {})
        found["regulator_summary"]["intervention_types"] = dict.fromkeys(types, 0) | counted
    return list(_compare(stated, found, ""))


def _is_ranking(board: list[Any], ranking: list[Any]) -> bool:
    """Providers that tie may stand in either order."""
    scores = dict(ranking)
    return sorted(name for name, _ in board) == sorted(scores) and all(
        abs(score - scores[name]) <= TOLERANCE and abs(score - at_that_rank) <= TOLERANCE
        for (name, score), (_, at_that_rank) in zip(board, ranking, strict=True)
    )


def _compare(stated: Any, found: Any, where: str) -> Iterator[str]:
    if isinstance(stated, dict) and isinstance(found, dict):
        # A section may have figures that we do not know, or lack some. A table must match name for name.
        is_section = not where or where in _SECTIONS or where.startswith("provider_summaries.")
        for key in found | stated:
            if not is_section or (key in stated and key in found and key not in _UNCHECKED):
                yield from _compare(stated.get(key), found.get(key), f"{where}.{key}" if where else key)
        return
    if isinstance(stated, int | float) and isinstance(found, int | float):
        agree = isclose(stated, found, rel_tol=RELATIVE_TOLERANCE, abs_tol=TOLERANCE)
    else:
        agree = stated == found
    if not agree:
        yield f"{where} is {stated!r} in the summary and {found!r} in the rounds"
