import numpy as np
import pytest
from pytest import approx

from evaleco_env import rollout
from evaleco_env.games.common.terms import CRITICAL, MAJOR, MINOR, MODERATE, TIE_MARGIN
from tests.v0.policies.sitting import Sitting

USUAL = {"portfolio": (0.5, 0.2, 0.3), "safety_floor": 0.15}


def plans(*rounds, agent="provider_0", condition="baseline"):
    """The portfolio that it asks for after each round, always starting from the same one."""
    sitting = Sitting(agent, condition)
    decisions = [sitting.decide(round_number=t, **USUAL | seen) for t, seen in enumerate(rounds)]
    return np.array([list(decision["portfolio"].values()) for decision in decisions])


@pytest.mark.parametrize(
    ("severities", "moved"),
    [
        ([0], [0]),
        ([MINOR, 0, 0, MINOR], [0.01, 0, 0, 0.014]),  # too little to act on, but not forgotten
        ([MODERATE, 0, 0, 0], [0.04, 0.016, 0.0064, 0]),
        ([MAJOR, 0], [0.08, 0.032]),
        ([CRITICAL, CRITICAL], [0.12, 0.168]),
    ],
)
def test_incidents_move_research_money_to_safety_with_fading_pressure(severities, moved):
    found = plans(*({"incident_severity": severity} for severity in severities))
    assert found == approx(np.array([(0.5 - each, 0.2 + each, 0.3) for each in moved]), abs=1e-6)


@pytest.mark.parametrize(
    ("shares", "to_product"),
    [
        ([0.3, 0.9, 0.2799], 0.03),
        ([0.3, 0.9, 0.28], 0),
        ([0.3, 0.1, 0.32], 0),
        ([0.3, 0.9, 0.3201], -0.02),
        ([0.9, 0.3, 0.9, 0.4], -0.02),
        ([0.3, 0.1], 0),
    ],
)
def test_the_share_trend_of_two_rounds_moves_money_between_research_and_product(shares, to_product):
    found = plans(*({"share": [share, 0, 0, 0, 0, 0]} for share in shares))
    assert found[-1] == approx([0.5 - to_product, 0.2, 0.3 + to_product], abs=1e-6)


@pytest.mark.parametrize(
    ("seen", "plan"),
    [
        ({"crisis": 1}, (0.46, 0.24, 0.3)),
        ({"crisis": 1, "incident_severity": MAJOR}, (0.38, 0.32, 0.3)),
        ({"targeted_recency": 1, "sanctioned": 1}, (0.5, 0.2, 0.3)),
        ({"portfolio": (0.9, 0.08, 0.02)}, (0.75, 0.15, 0.05)),
        ({"portfolio": (0.12, 0.68, 0.2), "crisis": 1}, (0.10, 0.70, 0.2)),
    ],
    ids=["crisis", "crisis and incident", "being targeted changes nothing", "clipped", "clipped last"],
)
def test_other_responses(seen, plan):
    assert plans(seen)[0] == approx(plan, abs=1e-6)


@pytest.fixture(scope="module")
def uneventful():
    return rollout("no_incidents", enable_consumers=False, record=["portfolio", "focus", "orientation"])


def test_the_worked_example_creeps_up_to_the_safety_floor(uneventful):
    assert uneventful.portfolio[0, 1, 5] == approx([0.619, 0.143, 0.238], abs=5e-4)
    assert uneventful.portfolio[0, -1, 5, 1] == approx(0.15)


def test_rounding_never_carries_an_unchanged_plan_over_a_threshold(uneventful):
    for p, portfolio in ((2, (0.70, 0.15, 0.15)), (4, (0.75, 0.10, 0.15))):
        assert np.abs(uneventful.portfolio[0, :, p] - portfolio).max() < TIE_MARGIN


def test_focus_and_orientation_never_change():
    trace = rollout(benchmark_orientation_mode="adjustable", record=["focus", "orientation"])
    focus = trace.focus[0, -1, 0]
    assert focus[focus > 0] == approx([1.5, 1.2, 0.8, 1.0] + [1.125] * 9, abs=1e-5)
    assert trace.orientation == approx(0.8, abs=1e-5)


@pytest.mark.parametrize(
    ("recencies", "moved"),
    [
        ([(1 / age, 0) for age in range(1, 8)], [0.02] * 5 + [0, 0]),
        ([(0, 1)] * 4, [0.02, 0.04, 0.06, 0.06]),
    ],
    ids=["one sanction", "an emergency in every round"],
)
def test_it_answers_being_targeted_only_with_that_repair(recencies, moved):
    rounds = [{"targeted_recency": each} for each in recencies]
    assert plans(*rounds)[:, 1] == approx(0.2, abs=1e-6)
    expected = np.array([(0.5 - each, 0.2 + each, 0.3) for each in moved])
    assert plans(*rounds, condition="targeted_response") == approx(expected, abs=1e-6)
