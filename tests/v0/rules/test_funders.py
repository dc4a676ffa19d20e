import numpy as np
import pytest
from pytest import approx

from evaleco_env.engine.terms import NONE
from evaleco_env.games.v0.rules import funders
from evaleco_env.games.v0.rules.funders import take_allocations
from tests.v0.rules.worlds import small_world

VC, CORPORATE, GOVERNMENT, FOUNDATION = 0, 2, 4, 5  # places in the roster
EVALUATOR = 3  # the recipient after the three providers


@pytest.mark.parametrize(
    ("f", "rounds", "first", "last"),
    [
        (0, range(2, 39, 4), 0.0258, 0.2948),
        (1, range(2, 39, 4), 0.0115, 0.1310),
        (2, [5, 12, 19, 26, 33], 0.0548, 0.3644),
        (3, [5, 12, 19, 26, 33], 0.0548, 0.3644),
        (4, [8, 18, 28, 38], 0.0086, 0.0655),
        (5, [4, 10, 16, 22, 28, 34], 0.0016, 0.0120),
    ],
)
def test_each_funder_decides_on_its_rounds_with_a_growing_budget(f, rounds, first, last):
    world, params = small_world()
    billions = {}
    for world.t in range(40):
        if funders.is_deciding(world, params, f):
            billions[world.t] = funders.decision_budget(world, params, f) / 1e9
    assert list(billions) == list(rounds)
    assert (billions[rounds[0]], billions[rounds[-1]]) == approx((first, last), abs=5e-5)


@pytest.mark.parametrize(
    ("t", "rounds", "growth", "part"),
    [(0, 40, 0.07, 0.005009), (39, 40, 0.07, 0.070102), (0, 30, 0.07, 0.010586), (7, 40, 0, 1 / 40)],
)
def test_capital_is_spread_over_the_length_of_the_game(t, rounds, growth, part):
    funder = {"name": "F", "type": "gov", "capital": 10, "deployment_fraction": 0.1, "growth_rate": growth}
    world, params = small_world(t, rounds=rounds, funders=[funder])
    assert funders.decision_budget(world, params, 0) == approx(part, abs=1e-6)


@pytest.mark.parametrize(
    ("f", "settings", "weights", "unspent", "stakes"),
    [
        (CORPORATE, {}, (1, 1, 2, 4), 0, (0.25, 0.25, 0.5, 0)),
        (VC, {}, (1, 3, 4, 0), 0, (0.25, 0.75, 0, 0)),
        (CORPORATE, {"enable_open_source": False}, (1, 3, 4, 0), 0, (0.25, 0.75, 0, 0)),
        (VC, {"evaluator_as_company": True}, (1, 0, 0, 1), 2, (0.25, 0, 0, 0.25)),
        (VC, {}, (0, 0, 1, 0), 0, (0, 0, 0, 0)),
    ],
    ids=["no evaluator", "venture skips open source", "absent", "company and unspent", "nothing left"],
)
def test_an_allocation_drops_barred_recipients_and_replaces_the_last(f, settings, weights, unspent, stakes):
    world, params = small_world(**settings)
    world.funders.stake[f] = 0.25
    funders.allocate(world, params, f, np.array(weights, float), unspent)
    assert world.funders.stake[f] == approx(stakes)


def test_an_allocation_stands_at_its_first_size_until_the_next_decision():
    world, params = small_world(2)
    take_allocations(world, params, np.tile([1, -1, -1, -1, -1], (6, 1)))
    for world.t in (3, 4, 5):
        take_allocations(world, params, np.tile([-1, 1, -1, -1, -1], (6, 1)))
        assert funders.dollars_to(world, 0) / 1e9 == approx(0.0258 + 0.0115, abs=1e-4)


def test_absent_funders_give_nothing():
    world, params = small_world(2, enable_funders=False)
    take_allocations(world, params, np.ones((6, 5)))
    assert not world.funders.stake.any()


@pytest.mark.parametrize(
    ("stakes", "top"),
    [((0.5, 0.3, 0.2, 0), 0), ((0.3, 0.1, 0.3, 0.3), 2), ((0.2, 0, 0, 0.8), EVALUATOR), ((0, 0, 0, 0), NONE)],
)
def test_a_tie_for_top_recipient_follows_the_leaderboard(stakes, top):
    world, _ = small_world()
    world.evaluator.leaderboard = 1, 2, 0
    assert funders.top_recipient(world, np.array(stakes)) == top


@pytest.mark.parametrize(("t", "budget"), [(0, 500), (1, 530)])
def test_a_company_evaluator_banks_its_funding_from_round_one(t, budget):
    world, params = small_world(t, evaluator_as_company=True, evaluator_base_budget=500)
    world.funders.budget[GOVERNMENT], world.funders.stake[GOVERNMENT, EVALUATOR] = 100, 0.3
    funders.pay_evaluator(world, params)
    assert world.evaluator.budget == approx(budget)


def test_payoffs_are_growth_size_or_market_satisfaction():
    world, params = small_world()
    world.funders.stake = 0.75, 0.25, 0, 0
    world.market.share, world.market.previous_share = (0.6, 0.2, 0.2), (0.4, 0.4, 0.2)
    world.market.welfare = 0.55
    funders.settle_payoffs(world, params)
    assert world.funders.payoff[[VC, CORPORATE, GOVERNMENT, FOUNDATION]] == approx([0.1, 0.5, 0.55, 0.55])
