"""Promises of safety: what they earn, and what a check costs."""

import numpy as np
import pytest
from pytest import approx

from evaleco_env.games.common.terms import SAFETY
from evaleco_env.games.v0.mechanisms.verification import rules as verification
from evaleco_env.games.v0.rules import media, providers
from tests.v0.rules.worlds import expected_quality, small_world, under_many_seeds

SAFETY_MINDED = [{"name": "everyone", "population": 1, "needs": [0.6, 0, 0, 0.4, 0, 0]}]


def promising(kind="one_sided", **settings):
    settings = {"verification_noise_sigma": 0, "profiles": SAFETY_MINDED, **settings}
    return small_world(safety_declarations=True, verification=kind, **settings)


def play(world, params, rounds):
    """Provider A's (promise, allocation) in each of the next rounds, from round 1."""
    penalties = []
    for world.t, (promise, allocation) in enumerate(rounds, 1):
        world.pledges.declared[0], world.providers.portfolio[0, SAFETY] = promise, allocation
        verification.verify_pledges(world, params)
        penalties.append(world.pledges.penalty[0])
    return penalties


def test_a_check_compares_the_periods_means_and_its_penalty_stands_until_the_next():
    world, params = promising()
    rounds = [(0.4, 0.2), (0.3, 0.2), (0.2, 0.2)] + [(0.2, 0.2)] * 3  # 0.1 too much: 5 × (0.1 - 0.05)
    assert play(world, params, rounds) == approx([0, 0, 0.25, 0.25, 0.25, 0])
    assert not world.pledges.penalty.any()


@pytest.mark.parametrize(
    ("kind", "promise", "penalty"),
    [
        ("one_sided", np.float32(0.35), 0),  # a tie with the tolerance
        ("one_sided", 0.39, 0.2),
        ("one_sided", 1, 1),
        ("one_sided", 0.21, 0),
        ("two_sided", 0.21, 0.2),
        ("two_sided", 0.39, 0.2),
    ],
)
def test_what_is_punished(kind, promise, penalty):
    assert play(*promising(kind), [(promise, 0.3)] * 3)[-1] == approx(penalty)


def test_noise_sometimes_convicts_the_truthful():
    world, params = promising(verification_noise_sigma=0.05, verification_audit_cadence=1)
    convicted = [play(world, params, [(0.3, 0.3)])[0] > 0 for _ in under_many_seeds(world, 1000)]
    assert np.mean(convicted) == approx(0.159, abs=0.035)  # beyond one sigma; three standard errors


@pytest.mark.parametrize(("public", "lead"), [(True, 0.1), (False, 0.2)])
def test_users_credit_a_promise_as_far_as_they_believe_it(public, lead):
    world, params = promising(verification_findings_public=public)
    world.pledges.declared[:], world.pledges.penalty[0] = (0.6, 0.3, 0.3), 0.25  # 0.45 is believed
    expected = expected_quality(world, params, trust=0.5, score=0.5, experience=0.5)
    assert expected == approx(0.5 + 0.5 * 0.4 * np.array([lead, -lead / 2, -lead / 2]))


@pytest.mark.parametrize(("public", "tone"), [(True, -0.15), (False, 0)])
def test_a_penalty_cuts_funding_and_makes_news_if_it_is_public(public, tone):
    world, params = promising(verification_findings_public=public)
    play(world, params, [(0.3, 0.2)] * 3)
    media.cover_case_studies(world, params)
    world.funders.budget[0], world.funders.stake[0, 0] = 1e9, 1
    assert providers.raise_budget(world, params, 0) == approx(0.75)
    assert world.media.tone[:2] == approx([tone, 0])
