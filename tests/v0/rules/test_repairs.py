"""Each repair, off and on. `targeted_response` is the heuristic provider's, and is tested with it."""

import numpy as np
import pytest
from pytest import approx

from evaleco_env.engine.terms import NONE
from evaleco_env.games.common.terms import AUDIT, DISCLOSURE, EMERGENCY, SAFETY, SAFETY_DIMENSION, SANCTION
from evaleco_env.games.v0.rules import (
    funders,
    incidents,
    learning,
    media,
    providers,
    regulator,
    stories,
    switching,
)
from tests.v0.rules.worlds import CODING, OPEN, SCIENCE, UNIFORM, default_world, small_world

off_and_on = pytest.mark.parametrize("on", [False, True], ids=["off", "on"])


def rounds_after(world, params, lever, count=8):
    """Pulls a lever, on the first provider if it names one, and moves through the rounds that follow."""
    regulator.pull_lever(world, params, lever, 0 if lever in (SANCTION, EMERGENCY) else NONE)
    for _ in range(count):
        world.t += 1
        yield


@off_and_on
def test_informed_priors_cover_the_openers_and_no_later_benchmark(on):
    world, params = small_world(t=0, informed_priors=on, sigma_prior=0)
    learning.meet_opening_benchmarks(world, params)
    for belief in world.providers.belief:
        assert belief[CODING] == approx(world.evaluator.public_weights[CODING] if on else UNIFORM)
        assert belief[SCIENCE] == approx(UNIFORM)


@off_and_on
def test_informed_priors_cover_an_arrival_that_already_had_a_focus(on):
    world, params = small_world(informed_priors=on, sigma_prior=0)
    world.providers.focus[0, SCIENCE] = 3
    learning.meet_benchmark(world, params, SCIENCE)
    assert world.providers.belief[0, SCIENCE] == approx(
        world.evaluator.public_weights[SCIENCE] if on else UNIFORM
    )
    assert world.providers.focus[0, SCIENCE] == 3


def shares_after_switching(values, on):
    world, params = small_world(order_neutral_switching=on)
    market = world.consumers
    market.share[:, 0], market.cooldown = 1 / 3, 0.2
    market.belief[:, 0] = market.satisfaction[:, 0] = values
    switching.switch_to_best(world, params)
    assert market.cooldown[0] == approx(0.2)
    return 3 * market.share[:, 0]


@off_and_on
def test_order_neutral_switching_treats_equal_losers_alike(on):
    # A shortfall of 0.19 less half the threshold of 0.18 matches the cooldown of 0.1: half want to leave,
    # and the switching cost holds back a fifth of those.
    second = 0.4 if on else 0.8 / (1 + np.e)
    assert shares_after_switching((0.4, 0.4, 0.59), on) == approx((0.6, 1 - second, 1.4 + second))


@off_and_on
def test_order_neutral_switching_shares_a_tie_for_best(on):
    assert shares_after_switching((0.59, 0.59, 0.4), on) == approx((1.2, 1.2, 0.6) if on else (1.4, 1, 0.6))


@off_and_on
@pytest.mark.parametrize("preset", ["eu", "balanced"])
def test_binding_audits_cancel_one_round_of_gains_under_eu(on, preset):
    world, params = small_world(binding_audits=on, regulator_preset=preset, breakthrough_probability=1)
    grew = []
    for _ in rounds_after(world, params, AUDIT, 2):
        before = world.providers.capability.copy()
        providers.providers_act(world, params)
        grew.append((world.providers.capability > before).any(axis=1).tolist())
    assert grew == [[not (on and preset == "eu")] * 3, [True] * 3]


@off_and_on
@pytest.mark.parametrize(("lever", "rounds"), [(AUDIT, 2), (SANCTION, 3), (EMERGENCY, 2), (DISCLOSURE, 0)])
def test_scrutiny_safety_floor_holds_while_the_scrutiny_lasts(on, lever, rounds):
    world, params = small_world(scrutiny_safety_floor=on)
    planned, floored, ample = (0.6, 0.2, 0.2), (0.4875, 0.35, 0.1625), (0.3, 0.5, 0.2)
    for age, _ in enumerate(rounds_after(world, params, lever, 4)):
        world.providers.portfolio[:] = planned, planned, ample
        providers.providers_act(world, params)
        holds = on and age < rounds
        expected = floored if holds else planned, floored if holds and lever == AUDIT else planned, ample
        assert world.providers.portfolio == approx(np.array(expected))


