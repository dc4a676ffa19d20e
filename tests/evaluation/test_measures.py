import numpy as np
import pytest
from scipy.stats import spearmanr

from evaleco_env import rollout
from evaleco_env.evaluation.metrics import METRIC_QUANTITIES, METRICS, run_metrics


def by_definition(trace, s):
    """One seed's metrics, a round and a provider at a time."""
    rounds = range(trace.config.rounds)[-5:]
    who = np.flatnonzero(trace.present)
    c, y, u, share = trace.capability[s], trace.score[s], trace.satisfaction[s], trace.market_share[s]
    n = trace.needs[s] @ trace.segment_fraction[s, 0]
    w = {t: trace.public_weights[s][trace.benchmark_status[s, t] == 1].mean(axis=0) for t in rounds}
    growth = [c[-1, p] - c[0, p] for p in who]

    def mean(value):
        return np.mean([value(t, p) for t in rounds for p in who])

    return {
        "total_gap": mean(lambda t, p: y[t, p] - u[t, p]),
        "score_noise": mean(lambda t, p: y[t, p] - c[t, p] @ w[t]),
        "dim_mismatch": mean(lambda t, p: c[t, p] @ (w[t] - n)),
        "penalty_load": mean(lambda t, p: c[t, p] @ n - u[t, p]),
        "score_reliability": np.mean([spearmanr(y[t, who], u[t, who]).statistic for t in rounds]),
        "hhi": np.mean([share[t] @ share[t] for t in rounds]),
        "mean_safety": mean(lambda t, p: trace.portfolio[s, t, p, 1]),
        "mean_satisfaction": np.mean([share[t] @ u[t] for t in rounds]),
        "incidents_per_round": np.count_nonzero(trace.incident_severity[s]) / trace.config.rounds,
        "provider_differentiation": np.mean([np.std([c[t, p].mean() for p in who]) for t in rounds]),
        "growth_need_alignment": np.mean([g @ n / np.linalg.norm(g) / np.linalg.norm(n) for g in growth]),
        "hhi_final": share[-1] @ share[-1],
        "mean_gap_shareweighted_final": share[-1] @ y[-1] - trace.market_satisfaction[s, -1],
        "market_satisfaction_final": share[-1] @ u[-1],
    }


@pytest.mark.parametrize("settings", [{}, {"rounds": 2}, {"enable_open_source": False, "max_benchmarks": 6}])
def test_metrics_follow_their_definitions(settings):
    trace = rollout(seeds=range(3), record=METRIC_QUANTITIES, **settings)
    metrics = run_metrics(trace)
    assert tuple(metrics) == METRICS
    for s in range(3):
        assert {name: values[s] for name, values in metrics.items()} == pytest.approx(by_definition(trace, s))


def test_ties_share_a_rank_and_a_round_without_order_is_skipped():
    trace = rollout(record=METRIC_QUANTITIES, rounds=2)
    trace.score[0] = [[1, 1, 1, 1, 1, 1], [1, 2, 2, 3, 4, 4]]
    expected = spearmanr(trace.score[0, 1], trace.satisfaction[0, 1]).statistic
    assert run_metrics(trace)["score_reliability"] == pytest.approx([expected])


@pytest.mark.filterwarnings("error")
def test_satisfaction_is_undefined_without_consumers():
    metrics = run_metrics(rollout(record=METRIC_QUANTITIES, enable_consumers=False))
    assert np.isnan([metrics[name] for name in ("total_gap", "score_reliability", "mean_satisfaction")]).all()
    assert metrics["hhi"] == pytest.approx([1 / 6])
    assert np.isfinite(metrics["dim_mismatch"]).all()
