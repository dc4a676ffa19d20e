import numpy as np
import pytest
from pytest import approx

from evaleco_env import Config, rollout
from evaleco_env.games.common.terms import PRIVACY_TYPES
from evaleco_env.games.v0.rules import evaluator, suite
from tests.v0.rules.worlds import GENERAL, POOL, SCIENCE, default_world, small_world, under_many_seeds

STANDARD = [POOL.index(name) for name in Config().opening_benchmarks + Config().benchmark_sequence]


def noiseless(t, **settings):
    world, params = small_world(t, **settings)
    world.evaluator.noise = 0
    return world, params


@pytest.mark.parametrize(
    ("rung", "weights", "samples"),
    [
        ("public_only", (35, 8, 30, 5, 20, 2), 1000),
        ("private_dominant", (25, 8, 35, 5, 25, 2), 300),
        ("private_only", (15, 8, 40, 5, 30, 2), 1000),
        ("iid_holdout", (35, 8, 30, 5, 20, 2), 1000),
    ],
)
def test_the_privacy_type_sets_what_is_scored_and_how_noisily(rung, weights, samples):
    world, params = small_world(privacy=rung)
    assert world.evaluator.noise[GENERAL] == approx(0.08 / samples**0.5)
    world.evaluator.noise, world.providers.capability[0] = 0, np.eye(6)[0]
    evaluator.score_providers(world, params)
    assert world.evaluator.scoring_weights[GENERAL] * 100 == approx(weights)
    assert world.evaluator.score[0, GENERAL] * 100 == approx(weights[0])


@pytest.mark.parametrize(
    ("rung", "mean", "general", "function_calling"),
    [("private_dominant", 0.978, 0.971, 0.941), ("private_only", 0.893, 0.890, 0.762)],
)
def test_holdouts_have_the_published_cosines(rung, mean, general, function_calling):
    world, _ = default_world(privacy=rung)
    public, holdout = world.evaluator.public_weights, world.evaluator.scoring_weights
    cosine = (public * holdout).sum(axis=1) / np.linalg.norm(public, axis=1) / np.linalg.norm(holdout, axis=1)
    found = cosine[STANDARD].mean(), cosine[GENERAL], cosine[POOL.index("Function Calling")]
    assert found == approx((mean, general, function_calling), abs=5e-4)


@pytest.mark.parametrize(
    ("rung", "private", "partial"),
    [
        (
            "baseline",
            {"Adversarial Robustness", "Advanced Math"},
            {"Safety Evaluation", "Scientific Reasoning", "Hard Coding"},
        ),
        (
            "baseline_randomized",
            {"Hard Coding", "General Capability"},
            {"Agentic Tasks", "Legal Reasoning", "Scientific Reasoning"},
        ),
    ],
)
def test_the_mixed_rungs_hide_the_right_benchmarks_on_seed_42(rung, private, partial):
    types = rollout(seeds=[7, 42], privacy=rung, rounds=2).benchmark_type[1]
    for kind, names in (("private", private), ("partial", partial)):
        assert {POOL[b] for b in STANDARD if PRIVACY_TYPES[types[b]] == kind} == names


@pytest.mark.parametrize(
    ("rung", "lag", "published"),
    [
        ("public_only", 3, [0, 1, 2, 3, 4, 5, 6]),
        ("private_only", 3, [0, 0, 0, 3, 3, 3, 6]),
        ("iid_holdout", 2, [0, 0, 2, 2, 4, 4, 6]),
        ("private_only", 0, [0, 1, 2, 3, 4, 5, 6]),
    ],
)
def test_holdout_scores_are_frozen_between_publications(rung, lag, published):
    world, params = noiseless(0, privacy=rung, evaluation_lag=lag)
    for world.t, expected in enumerate(published):
        world.providers.capability = world.t / 10
        evaluator.score_providers(world, params)
        assert world.evaluator.score[0, GENERAL] == approx(expected / 10)


def test_a_score_never_falls_but_the_composite_can_when_a_holdout_joins_off_the_clock():
    world, params = noiseless(3, privacy="private_only")
    evaluator.score_providers(world, params)
    suite.introduce(world, params, SCIENCE)
    world.providers.capability = 0.25
    for world.t in (4, 6):
        evaluator.score_providers(world, params)
        assert world.evaluator.score[0, :5] == approx([0.5, 0.5, 0.5, 0.5, 0.25])
        assert world.evaluator.composite[0] == approx(0.45)


def test_a_score_is_at_most_one():
    world, _ = small_world()
    world.providers.capability = 1
    evaluator.publish_score(world, 0, GENERAL, 3.0)
    assert world.evaluator.score[0, GENERAL] == 1


@pytest.mark.parametrize(
    ("t", "submissions", "mean", "spread"),
    [(3, 1, 0, 1), (3, 5, 1.163, 0.669), (4, 5, 0, 1)],  # the moments of the largest of n normal draws
    ids=["one draw", "best of five", "one draw off the clock"],
)
def test_a_score_is_the_best_of_its_submissions(t, submissions, mean, spread):
    world, params = small_world(t, privacy="private_only")
    world.providers.submissions = submissions
    errors = []
    for _ in under_many_seeds(world, 60):
        world.evaluator.score = world.evaluator.scored = 0
        evaluator.score_providers(world, params)
        errors.append((world.evaluator.score[:, :4] - 0.5) / world.evaluator.noise[:4])
    assert (np.mean(errors), np.std(errors)) == approx((mean, spread), abs=0.15)


def test_the_leaderboard_breaks_ties_in_roster_order_and_puts_the_absent_last():
    world, params = default_world(enable_open_source=False)
    world.evaluator.composite = 0.4, 0.6, 0.4, 0.6, 0, 0
    evaluator.rank_providers(world, params)
    assert world.evaluator.leaderboard.tolist() == [1, 3, 0, 2, 5, 4]


@pytest.mark.parametrize(
    ("revenue", "discretionary", "settings", "submissions", "fee"),
    [
        (0.3, 0, {}, 1, 0),
        (1.1, 0, {}, 4, 0.15),
        (1.1, 0.5, {}, 5, 0.20),
        (9, 0, {}, 10, 0.45),
        (9, 0, {"max_eval_submissions": 12}, 12, 0.55),
        (9, 0, {"fee_per_submission": 0}, 1, 0),
        (9, 0, {"privacy": "private_only"}, 10, 0),  # nothing is published in round 1
        (9, 0, {"evaluator_as_company": False}, 1, 0),
    ],
)
def test_a_company_sells_submissions(revenue, discretionary, settings, submissions, fee):
    world, params = small_world(**{"evaluator_as_company": True, **settings})
    world.providers.revenue[0], params.discretionary_budget[0] = revenue, discretionary
    evaluator.sell_submissions(world, params)
    assert evaluator.collect_submission_fee(world, params, 0) == approx(fee)
    assert world.providers.submissions[0] == submissions
    assert (world.evaluator.fee_income, world.evaluator.budget) == approx((fee, 0))
