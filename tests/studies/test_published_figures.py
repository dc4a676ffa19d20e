"""The heuristics reproduce the figures published for the reference model.

A miss here is a bug in the rules: never tune a constant or a tolerance to close it.
"""

from functools import cache

import numpy as np
import pytest
from pytest import approx

from evaleco_env import rollout
from evaleco_env.engine.trace import GAP_QUANTITIES
from evaleco_env.studies.common.published import FINAL_HHI, RUNGS, published_gaps

SEEDS = range(2000)
ROUND_ZERO = {  # published, of `baseline` on seed 42, in roster order
    "satisfaction": (0.4662, 0.4585, 0.4236, 0.3901, 0.3379, 0.3259),
    "market_share": (0.2906, 0.1455, 0.1525, 0.1467, 0.1327, 0.1319),
}
ROUND_ZERO_TOLERANCE = {"satisfaction": 0.001, "market_share": 0.003}


@cache
def means(rung):
    """Each benchmark's gap, and the final HHI."""
    trace = rollout(rung, SEEDS, record=[*GAP_QUANTITIES, "market_share"])
    return {name: gaps.mean() for name, gaps in trace.benchmark_gap().items()}, trace.hhi[:, -1].mean()


@pytest.mark.slow
@pytest.mark.parametrize("rung", RUNGS)
def test_every_benchmarks_gap_is_as_published(rung):
    assert means(rung)[0] == approx(published_gaps(rung), abs=0.004)


@pytest.mark.slow
def test_the_whole_gap_table_is_close_in_root_mean_square():
    errors = [means(rung)[0][name] - gap for rung in RUNGS for name, gap in published_gaps(rung).items()]
    assert np.sqrt(np.mean(np.square(errors))) <= 0.0015


@pytest.mark.slow
@pytest.mark.parametrize("rung", FINAL_HHI)
def test_the_market_ends_as_concentrated_as_published(rung):
    assert means(rung)[1] == approx(FINAL_HHI[rung], abs=0.04)


@pytest.mark.parametrize("quantity", ROUND_ZERO)
def test_round_zero_is_as_published(quantity):
    """Our seed 42 draws other score noise than the reference's, so the mean of all seeds must agree too."""
    published, tolerance = ROUND_ZERO[quantity], ROUND_ZERO_TOLERANCE[quantity]
    opening = getattr(rollout("baseline", SEEDS, record=quantity, rounds=2), quantity)[:, 0]
    assert opening[42] == approx(published, abs=tolerance)
    assert opening.mean(axis=0) == approx(published, abs=tolerance)
