import numpy as np
import pytest
from pytest import approx

from evaleco_env.engine.terms import NONE
from evaleco_env.games.common.terms import AUDIT, PRODUCT, RD, SAFETY, SANCTION, SILENCE
from evaleco_env.games.v0.rules import providers
from evaleco_env.games.v0.rules.providers import take_plans
from evaleco_env.games.v0.rules.regulator import pull_lever
from tests.v0.rules.worlds import CODING, GENERAL, OPEN, SCIENCE, UNIFORM, small_world, under_many_seeds


def investing(spending, **settings):
    """With a budget of 4 and headroom of 0.5, the effective budget is 0.10 × 2 × 0.5 = 0.1."""
    world, params = small_world(**{"breakthrough_probability": 0, **settings})
    world.providers.spending = spending
    world.providers.direction = [0.5, 0.3, 0.2, 0, 0, 0]
    return world, params


def test_spending_is_the_mean_of_the_last_three_targets_and_of_two_in_round_one():
    world, _ = small_world()  # opens with 0.55 in R&D
    spent = []
    for world.t, rd in enumerate((0.65, 0.30, 0.10), start=1):
        world.providers.portfolio[0] = rd, 0.2, 0.8 - rd
        providers.average_portfolio(world, 0)
        spent.append(world.providers.spending[0, RD])
    assert spent == approx([0.60, 0.50, 0.35])


@pytest.mark.parametrize(
    ("portfolio", "boost", "weights"),
    [
        ((0.648, 0.201, 0.151), 0, (0.648, 0.201, 0.151, 0.3)),
        ((0.65, 0.2, 0.15), 0, (0.65, 0, 0, 0.3)),
        (np.float32((0.65, 0.2, 0.15)), 0, (0.65, 0, 0, 0.3)),
        ((0.65, 0.2, 0.15), 0.35, (0.65, 0.35, 0, 0.3)),
    ],
)
def test_safety_and_product_are_announced_only_above_their_thresholds(portfolio, boost, weights):
    world, _ = small_world()
    world.providers.portfolio[0], world.providers.safety_boost[0] = portfolio, boost
    assert providers.announcement_weights(world, 0) == approx(weights)


def test_announcements_follow_their_weights_and_silence_keeps_the_latest():
    world, _ = small_world()
    world.providers.portfolio[0] = 0.5, 0.3, 0.2
    made, latest = [], SILENCE
    for _ in under_many_seeds(world, 2000):
        providers.announce(world, 0)
        made.append(world.providers.announcement[0])
        latest = latest if made[-1] == SILENCE else made[-1]
        assert world.providers.latest_announcement[0] == latest
    rates = [made.count(area) / 2000 for area in (RD, SAFETY, PRODUCT, SILENCE)]
    assert rates == approx(np.array([0.5, 0.3, 0.2, 0.3]) / 1.3, abs=0.04)


def test_the_announcement_boost_decays_after_each_draw():
    world, _ = small_world()
    world.providers.safety_boost[0] = 0.2
    providers.announce(world, 0)
    assert world.providers.safety_boost[0] == approx(0.14)


def budget_of(world, params, p):
    providers.earn_revenue(world, params)
    providers.sell_submissions(world, params)
    return providers.raise_budget(world, params, p)


@pytest.mark.parametrize(
    ("p", "dollars", "budget"),
    [(0, 0, 2.1218), (0, 3e8, 2.4218), (OPEN, 0, 1.0), (OPEN, 1e9, 1.21218)],
    ids=["revenue", "funding", "open-source floor", "a tenth of revenue"],
)
def test_the_budget_follows_the_share_of_two_rounds_ago(p, dollars, budget):
    world, params = small_world(t=2, market_growth_rate=0.03)  # 5 × 0.4 × 1.03² = 2.1218
    world.market.previous_share[p], world.market.share[p] = 0.4, 0.1
    world.funders.budget[2], world.funders.stake[2, p] = 2 * dollars, 0.5
    assert budget_of(world, params, p) == approx(budget)


def test_a_sanction_costs_a_tenth_of_funding_and_no_revenue():
    world, params = small_world()
    world.market.previous_share[0], world.funders.budget[0], world.funders.stake[0, 0] = 0.4, 1e9, 1
    pull_lever(world, params, SANCTION, 0)
    world.t += 1
    assert budget_of(world, params, 0) == approx(2.9)


@pytest.mark.parametrize(("p", "budget"), [(0, 1.7), (OPEN, 1.0)])
def test_submission_fees_come_out_of_the_budget_down_to_its_floor(p, budget):
    world, params = small_world(evaluator_as_company=True, max_eval_submissions=7)
    world.market.previous_share[p], params.discretionary_budget[p] = 0.4, 2
    assert budget_of(world, params, p) == approx(budget)


def test_the_product_budget_follows_average_spending():
    world, params = small_world()
    world.market.previous_share[0], world.providers.portfolio[0] = 0.4, (0.75, 0.15, 0.10)
    providers.providers_act(world, params)
    assert world.providers.product_budget[0] == approx(2 * (0.30 + 0.10) / 2)


