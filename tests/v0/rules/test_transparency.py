"""The mandate: who discloses what, and what users and the media make of it."""

import numpy as np
import pytest
from pytest import approx

from evaleco_env.games.common.terms import SAFETY
from evaleco_env.games.v0.mechanisms.transparency import rules as transparency
from evaleco_env.games.v0.rules import media
from tests.v0.rules.worlds import default_world, expected_quality, small_world

ROSTER = [
    {"name": name, "capability": [0.5] * 6, "mandate_tier": tier}
    for name, tier in (("A", "sb53"), ("B", "sb53"), ("C", "universal"))
]
SAFETY_MINDED = [{"name": "everyone", "population": 1, "needs": [0.6, 0, 0, 0.4, 0, 0]}]


def mandated(**settings):
    return small_world(
        transparency_mandate_scope="sb53", providers=ROSTER, profiles=SAFETY_MINDED, **settings
    )


def play(world, params, allocations):
    """Everyone's safety allocation in each round from 1 on; returns what stands disclosed after each."""
    disclosed = []
    for world.t, allocation in enumerate(allocations, 1):
        world.providers.portfolio[:, SAFETY] = allocation
        transparency.disclose_safety(world, params)
        disclosed.append(world.disclosures.safety.copy())
    return np.array(disclosed)


@pytest.mark.parametrize(("scope", "covered"), [("none", 0), ("sb53", 4), ("eu_art55", 5), ("universal", 6)])
def test_each_scope_covers_the_designs_providers(scope, covered):
    _, params = default_world(transparency_mandate_scope=scope)
    assert params.covered.tolist() == [1] * covered + [0] * (6 - covered)


def test_the_covered_publish_their_three_round_mean_in_every_third_round():
    disclosed = play(*mandated(), [0.1, 0.2, 0.6, 0.2, 0.2, 0.8, 0.7])
    assert disclosed[:, 0] == approx([0, 0, 0.3, 0.3, 0.3, 0.4, 0.4]) and not disclosed[:, 2].any()
    assert play(*mandated(transparency_disclosure_interval=2), [0.1, 0.2, 0.6, 0.2])[:, 0] == approx(
        [0, 0.15, 0.15, 0.4]
    )


@pytest.mark.parametrize(("then", "tone"), [([], 0), ([0.36], 0.1), ([0.35], 0), ([0.25], 0), ([0.24], -0.1)])
def test_the_media_covers_a_change_of_more_than_five_points(then, tone):
    world, params = mandated(transparency_disclosure_interval=1)
    play(world, params, [0.3, *then])
    media.cover_case_studies(world, params)
    assert world.media.tone[:3] == approx([tone, tone, 0])


@pytest.mark.parametrize(
    ("trust", "settings", "covered"),
    [
        (0.5, {}, 0.3 * 0.8 + 0.2 * 0.3 * 0.4 + 0.5 * 0.6),  # T = 0.5 × 0.4
        (0.5, {"transparency_weight_from": "experience"}, 0.5 * 0.8 + 0.2 * 0.3 * 0.4 + 0.3 * 0.6),
        (0.85, {"transparency_weight_from": "experience"}, 0.85 * 0.8 + 0.15 * 0.3 * 0.4),  # not 0.34
        (0.5, {"disclosure_is_relative": True}, 0.7 + 0.2 * 0.4 * (0.3 - 0.25)),
    ],
)
def test_users_weigh_a_disclosure_and_only_once_there_is_one(trust, settings, covered):
    world, params = mandated(**settings)
    exempt = trust * 0.8 + (1 - trust) * 0.6
    assert expected_quality(world, params, trust, score=0.8, experience=0.6) == approx([exempt] * 3)
    play(world, params, [(0.3, 0.2, 0.9)] * 3)
    assert expected_quality(world, params, trust, score=0.8, experience=0.6)[::2] == approx([covered, exempt])
