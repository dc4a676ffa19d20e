"""The paper's run-level metrics, for every seed of a trace at once."""

from evaleco_env.games.common.measures import LAST_ROUNDS, MEASURES
from evaleco_env.games.common.measures import PAPER_MEASURES as RUN_LEVEL_METRICS
from evaleco_env.games.common.measures import RUN_MEASURES as METRICS
from evaleco_env.games.common.measures import measured as run_metrics

__all__ = ["LAST_ROUNDS", "METRICS", "METRIC_QUANTITIES", "RUN_LEVEL_METRICS", "run_metrics"]
METRIC_QUANTITIES = tuple({each: None for name in METRICS for each in MEASURES[name].reads or ()})
