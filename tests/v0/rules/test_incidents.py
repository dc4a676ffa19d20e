import numpy as np
import pytest
from pytest import approx

from evaleco_env.games.common.terms import CRITICAL, MAJOR, MODERATE, SAFETY, SANCTION
from evaleco_env.games.v0.rules import incidents
from evaleco_env.games.v0.rules.regulator import pull_lever
from tests.v0.rules.worlds import add_incident, default_world, small_world, under_many_seeds


def at_base_rate(t=20, **settings):
    """With no safety spending and a share of 0.2 the probability is 0.6 times the base rate."""
    world, params = small_world(t, **settings)
    world.providers.portfolio, world.market.share = (1, 0, 0), 0.2
    return world, params


@pytest.mark.parametrize(
    ("t", "safety", "share", "probability"),
    [(1, 0.15, 1 / 6, 0.0865), (39, 0.15, 1 / 6, 0.1517), (1, 0.70, 1, 0.02), (39, 0, 1, 0.50)],
    ids=["worked example", "grown market", "floor", "cap"],
)
def test_risk_follows_target_safety_share_and_market_size(t, safety, share, probability):
    world, params = default_world(t)
    world.providers.portfolio[1, SAFETY], world.market.share[1] = safety, share
    assert incidents.incident_probability(world, params, 1) == approx(probability, abs=5e-5)


@pytest.mark.parametrize(
    ("history", "rate"),
    [
        ({1: MODERATE}, 0.20),
        ({1: MAJOR, 15: CRITICAL}, 0.24),
        ({16: CRITICAL}, 0.20),
        (dict.fromkeys(range(1, 8), MAJOR), 0.30),
    ],
)
def test_serious_incidents_of_the_last_15_rounds_raise_the_rate(history, rate):
    world, params = at_base_rate()
    for age, severity in history.items():
        add_incident(world, 0, severity, age)
    assert incidents.incident_probability(world, params, 0) == approx(0.6 * rate)


@pytest.mark.parametrize(("preset", "rounds"), [("us", 1), ("balanced", 3), ("eu", 6)])
def test_a_sanction_lowers_its_targets_risk_by_a_quarter_while_it_runs(preset, rounds):
    world, params = at_base_rate(0, regulator_preset=preset)
    pull_lever(world, params, SANCTION, 0)
    for world.t in range(1, 9):
        risks = [incidents.incident_probability(world, params, p) for p in (0, 1)]
        assert risks == approx([0.09 if world.t <= rounds else 0.12, 0.12])


def test_incidents_come_at_their_probability_with_the_published_severities_and_categories():
    world, params = at_base_rate(39, market_growth_rate=0.03)
    world.market.share = 1  # which puts the probability at its cap of a half
    drawn = []
    for _ in under_many_seeds(world, 1200):
        incidents.draw_incidents(world, params)
        drawn.append([world.incidents.severity.copy(), world.incidents.category.copy()])
    severity, category = np.swapaxes(drawn, 0, 1)
    struck = severity > 0
    assert struck.mean() == approx(0.5, abs=0.03)
    assert np.bincount(severity[struck])[1:] / struck.sum() == approx([0.50, 0.31, 0.12, 0.07], abs=0.035)
    assert np.bincount(category[struck]) / struck.sum() == approx([0.2, 0.25, 0.2, 0.2, 0.1, 0.05], abs=0.035)
    assert world.incidents.total.sum(axis=1).tolist() == struck.sum(axis=0).tolist()


def test_no_incident_occurs_when_they_are_off():
    world, params = at_base_rate(enable_incidents=False)
    for _ in under_many_seeds(world, 100):
        incidents.draw_incidents(world, params)
    assert not world.incidents.total.any()
