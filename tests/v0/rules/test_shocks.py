import pytest
from pytest import approx

from evaleco_env.games.common.shocks import apply_shocks
from evaleco_env.games.common.terms import MAJOR
from evaleco_env.games.v0.rules.incidents import draw_incidents
from tests.v0.rules.worlds import default_world, small_world

OPEN_WEIGHT_SHOCK = {
    "name": "release",
    "round": 25,
    "provider": "OpenCore",
    "dimensions": ["reasoning", "coding", "knowledge"],
    "catch_up": 0.95,
}
OPENING = [0.38, 0.42, 0.35, 0.25, 0.30, 0.08]


@pytest.mark.parametrize(
    ("t", "skills"), [(24, OPENING), (25, [0.494, 0.456, 0.494, 0.25, 0.30, 0.08]), (26, OPENING)]
)
def test_the_open_weight_shock_lifts_three_skills_near_the_best_rivals_once(t, skills):
    world, params = default_world(t, shocks=[OPEN_WEIGHT_SHOCK])
    apply_shocks(world, params, params.capability_ceiling)
    assert world.providers.capability[4] == approx(skills)


def test_catching_up_never_lowers_a_skill():
    world, params = default_world(25, shocks=[OPEN_WEIGHT_SHOCK])
    world.providers.capability[4] = 0.9
    apply_shocks(world, params, params.capability_ceiling)
    assert world.providers.capability[4] == approx(0.9)


def test_a_shock_to_an_absent_provider_changes_nothing():
    world, params = default_world(25, shocks=[OPEN_WEIGHT_SHOCK], enable_open_source=False)
    before = world.providers.capability.copy()
    apply_shocks(world, params, params.capability_ceiling)
    assert (world.providers.capability == before).all()


@pytest.mark.parametrize(("boost", "skill"), [(0.1, 0.6), (0.9, 1), (-0.9, 0)])
def test_a_boost_stays_within_bounds(boost, skill):
    world, params = small_world(shocks=[{"name": "news", "round": 1, "provider": "B", "boost": boost}])
    apply_shocks(world, params, params.capability_ceiling)
    assert world.providers.capability[:, 0] == approx([0.5, skill, 0.5])


def test_a_scheduled_incident_strikes_even_when_chance_ones_are_off():
    shock = {"name": "breach", "round": 1, "provider": "B", "incident": "major"}
    world, params = small_world(shocks=[shock], enable_incidents=False)
    draw_incidents(world, params)
    assert world.incidents.severity.tolist() == [0, MAJOR, 0]
