import numpy as np
import pytest
from pytest import approx

from evaleco_env.games.v0.rules import learning, suite
from tests.v0.rules.worlds import (
    CODING,
    GENERAL,
    OPEN,
    POOL,
    SCIENCE,
    UNIFORM,
    default_world,
    small_world,
    under_many_seeds,
)

SCIENCE_PUBLIC = np.array([0.78, 0.02, 0.15, 0, 0.04, 0.01])
SCIENCE_PRIVATE = np.array([0.52, 0.04, 0.35, 0, 0.08, 0.01])


def test_the_signal_weighs_segments_by_share_and_not_by_size():
    profiles = [
        {"name": "many", "population": 99, "needs": np.eye(6)[0]},
        {"name": "few", "population": 1, "needs": np.eye(6)[1]},
    ]
    world, params = small_world(profiles=profiles)
    world.consumers.share[0] = 0.2, 0.6
    learning.average_user_needs(world, params, 0)
    assert world.providers.signal[0] == approx([0.25, 0.75, 0, 0, 0, 0])


@pytest.mark.parametrize(("share", "noise"), [(1, 0.05), (0.25, 0.1), (0.001, 0.5)])
def test_signal_noise_falls_with_the_share_of_two_rounds_ago(share, noise, monkeypatch):
    monkeypatch.setattr(learning.luck, "normal", lambda key, d: (0, 0, -20, 1, 0, 0)[d])
    world, params = small_world()  # needs of 0.5, 0.3 and 0.2; the third clips to 0
    world.market.previous_share[0] = share
    learning.survey_users(world, params)
    assert world.providers.signal[0] == approx(np.array([0.5, 0.3, 0, noise, 0, 0]) / (0.8 + noise))


@pytest.mark.parametrize(("consumers", "share"), [(False, 0.5), (True, 0)])
def test_the_signal_is_uniform_without_users(consumers, share):
    world, params = small_world(enable_consumers=consumers)
    world.market.previous_share[0] = share
    learning.survey_users(world, params)
    assert world.providers.signal[0] == approx(UNIFORM)


def test_beliefs_about_the_opening_benchmarks_start_uniform():
    world, _ = default_world()
    assert world.providers.belief[:, :4] == approx(1 / 6)


def test_a_new_benchmark_gets_the_mean_focus_and_a_prior_on_its_public_weights():
    world, params = default_world(privacy="private_only", sigma_prior=0)
    learning.meet_benchmark(world, params, SCIENCE)
    assert world.providers.focus[:2, SCIENCE] == approx([1.125, 1.5])
    assert world.providers.belief[0, SCIENCE] == approx(SCIENCE_PUBLIC)


def test_each_provider_draws_its_own_prior_with_noise_of_five_hundredths():
    world, params = small_world()
    world.evaluator.public_weights[SCIENCE] = UNIFORM
    differences = []
    for _ in under_many_seeds(world, 300):
        for p in (0, 1):
            learning.form_prior(world, params, p, SCIENCE)
        differences.append(world.providers.belief[0, SCIENCE] - world.providers.belief[1, SCIENCE])
    # Two independent draws, each of which loses a sixth of its variance to normalisation.
    assert np.std(differences) == approx(0.05 * np.sqrt(2 * 5 / 6), rel=0.1)


def test_early_access_shows_the_scoring_weights_to_those_who_pay():
    world, params = small_world(privacy="private_only", sigma_prior=0, early_access_factor=0.7)
    world.providers.submissions[0] = 2
    learning.meet_benchmark(world, params, SCIENCE)
    assert world.providers.belief[0, SCIENCE] == approx(0.3 * SCIENCE_PUBLIC + 0.7 * SCIENCE_PRIVATE)
    assert world.providers.belief[1, SCIENCE] == approx(SCIENCE_PUBLIC)


def test_a_postponed_opener_keeps_its_focus_and_gets_no_prior_or_broadcast():
    world, params = default_world(opening_benchmarks=[POOL[GENERAL], POOL[SCIENCE]], benchmark_sequence=[])
    suite.introduce(world, params, CODING)
    learning.broadcast(world, params)
    assert world.providers.focus[0, [CODING, SCIENCE]] == approx([1.2, 1.125])
    assert world.providers.belief[0, CODING] == approx(UNIFORM)


def test_a_surprising_score_moves_belief_along_own_capability():
    world, params = small_world()
    world.providers.capability[0] = 0.6, 0, 0, 0, 0, 0  # it expects 0.1
    world.evaluator.score[0], world.evaluator.scored[GENERAL] = 0.6, True
    learning.update_beliefs(world, params)
    step = 0.15 * 0.5 * 0.6
    assert world.providers.belief[0, GENERAL] == approx((UNIFORM + step * np.eye(6)[0]) / (1 + step))
    assert world.providers.belief[0, CODING] == approx(UNIFORM)


def test_open_weights_pull_rivals_toward_the_public_weights_of_active_benchmarks():
    world, params = small_world(privacy="private_only")
    world.market.share[OPEN] = 0.5
    suite.retire(world.evaluator, CODING)
    learning.broadcast(world, params)
    public = np.array([0.35, 0.08, 0.30, 0.05, 0.20, 0.02])
    assert world.providers.belief[0, GENERAL] == approx(0.85 / 6 + 0.15 * public)
    assert world.providers.belief[0, CODING] == approx(UNIFORM)
    assert world.providers.belief[OPEN, GENERAL] == approx(UNIFORM)