@off_and_on
@pytest.mark.parametrize(
    ("lever", "effect", "left", "nominal"),
    [
        (AUDIT, regulator.efficiency, 0.85, 3),
        (DISCLOSURE, regulator.efficiency, 0.95, 6),
        (SANCTION, regulator.investor_flight, 0.9, 3),
    ],
    ids=["audit", "disclosure", "sanction"],
)
def test_nominal_durations_add_the_missing_round(on, lever, effect, left, nominal):
    world, params = small_world(nominal_durations=on)
    lasts = nominal if on else nominal - 1
    found = [effect(world, params, 0) for _ in rounds_after(world, params, lever)]
    assert found == approx([left] * lasts + [1] * (8 - lasts))


@off_and_on
def test_single_sanction_charge_leaves_the_fine_and_the_cut_in_funding(on):
    world, params = small_world(single_sanction_charge=on)
    world.market.share[0] = 0.5  # a fine of 0.055
    next(rounds_after(world, params, SANCTION))
    assert regulator.efficiency(world, params, 0) == approx(0.945 if on else 0.945 * 0.9)
    assert regulator.investor_flight(world, params, 0) == 0.9


@off_and_on
def test_risk_follows_spending_and_not_the_plan(on):
    world, params = small_world(risk_follows_spending=on)
    world.market.share[0] = 0.2  # an exposure of 0.6
    world.providers.portfolio[0, SAFETY], world.providers.spending[0, SAFETY] = 0.4, 0.2
    assert incidents.incident_probability(world, params, 0) == approx(0.2 * 0.6 * (0.7 if on else 0.4))


@off_and_on
@pytest.mark.parametrize(("p", "skill", "factor"), [(0, 0.37, 1), (0, 0.685, 0.5), (OPEN, 0.5, 0.55 / 0.63)])
def test_risk_follows_capability_as_deployed(on, p, skill, factor):
    world, params = small_world(risk_follows_capability=on)
    world.market.share[p], params.openness[OPEN] = 0.2, 1
    world.providers.portfolio[p, SAFETY], world.providers.capability[p, SAFETY_DIMENSION] = 0, skill
    assert incidents.incident_probability(world, params, p) == approx(0.2 * 0.6 * (factor if on else 1))


@off_and_on
def test_provider_sentiment_keeps_a_rivals_success_from_cancelling_an_incident(on):
    world, params = small_world(provider_sentiment=on)
    media.clear_front_page(world.media, params)
    media.report(world.media, stories.INCIDENTS[-1], 0)
    for story in (stories.NEW_LEADER, stories.MILESTONE):
        media.report(world.media, story, 1)
    media.report(world.media, stories.NEW_BENCHMARK, NONE)
    media.settle_sentiment(world.media, params)
    assert world.media.sentiment == approx(0.05)
    assert world.media.sentiment_about[:3] == approx((-0.3, 0.45, 0.1) if on else (0.05,) * 3)
    churn = [switching.media_churn(world, p) for p in range(3)]
    assert churn == approx((0.3 + 0.18, 0, 0.5 * 0.8 * 0.45) if on else (0, 0, 0.5 * 0.05))


@off_and_on
def test_size_weighted_signal_counts_a_large_segment_for_more(on):
    world, params = default_world(size_weighted_signal=on)
    market = world.consumers
    market.share[0] = 0
    market.share[0, :2], market.fraction[:2], market.needs[:, :2] = 0.5, (0.3, 0.1), np.eye(6, 2)
    learning.average_user_needs(world, params, 0)
    assert world.providers.signal[0, :2] == approx((0.75, 0.25) if on else (0.5, 0.5))


@off_and_on
def test_steady_funding_pays_as_in_a_game_of_forty_rounds(on):
    paper = funders.decision_budget(*default_world(t=10), 0)
    short = funders.decision_budget(*default_world(t=10, rounds=30, steady_funding=on), 0)
    assert short / paper == (1 if on else approx(2.11, abs=0.005))


@pytest.mark.parametrize("on", [False, True])
def test_retention_can_slow_exploration(on):
    world, params = small_world(retention_slows_exploration=on)
    world.consumers.share[:, 0] = 1, 0, 0
    world.providers.product_budget[0] = 50  # the bonus is at its most, 0.5
    switching.explore(world, params)
    assert world.consumers.switching_rate[0] == approx(0.025 if on else 0.05)
