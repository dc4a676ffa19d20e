from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import spearmanr

from evaleco_env import MEASURES, ConfigError, read_run, rollout
from evaleco_env.engine.registry import get_game
from evaleco_env.games.common.measures import RUN_MEASURES, measured
from evaleco_env.runs.metrics import final_figures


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
    trace = rollout(seeds=range(3), **settings)
    metrics = measured(trace)
    assert tuple(metrics) == RUN_MEASURES
    for s in range(3):
        assert {name: values[s] for name, values in metrics.items()} == pytest.approx(by_definition(trace, s))


def test_ties_share_a_rank_and_a_round_without_order_is_skipped():
    trace = rollout(rounds=2)
    trace.score[0] = [[1, 1, 1, 1, 1, 1], [1, 2, 2, 3, 4, 4]]
    expected = spearmanr(trace.score[0, 1], trace.satisfaction[0, 1]).statistic
    assert measured(trace)["score_reliability"] == pytest.approx([expected])


@pytest.mark.filterwarnings("error")
def test_satisfaction_is_undefined_without_consumers():
    metrics = measured(rollout(enable_consumers=False))
    assert np.isnan([metrics[name] for name in ("total_gap", "score_reliability", "mean_satisfaction")]).all()
    assert metrics["hhi"] == pytest.approx([1 / 6])
    assert np.isfinite(metrics["dim_mismatch"]).all()


@pytest.fixture(scope="module")
def everything():
    return rollout(seeds=range(2), record=get_game().quantities, rounds=8, enable_open_source=False)


def test_each_reads_just_what_it_declares(everything):
    for measure in MEASURES.values():
        if measure.fits(everything.quantities):
            declared = {name: everything.quantities[name] for name in measure.reads}
            values = measure(replace(everything, quantities=declared))
            assert values.ndim == 1 + measure.per_provider and np.isfinite(values).any(), measure.name
            for name in declared:
                fewer = {key: declared[key] for key in declared.keys() - {name}}
                with pytest.raises(ConfigError, match=name):
                    measure(replace(everything, quantities=fewer))


def test_an_absent_provider_has_no_figure(everything):
    assert np.array_equal(np.isfinite(MEASURES["score"](everything)[0]), everything.present)


def test_a_stored_runs_figures_mean_what_the_table_says(evaleco):
    assert evaleco("run", "--seed", 3, "--set", "rounds=8", "--out", "run").code == 0
    stored = final_figures(read_run(next(Path("run").rglob("rounds.jsonl")).parent))
    expected = {name: values[0] for name, values in measured(rollout(seeds=3, rounds=8), stored).items()}
    assert len(stored) == 6 and stored == pytest.approx(expected, abs=1e-3)


def test_the_docs_define_every_measure():
    page = (Path(__file__).parents[2] / "docs/measures.md").read_text("utf-8")
    assert [name for name in MEASURES if f"`{name}`" not in page] == []
