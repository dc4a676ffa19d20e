"""Checking a stored summary against the rounds that it sums up."""

from collections import Counter
from collections.abc import Iterator
from math import isclose
from typing import Any

import numpy as np

from evaleco_env.runs import metrics
from evaleco_env.runs.reader import Record, Run
from evaleco_env.statistics import rank_correlation

TOLERANCE = 2e-4
"""Both files round to 4 decimals, and a summary may have been made before the rounds were rounded."""
RELATIVE_TOLERANCE = 1e-9  # for dollars
_SECTIONS = ("consumer_summary", "regulator_summary", "funder_summary")


def disagreements(run: Run) -> list[str]:
    """One line for each entry of the summary that the rounds contradict."""
    return list(_compare(run.summary, _recomputed(run), "")) if run.summary else []


def _compare(stated: Any, found: Any, where: str) -> Iterator[str]:
    if isinstance(stated, dict) and isinstance(found, dict):
        # A section may have figures that we do not know, or lack some. A table must match name for name.
        is_section = not where or where in _SECTIONS or where.startswith("provider_summaries.")
        for key in found | stated:
            if not is_section or (key in stated and key in found):
                yield from _compare(stated.get(key), found.get(key), f"{where}.{key}" if where else key)
        return
    if isinstance(stated, int | float) and isinstance(found, int | float):
        agree = isclose(stated, found, rel_tol=RELATIVE_TOLERANCE, abs_tol=TOLERANCE)
    else:
        agree = stated == found
    if not agree:
        shown = round(float(found), 4) if isinstance(found, float) else found
        yield f"{where} is {stated!r} in the summary and {shown!r} in the rounds"


def _recomputed(run: Run) -> Record:
    last, summary = run.rounds[-1], run.summary or {}
    found: Record = {
        "n_rounds": len(run.rounds),
        "n_active_benchmarks": len(last["benchmark_params"]),
        "final_scores": last["scores"],
        "final_capability_vectors": last["capability_vectors"],
        "final_strategies": last["strategies"],
        "benchmark_params": last["benchmark_params"],
        "provider_summaries": _provider_summaries(run),
        "regulator_summary": _regulator_summary(run, summary.get("regulator_summary") or {}),
    }
    if isinstance(board := summary.get("leaderboard"), list):
        found["leaderboard"] = board if _is_ranking(board, last["scores"]) else _ranking(last["scores"])
    if consumers := last.get("consumer_data"):
        found["consumer_summary"] = {
            "mean_satisfaction": metrics.series(run, "consumer_data", "avg_satisfaction").mean(),
            "final_satisfaction": consumers["avg_satisfaction"],
            "avg_switching_rate": metrics.series(run, "consumer_data", "switching_rate").mean(),
            "final_market_shares": consumers["market_shares"],
            "n_segments": len(consumers["segment_data"]),
        }
        scores, shares = metrics.by_provider(run, "scores")[-1], metrics.market_shares(run)[-1]
        if len(set(scores)) == len(set(shares)) == len(scores) > 2:  # rounding can make a tie of its own
            found["validity_correlation"] = float(rank_correlation(scores, shares))
    if funders := last.get("funder_data"):
        found["funder_summary"] = {
            "total_funding_deployed": np.nansum(metrics.series(run, "funder_data", "total_funding")),
            "final_provider_funding_totals": funders["provider_funding_totals"],
        }
    return found


def _ranking(scores: dict[str, float]) -> list[list[Any]]:
    return [[name, scores[name]] for name in sorted(scores, key=scores.__getitem__, reverse=True)]


def _is_ranking(board: list[Any], scores: dict[str, float]) -> bool:
    """Providers that tie may stand in either order."""
    return sorted(name for name, _ in board) == sorted(scores) and all(
        abs(score - scores[name]) <= TOLERANCE and abs(score - at_that_rank) <= TOLERANCE
        for (name, score), (_, at_that_rank) in zip(board, _ranking(scores), strict=True)
    )


def _regulator_summary(run: Run, stated: Record) -> Record:
    logged = (record.get("regulator_data") or {} for record in run.rounds)
    counts = Counter(each["type"] for data in logged for each in data.get("interventions") or ())
    found: Record = {"total_interventions": counts.total()}
    if isinstance(types := stated.get("intervention_types"), dict):
        found["intervention_types"] = {kind: counts[kind] for kind in (*counts, *types)}
    return found


def _provider_summaries(run: Run) -> Record:
    scores = metrics.by_provider(run, "scores")
    first, final = (metrics.capability(run, t).mean(axis=1) for t in (0, -1))
    columns = {
        "initial_capability_mean": first,
        "final_capability_mean": final,
        "capability_growth": final - first,
        "mean_score": scores.mean(axis=0),
        "score_std": scores.std(axis=0),
    }
    for area in ("rd", "safety", "product"):
        columns[f"mean_{area}"] = metrics.by_provider(run, "strategies", entry=area).mean(axis=0)
    return {
        name: {
            "initial_capability_vector": run.rounds[0]["capability_vectors"][name],
            "final_capability_vector": run.rounds[-1]["capability_vectors"][name],
            **{key: column[p] for key, column in columns.items()},
        }
        for p, name in enumerate(metrics.providers(run))
    }
