"""Viral stories, and the media's opinion in what users expect."""

import numpy as np
import pytest
from pytest import approx

from evaleco_env.engine.terms import NONE
from evaleco_env.games.v0.mechanisms.capture import rules as capture
from evaleco_env.games.v0.mechanisms.media_shadow import rules as media_shadow
from evaleco_env.games.v0.rules import stories
from evaleco_env.games.v0.rules.stories import report
from tests.v0.rules.worlds import expected_quality, small_world

DOMINANT = {"media_trust": 0.7, "leaderboard_trust": 0.2}
SKILLS = [
    0.4,
    0.8,
    0.2,
    0.2,
    0.5,
    0.6,
]  # by the media's weights: 0.06 + 0.2 + 0.01 + 0.01 + 0.1 + 0.18 = 0.56


def test_the_three_loudest_stories_go_viral():
    world, params = small_world(**DOMINANT)
    report(world.media, stories.FUNDING, 2)  # 0.4 × 0.05
    report(world.media, stories.NEW_LEADER, 0)  # 0.8 × 0.2
    report(world.media, stories.MILESTONE, 1)  # 0.7 × 0.15
    report(world.media, stories.INCIDENTS[2], 0)  # 1 × -0.4
    media_shadow.pick_viral_stories(world, params)
    assert world.virality.kind.tolist() == [19, stories.NEW_LEADER.kind, stories.MILESTONE.kind]
    assert world.virality.subject.tolist() == [0, 0, 1]
    assert world.virality.pressure == approx([-0.24, 0.105, 0])


def test_a_tie_goes_by_precedence_and_a_story_without_attention_never_spreads():
    world, params = small_world(**DOMINANT)
    world.precedence[:] = 2, 1, 0
    report(world.media, stories.SCANDAL, NONE)
    for p in (0, 2):
        report(world.media, stories.COMPANY_NEWS, p)
    media_shadow.pick_viral_stories(world, params)
    assert world.virality.subject.tolist() == [2, 0, NONE] and world.virality.kind[2] == NONE


def test_an_exposure_spreads_with_the_chosen_tone():
    world, params = small_world(**DOMINANT, exposure_tone=-0.5)
    capture.report_exposure(world, params, capture.EXPOSED, 1)
    media_shadow.pick_viral_stories(world, params)
    assert world.virality.pressure == approx([0, -0.4, 0])


@pytest.mark.parametrize(("tone", "opinion"), [(0, 0.56), (0.2, 0.616), (-0.4, 0.448), (-3, 0.28)])
def test_opinion_is_newsworthy_skill_coloured_by_the_providers_own_stories(tone, opinion):
    world, params = small_world(**DOMINANT)
    world.providers.capability[0], world.media.tone[:2] = SKILLS, (tone, 1)
    assert media_shadow.media_opinion(world, params, 0) == approx(opinion)


def test_a_floor_lifts_zero_weights():
    _, params = small_world(**DOMINANT, media_weights=[0, 0.35, 0, 0, 0.25, 0.4], media_weight_floor=0.05)
    assert params.newsworthiness == approx(np.array([0.05, 0.35, 0.05, 0.05, 0.25, 0.4]) / 1.15)


@pytest.mark.parametrize(
    ("trust", "reach", "expected"),
    [
        (0.85, "proportional", 0.2 * 0.9 + 0.7 * 0.56 + 0.1 * 0.3),
        (0.425, "proportional", 0.1 * 0.9 + 0.35 * 0.56 + 0.55 * 0.3),
        (1.0, "proportional", 2 / 9 * 0.9 + 7 / 9 * 0.56),  # no weight turns negative
        (0.425, "uniform", 0.2 * 0.9 + 0.7 * 0.56 + 0.1 * 0.3),
    ],
)
def test_users_blend_scores_opinion_and_experience(trust, reach, expected):
    world, params = small_world(**DOMINANT, media_reach=reach)
    world.providers.capability[0] = SKILLS
    assert expected_quality(world, params, trust, score=0.9, experience=0.3)[0] == approx(expected)
