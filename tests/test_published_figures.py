"""The heuristics reproduce the figures published for the reference model.

The numbers are from the authors of the AI Evaluation Ecosystem Simulation (aims-foundations/evarium), whose
run data are CC-BY-4.0. A miss here is a bug in the rules: never tune a constant or a tolerance to close it.
"""

from functools import cache

import numpy as np
import pytest
from pytest import approx

from evaleco_env import rollout
from evaleco_env.envs.trace import GAP_QUANTITIES

SEEDS = range(2000)
RUNGS = ("public_only", "baseline", "private_dominant", "private_only", "iid_holdout")
GAPS = {  # in the final round, by rung; means of 50 seeds
    "General Capability": (0.0286, 0.0298, 0.0201, 0.0093, 0.0286),
    "Coding Evaluation": (0.0180, 0.0182, 0.0118, 0.0052, 0.0178),
    "Safety Evaluation": (0.0324, 0.0256, 0.0258, 0.0213, 0.0319),
    "Instruction Following": (-0.0071, -0.0070, 0.0081, 0.0238, -0.0083),
    "Scientific Reasoning": (0.0688, 0.0609, 0.0612, 0.0503, 0.0699),
    "Clinical Reasoning": (0.0239, 0.0244, 0.0328, 0.0403, 0.0240),
    "Adversarial Robustness": (0.0308, 0.0349, 0.0323, 0.0355, 0.0303),
    "Hard Coding": (0.0190, 0.0163, 0.0158, 0.0133, 0.0189),
    "Agentic Tasks": (-0.1338, -0.1329, -0.0925, -0.0514, -0.1340),
    "Advanced Math": (0.0755, 0.0403, 0.0594, 0.0405, 0.0763),
    "Function Calling": (-0.1123, -0.1120, -0.0469, 0.0191, -0.1126),
    "Long Context": (-0.0067, -0.0065, 0.0001, 0.0066, -0.0075),
    "Legal Reasoning": (0.0264, 0.0268, 0.0309, 0.0345, 0.0264),
}
FINAL_HHI = {"public_only": 0.548, "baseline": 0.556, "private_only": 0.559}
ROUND_ZERO = {  # of `baseline` on seed 42, in roster order, and the tolerance
    "satisfaction": ((0.4662, 0.4585, 0.4236, 0.3901, 0.3379, 0.3259), 0.001),
    "market_share": ((0.2906, 0.1455, 0.1525, 0.1467, 0.1327, 0.1319), 0.003),
}


@cache
def means(rung):
    """Each benchmark's gap, and the final HHI."""
    trace = rollout(rung, SEEDS, record=[*GAP_QUANTITIES, "market_share"])
    return {name: gaps.mean() for name, gaps in trace.benchmark_gap().items()}, trace.hhi[:, -1].mean()


def published_gaps(rung):
    return {name: gaps[RUNGS.index(rung)] for name, gaps in GAPS.items()}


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
    published, tolerance = ROUND_ZERO[quantity]
    opening = getattr(rollout("baseline", SEEDS, record=quantity, rounds=2), quantity)[:, 0]
    assert opening[42] == approx(published, abs=tolerance)
    assert opening.mean(axis=0) == approx(published, abs=tolerance)