@pytest.mark.parametrize(
    ("p", "product_budget", "gated", "fidelity"),
    [(0, 0, True, 0.1824), (0, 0.5, True, 0.5), (OPEN, 0.5, True, 0.4), (OPEN, 0, False, 1)],
)
def test_product_spending_buys_signal_fidelity(p, product_budget, gated, fidelity):
    world, params = small_world(enable_product_signal_quality=gated)
    world.providers.product_budget[p] = product_budget
    assert providers.signal_fidelity(world, params, p) == approx(fidelity, abs=1e-4)


def test_research_blends_focused_beliefs_with_the_signal_as_heard():
    world, params = small_world()
    world.providers.focus[0] = 0
    world.providers.focus[0, [GENERAL, CODING]] = 3, 1
    world.providers.belief[0, [GENERAL, CODING]] = np.eye(6)[:2]
    world.providers.signal[0], world.providers.product_budget[0] = np.eye(6)[2], 0.5
    providers.steer_research(world, params, 0)
    assert world.providers.direction[0] == approx(np.array([0.6, 0.2, 0.1, 0, 0, 0]) + 0.1 / 6)


def test_a_focus_on_an_inactive_benchmark_steers_research_evenly():
    world, params = small_world(benchmark_orientation=1.0)
    world.providers.focus[0] = 0
    world.providers.focus[0, SCIENCE] = 2
    providers.steer_research(world, params, 0)
    assert world.providers.direction[0] == approx(UNIFORM)


@pytest.mark.parametrize(
    ("spending", "settings"), [((0.6, 0, 0.4), {}), ((0.4, 0.2, 0.4), {"safety_lever_through_target": True})]
)
def test_research_gains_follow_the_root_of_the_budget_and_the_headroom(spending, settings):
    world, params = investing(spending, **settings)
    providers.gain_capability(world, params, 0, 4.0)
    assert world.providers.capability[0] == approx([0.53, 0.518, 0.512, 0.5, 0.5, 0.5])


def test_regulation_scales_the_gain():
    world, params = investing((0.6, 0, 0.4))
    pull_lever(world, params, AUDIT, NONE)
    world.t += 1
    providers.gain_capability(world, params, 0, 4.0)
    assert world.providers.gain[0, 0] == approx(0.03 * 0.85)


def test_the_safety_lever_works_at_a_random_efficiency_from_30_to_90_percent():
    world, params = investing((0, 0.4, 0.6))
    efficiencies = []
    for _ in under_many_seeds(world, 500):
        world.providers.capability[0] = 0.5
        providers.gain_capability(world, params, 0, 4.0)
        efficiencies.append(world.providers.gain[0, 3] / (0.4 * 0.1 * 0.5))
    assert (min(efficiencies), max(efficiencies)) == approx((0.3, 0.9), abs=0.01)


def test_a_breakthrough_follows_the_target_and_needs_no_budget():
    world, params = investing((0, 0, 1), breakthrough_probability=0.5)
    world.providers.portfolio[0] = 0.6, 0.2, 0.2
    gains = []
    for _ in under_many_seeds(world, 1000):
        world.providers.capability[0] = 0.5
        providers.gain_capability(world, params, 0, 0.0)
        gains.append(world.providers.gain[0].copy())
    assert np.unique(gains) == approx([0, 0.2 * 0.5 / 6])
    assert np.all(gains, axis=1).mean() == approx(0.5 * 0.6, abs=0.05)


@pytest.mark.parametrize(("p", "least_safety"), [(0, 0.25), (OPEN, 0.15)])
def test_capability_stays_under_the_ceiling_and_over_the_safety_floor(p, least_safety):
    world, params = investing((1, 0, 0))
    world.providers.capability[p] = 0.999, 0, 0, 0, 0, 0
    providers.gain_capability(world, params, p, 4.0)
    assert world.providers.capability[p, [0, 3]] == approx([1, least_safety])


@pytest.mark.parametrize(
    ("p", "entry", "levels"),
    [(0, -1, (0.10, 0.15, 0.05)), (OPEN, -1, (0.10, 0.10, 0.05)), (0, 7, (0.75, 0.70, 0.50))],
)
def test_a_plan_is_clipped_to_its_ranges_and_divided_by_its_sum(p, entry, levels):
    world, params = small_world()
    take_plans(world, params, np.full((3, 26), entry))
    assert world.providers.portfolio[p] == approx(np.divide(levels, sum(levels)))


@pytest.mark.parametrize(("mode", "orientation"), [("fixed", 0.8), ("adjustable", 0.95)])
def test_a_plan_sets_only_the_focus_and_orientation_that_count(mode, orientation):
    world, params = small_world(benchmark_orientation_mode=mode)
    take_plans(world, params, np.ones((3, 26)))
    assert world.providers.orientation[0] == approx(orientation)
    assert world.providers.focus[0] == approx([5] * 4 + [0] * 18)
