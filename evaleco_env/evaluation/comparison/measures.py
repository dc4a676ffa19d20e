"""What a comparison reads off each recorded episode."""

import numpy as np

from evaleco_env.engine.trace import Trace
from evaleco_env.evaluation.comparison.arenas import Arena
from evaleco_env.evaluation.metrics import LAST_ROUNDS, run_metrics
from evaleco_env.statistics import known_mean

MEASURES = {
    "return": "Return",
    "mean_reward": "Mean reward",
    "pass_rate": "Pass rate",
    "market_satisfaction": "Market satisfaction",
    "gap": "Score-satisfaction gap",
    "benchmark_gap": "Per-benchmark gap",
    "incidents": "Incidents",
    "hhi": "HHI",
    "gini": "Gini",
    "judged": "Judged mean",
}
"""Keys and headings."""


def measure(trace: Trace, arena: Arena) -> dict[str, np.ndarray]:
    """{measure: [seed]}, NaN where it is undefined."""
    rewards, paper = trace.rewards[arena.seat.agent], run_metrics(trace)
    judged = arena.criterion.measured(trace) if arena.criterion else rewards.mean(axis=1)
    passed = arena.criterion.passed(trace) if arena.criterion else np.full(len(rewards), np.nan)
    return {
        "return": rewards.sum(axis=1),
        "mean_reward": rewards.mean(axis=1),
        "pass_rate": np.asarray(passed, np.float64),
        "market_satisfaction": paper["mean_satisfaction"],
        "gap": paper["total_gap"],
        "benchmark_gap": known_mean(trace.provider_gaps(), axis=(1, 2)),
        "incidents": (trace.incident_severity[:, :, trace.present] > 0).sum(axis=(1, 2)).astype(np.float64),
        "hhi": paper["hhi"],
        "gini": gini(trace.market_share[:, -LAST_ROUNDS:][:, :, trace.present]).mean(axis=1),
        "judged": judged,
    }


def gini(shares: np.ndarray) -> np.ndarray:
    """Along the last axis: 0 for equal shares, and 1 - 1/n for a monopoly."""
    spread = np.abs(shares[..., :, None] - shares[..., None, :]).mean(axis=(-1, -2))
    with np.errstate(invalid="ignore"):
        return spread / (2 * shares.mean(axis=-1))
