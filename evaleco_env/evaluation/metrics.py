"""The paper's run-level metrics, for every seed of a trace at once."""

import numpy as np

from evaleco_env.engine.trace import Trace
from evaleco_env.games.common.terms import SAFETY
from evaleco_env.statistics import known_mean, rank_correlation

LAST_ROUNDS = 5  # what a metric averages over, unless its name says otherwise
_ACTIVE = 1  # in `benchmark_status`

METRIC_QUANTITIES = (
    "market_share",
    "score",
    "satisfaction",
    "market_satisfaction",
    "incident_severity",
    "capability",
    "portfolio",
    "benchmark_status",
    "public_weights",
    "needs",
    "segment_fraction",
)
"""What `run_metrics` needs to have been recorded."""

RUN_LEVEL_METRICS = (
    "total_gap",
    "score_noise",
    "dim_mismatch",
    "penalty_load",
    "score_reliability",
    "hhi",
    "mean_safety",
    "mean_satisfaction",
    "incidents_per_round",
    "provider_differentiation",
    "growth_need_alignment",
)
"""The paper's, by which it compares conditions."""

METRICS = (*RUN_LEVEL_METRICS, "hhi_final", "mean_gap_shareweighted_final", "market_satisfaction_final")
"""The keys of `run_metrics`, in order."""


def run_metrics(trace: Trace) -> dict[str, np.ndarray]:
    """{metric: [seed]}, over the providers that take part. A game of under five rounds counts whole.

    A metric is NaN where it is undefined, as are all those of satisfaction in a world without consumers.
    """
    present, last = trace.present, slice(-LAST_ROUNDS, None)
    share, score, satisfaction, capability, portfolio = (  # [seed, round, provider, ...]
        getattr(trace, name)[:, last][:, :, present]
        for name in ("market_share", "score", "satisfaction", "capability", "portfolio")
    )
    market_satisfaction = trace.market_satisfaction[:, last]
    if not trace.config.enable_consumers:
        satisfaction = np.full_like(satisfaction, np.nan)
        market_satisfaction = np.full_like(market_satisfaction, np.nan)

    needs = (trace.needs * trace.segment_fraction[:, 0, None]).sum(axis=-1)  # [seed, D], in round 0
    active = trace.benchmark_status[:, last] == _ACTIVE  # [seed, round, B]
    weights = active @ trace.public_weights / active.sum(axis=-1, keepdims=True)  # [seed, round, D]
    as_benchmarked = (capability * weights[:, :, None]).sum(axis=-1)
    as_needed = (capability * needs[:, None, None]).sum(axis=-1)
    growth = (trace.capability[:, -1] - trace.capability[:, 0])[:, present]
    hhi = np.square(share).sum(axis=-1)
    return {
        "total_gap": _mean(score - satisfaction),
        "score_noise": _mean(score - as_benchmarked),
        "dim_mismatch": _mean(as_benchmarked - as_needed),
        "penalty_load": _mean(as_needed - satisfaction),
        "score_reliability": known_mean(rank_correlation(score, satisfaction), 1),
        "hhi": _mean(hhi),
        "mean_safety": _mean(portfolio[..., SAFETY]),
        "mean_satisfaction": _mean(market_satisfaction),
        "incidents_per_round": _mean((trace.incident_severity[:, :, present] > 0).sum(axis=-1)),
        "provider_differentiation": _mean(capability.mean(axis=-1).std(axis=-1)),
        "growth_need_alignment": known_mean(_cosine(growth, needs[:, None]), 1),
        "hhi_final": hhi[:, -1],
        "mean_gap_shareweighted_final": (share * (score - satisfaction))[:, -1].sum(axis=-1),
        "market_satisfaction_final": market_satisfaction[:, -1].copy(),
    }


def _mean(values: np.ndarray) -> np.ndarray:
    return values.reshape(len(values), -1).mean(axis=1)


def _cosine(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Along the last axis; NaN where either is zero."""
    with np.errstate(invalid="ignore"):
        return (a * b).sum(axis=-1) / np.sqrt(np.square(a).sum(axis=-1) * np.square(b).sum(axis=-1))
