"""What a sponsor buys, what it pays, and how it is found out."""

import numpy as np
import pytest
from pytest import approx

from evaleco_env.games.common.terms import NEVER
from evaleco_env.games.v0.mechanisms.capture import rules as capture
from evaleco_env.games.v0.mechanisms.sponsorship import rules as sponsorship
from evaleco_env.games.v0.rules import evaluator, media, providers
from tests.v0.rules.worlds import (
    CODING,
    GENERAL,
    POOL,
    SAFETY_EVALUATION,
    default_world,
    expected_quality,
    small_world,
    under_many_seeds,
)


def sponsored(terms="disclosed", t=1, **settings):
    """A sponsors the coding benchmark, one of four that are active."""
    world, params = small_world(
        t, **{"sponsorship": terms, "sponsored_benchmarks": [POOL[CODING]], **settings}
    )
    sponsorship.launch(world, params)
    return world, params


def test_by_default_the_first_provider_sponsors_each_holdout_from_its_launch():
    world, params = default_world(sponsorship="disclosed")
    sponsorship.launch(world, params)
    assert world.sponsorship.sponsor.tolist() == [1, 0, 0, 0, 0, 0]
    assert np.array_equal(params.for_sponsorship, world.evaluator.privacy > 0)
    assert np.flatnonzero(world.sponsorship.sponsored).tolist() == [SAFETY_EVALUATION]


def test_pre_access_is_the_ordinary_update_on_the_public_weights():
    world, params = small_world(sponsorship="disclosed", sponsored_benchmarks=POOL[:1], premium_pre_access=2)
    world.providers.capability[:] = world.evaluator.public_weights[GENERAL] = 1, 0, 0, 0, 0, 0
    world.providers.belief[:, GENERAL] = 0.5, 0.5, 0, 0, 0, 0
    for _ in range(2):  # only the launch counts
        sponsorship.launch(world, params)
    once = (0.5 + 0.15 * 0.5) / 1.075
    step = 0.15 * (1 - once)
    assert world.providers.belief[:, GENERAL, 0] == approx([(once + step) / (1 + step), 0.5, 0.5])


def test_only_the_sponsor_and_only_there_publishes_the_best_of_five():
    world, params = sponsored()
    deviations = []
    for _ in under_many_seeds(world, 300):
        world.evaluator.score[:] = 0
        evaluator.score_providers(world, params)
        deviations.append((world.evaluator.score[:2, :2] - 0.5) / world.evaluator.noise[:2])
    # The largest of five standard normals is 1.163 on average.
    assert np.mean(deviations, axis=0) == approx(np.array([[0, 1.163], [0, 0]]), abs=0.2)


def test_the_fee_goes_from_the_sponsors_budget_to_the_evaluators():
    world, params = sponsored(sponsored_benchmarks=POOL[:2], sponsorship_fee=0.1)
    world.providers.revenue[:] = 2
    assert [providers.raise_budget(world, params, p) for p in (0, 1)] == approx([1.8, 2])
    assert world.evaluator.budget == approx(2e8)


@pytest.mark.parametrize(("dilution", "terms"), [(True, (2, 2, 0.05)), (False, (4, 3, 0.1))])
def test_two_sponsors_divide_draws_previews_and_fee(dilution, terms):
    _, params = sponsored(sponsors=["A", "C"], sponsorship_fee=0.1, sponsor_dilution=dilution)
    assert (params.sponsor_extra_draws, params.sponsor_previews, params.fee_per_sponsor) == approx(terms)


@pytest.mark.parametrize(("terms", "standing"), [("undisclosed", 2.4 / 4), ("disclosed", 2.22 / 3.8)])
def test_users_discount_a_benchmark_that_they_know_to_be_sponsored(terms, standing):
    world, params = sponsored(terms)
    scores = np.where(np.arange(len(POOL)) == CODING, 0.9, 0.5)  # 1.5 + 0.9, or 1.5 + 0.8 × 0.9
    assert expected_quality(world, params, 1, scores, 0)[0] == approx(standing)


def test_rotation_skips_absent_providers_and_comes_full_circle():
    world, params = default_world(sponsorship="rotation", enable_open_source=False, sponsor_rotation_period=2)
    sponsors = []
    for world.t in range(1, 11):
        sponsorship.rotate_sponsors(world, params)
        sponsors += np.flatnonzero(world.sponsorship.sponsor).tolist()
    assert sponsors == [0, 1, 1, 2, 2, 3, 3, 5, 5, 0]


def test_a_new_sponsor_gets_pre_access_on_running_benchmarks():
    world, params = sponsored("rotation", t=6)
    world.providers.capability[:] = 0, 1, 0, 0, 0, 0
    sponsorship.rotate_sponsors(world, params)
    assert (world.providers.belief[:, CODING, 1] > 0.17).tolist() == [False, True, False]


def test_a_secret_comes_out_at_the_designs_rate():
    world, params = sponsored("undisclosed", exposure_base_rate=0.1, investigative_pressure=0.8)
    found = 0
    for _ in under_many_seeds(world, 1000):
        world.sponsorship.known[:] = 0
        sponsorship.investigate(world, params)
        found += int(world.sponsorship.came_out[CODING])
    assert found / 1000 == approx(0.1 + 0.8 / 4, abs=0.045)  # three standard errors


def test_exposure_costs_trust_coverage_and_funding_and_happens_once():
    world, params = sponsored("undisclosed", t=5, exposure_base_rate=1)
    sponsorship.investigate(world, params)
    media.cover_case_studies(world, params)
    assert world.evaluator.credibility[:2].tolist() == [1, 0.5]
    assert world.media.tone[:2] == approx([-0.25, 0]) and world.media.stories[sponsorship.EXPOSED.kind, 0]
    left = []
    for world.t in (6, 7, 8):
        sponsorship.investigate(world, params)
        left.append(capture.funding_left(world, params, 0))
    assert left == approx([0.8, 0.86, 0.902])
    assert world.exposure.exposed_in.tolist() == [5, NEVER, NEVER] and not world.sponsorship.came_out.any()
