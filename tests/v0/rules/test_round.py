"""What each phase reads from when, seen in whole episodes of the compiled engine."""

import numpy as np
import pytest
from pytest import approx

from evaleco_env import Config, rollout
from evaleco_env.games.common.terms import SANCTION
from evaleco_env.games.v0.quantities import QUANTITIES
from tests.v0.rules.worlds import SCIENCE


@pytest.fixture(scope="module")
def trace():
    return rollout(seeds=range(8), record=QUANTITIES)


def test_round_zero_scores_the_roster_and_moves_consumers_but_no_provider(trace):
    assert (trace.capability[:, 0] == [provider.capability for provider in Config().providers]).all()
    assert not trace.incident_severity[:, 0].any()
    assert trace.score[:, 0].all()
    assert (trace.market_share[:, 0, 0] > 0.25).all()


def test_revenue_follows_the_share_of_two_rounds_ago(trace):
    shares = np.concatenate([np.full((8, 1, 6), 1 / 6), trace.market_share[:, :-2]], axis=1)
    kept = 1 - np.array([0.08, 0.05, 0.18, 0.42, 0.90, 0.30])
    assert trace.revenue[:, 1:] == approx(5 * shares.round(4) * 1.03 ** np.arange(1, 40)[:, None] * kept)


def test_funding_is_paid_the_round_after_its_decision_and_first_in_round_three(trace):
    allocated = np.einsum("stfp,stf->stp", trace.stakes[..., :6], trace.funder_budget) / 1e9
    for seed, t in np.argwhere(trace.intervention == SANCTION):
        allocated[seed, t : t + 2, trace.intervention_target[seed, t]] *= 0.9
    assert trace.funding[:, 1:] == approx(allocated[:, :-1])
    assert trace.funding.any(axis=(0, 2))[:4].tolist() == [False, False, False, True]


def test_a_new_benchmark_is_first_scored_the_round_after_it_arrives(trace):
    assert (trace.benchmark_status[:, 3:6, SCIENCE] == [0, 1, 1]).all()
    assert (trace.benchmark_scored[:, 3:6, SCIENCE] == [0, 0, 1]).all()


def test_shares_sum_to_one_and_capability_and_scores_never_fall(trace):
    assert trace.market_share.sum(axis=2) == approx(1)
    assert (np.diff(trace.capability, axis=1) >= 0).all()
    assert (np.diff(trace.benchmark_score, axis=1) >= 0).all()


def test_a_retired_benchmark_counts_in_its_last_rounds_composite():
    trace = rollout(seeds=0, max_benchmarks=4, rounds=6)
    assert trace.benchmark_scored[0, 4].sum() == 3
    assert trace.score[0, 4] == approx(trace.benchmark_score[0, 4, :, :4].mean(axis=1))
