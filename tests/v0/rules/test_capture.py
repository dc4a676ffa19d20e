"""The two extensions of evaluator capture: exposure and capacity."""

import pytest
from pytest import approx

from evaleco_env.games.common.terms import NEVER
from evaleco_env.games.v0.mechanisms.capture import rules as capture
from evaleco_env.games.v0.rules import evaluator, media, providers
from tests.v0.rules.worlds import small_world, under_many_seeds


def captured(submissions, t=1, **settings):
    world, params = small_world(t, evaluator_as_company=True, **settings)
    world.providers.submissions[:] = submissions
    return world, params


@pytest.mark.parametrize(("submissions", "chance"), [([1, 1, 1], 0), ([2, 1, 1], 0.3), ([2, 9, 4], 0.7)])
def test_the_more_subscribe_the_likelier_it_comes_out(submissions, chance):
    world, params = captured(submissions, exposure_base_rate=0.1, investigative_pressure=0.6)
    found = 0
    for _ in under_many_seeds(world, 1000):
        world.exposure.capture_exposed_in = NEVER
        capture.investigate(world, params)
        found += world.exposure.capture_exposed_in == 1
    assert found / 1000 == approx(chance, abs=0.045)  # three standard errors


def test_exposure_hits_the_subscribers_of_the_time_and_everyones_trust():
    world, params = captured([3, 1, 1], t=4, capture_exposure=True, exposure_base_rate=1)
    capture.investigate(world, params)
    media.cover_case_studies(world, params)
    assert world.media.tone[:3] == approx([-0.25, 0, 0]) and world.consumers.trust == approx([0.5 * 0.95])

    world.t, world.providers.submissions[1] = 5, 3
    world.funders.budget[0], world.funders.stake[0, :2] = 2e9, 0.5
    for p in (0, 1):
        providers.raise_budget(world, params, p)
    capture.investigate(world, params)
    assert world.providers.funding[:2] == approx([0.8, 1])
    assert world.consumers.trust == approx([0.5 * 0.95 * 0.965])
    assert world.exposure.exposed_in.tolist() == [4, NEVER, NEVER]


@pytest.mark.parametrize(
    ("ordered", "cap", "rule", "granted"),
    [
        ([9, 9, 9], 9, "by_spending", [5, 3, 1]),  # the averages 6, 3.5, 3, 2, 1.75 and 1.5 win
        ([3, 9, 9], 9, "by_spending", [3, 4, 2]),  # then 3.5 / 3 and 1
        ([9, 9, 9], 9, "equal", [3, 3, 3]),
        ([9, 9, 9], 3, "by_spending", [1, 1, 1]),
        ([4, 2, 1], 30, "by_spending", [4, 2, 1]),
    ],
)
def test_trials_go_by_highest_averages_up_to_each_order(ordered, cap, rule, granted):
    world, params = captured(ordered, evaluator_capacity=cap, capacity_rule=rule)
    world.providers.revenue[:], params.discretionary_budget[:] = (6, 3, 1), (0, 0.5, 0)
    capture.ration_trials(world, params)
    assert world.providers.submissions.tolist() == granted


@pytest.mark.parametrize(("waived", "fee"), [(False, 0.1), (True, 0)])
def test_a_provider_pays_only_for_what_it_is_granted_and_nothing_if_the_fee_is_waived(waived, fee):
    world, params = captured(1, evaluator_capacity=5, waive_submission_fee=waived)
    world.providers.revenue[0] = 9
    evaluator.sell_submissions(world, params)
    assert world.providers.submissions.tolist() == [3, 1, 1]
    assert evaluator.collect_submission_fee(world, params, 0) == approx(fee)
