import numpy as np
import pytest
from pytest import approx

from evaleco_env.engine.terms import NONE
from evaleco_env.games.common.terms import (
    ADVISORY,
    AUDIT,
    COMMITMENT,
    CRITICAL,
    DISCLOSURE,
    EMERGENCY,
    MAJOR,
    MINOR,
    SANCTION,
)
from evaleco_env.games.v0.rules import regulator
from evaleco_env.games.v0.rules.regulator import regulator_acts
from tests.v0.rules.worlds import OPEN, add_incident, default_world, small_world


def after(lever, **settings):
    """A world whose round 10 has closed with a lever, aimed at a provider with half of the market."""
    world, params = small_world(10, **settings)
    world.market.share[0] = 0.5
    add_incident(world, 0, CRITICAL)
    regulator_acts(world, params, lever, 0 if lever >= SANCTION else NONE)
    assert world.regulator.lever == lever
    return world, params


def over_the_next(rounds, world, measure):
    values = []
    for world.t in range(11, 11 + rounds):
        values.append(measure())
    return values


@pytest.mark.parametrize(
    ("taken", "then", "wait"),
    [
        (COMMITMENT, COMMITMENT, 3),
        (ADVISORY, ADVISORY, 4),
        (DISCLOSURE, DISCLOSURE, 6),
        (AUDIT, AUDIT, 8),
        (SANCTION, SANCTION, 10),
        (SANCTION, ADVISORY, 3),
        (SANCTION, EMERGENCY, 1),
        (EMERGENCY, EMERGENCY, 1),
        (EMERGENCY, AUDIT, 1),
    ],
)
def test_a_lever_waits_for_its_cooldown_and_the_gap_which_emergencies_ignore(taken, then, wait):
    world, params = after(taken)
    legal = over_the_next(12, world, lambda: regulator.is_legal(world, params, then, 0))
    assert legal == [False] * (wait - 1) + [True] * (13 - wait)


@pytest.mark.parametrize(
    ("t", "settings", "lever", "target"),
    [(5, {}, EMERGENCY, 1), (5, {"enable_open_source": False}, SANCTION, OPEN), (39, {}, AUDIT, NONE)],
    ids=["no critical incident there", "absent target", "last round"],
)
def test_an_illegal_lever_is_counted_and_does_nothing(t, settings, lever, target):
    world, params = small_world(t, **settings)
    world.incidents.severity = CRITICAL, MAJOR, 0
    regulator_acts(world, params, lever, target)
    assert (world.regulator.lever, world.regulator.masked_moves) == (NONE, 1)
    assert (world.regulator.last_used < 0).all()


def test_an_absent_regulator_does_nothing():
    world, params = small_world(enable_regulators=False)
    regulator_acts(world, params, COMMITMENT, NONE)
    assert (world.regulator.lever, world.providers.safety_boost.sum()) == (NONE, 0)


def test_a_lever_is_news_for_one_round():
    world, params = after(SANCTION)
    world.t += 1
    regulator_acts(world, params, NONE, NONE)
    assert (world.regulator.lever, world.regulator.target) == (NONE, NONE)


@pytest.mark.parametrize(("lever", "boost"), [(COMMITMENT, 0.15), (DISCLOSURE, 0.20), (AUDIT, 0)])
def test_commitments_and_disclosure_boost_everyones_safety_announcements(lever, boost):
    assert after(lever)[0].providers.safety_boost == approx(boost)


def test_an_advisory_cuts_the_trust_of_the_cautious_and_of_enterprises_down_to_a_floor():
    world, params = default_world()
    world.consumers.trust[5] = 0.1  # the second cautious segment, which the floor raises
    regulator_acts(world, params, ADVISORY, NONE)
    assert world.consumers.trust[:6] == approx([0.85, 0.35, 0.45, 0.85, 0.35, 0.15])
    assert world.consumers.trust[-3:] == approx([0.225, 0.405, 0.315])


@pytest.mark.parametrize(
    ("lever", "factors"),
    [(COMMITMENT, []), (ADVISORY, []), (EMERGENCY, []), (DISCLOSURE, [0.95] * 5), (AUDIT, [0.85] * 2)],
)
@pytest.mark.parametrize("p", [0, 1])
def test_market_wide_levers_slow_everyone_for_their_time(lever, factors, p):
    world, params = after(lever)
    found = over_the_next(8, world, lambda: regulator.efficiency(world, params, p))
    assert found == approx(factors + [1] * (8 - len(factors)))


@pytest.mark.parametrize(
    ("preset", "fine", "rounds"), [("us", 0.00375, 1), ("balanced", 0.055, 3), ("eu", 0.225, 6)]
)
def test_a_sanction_fines_its_target_and_scares_investors_for_one_round_less(preset, fine, rounds):
    world, params = after(SANCTION, regulator_preset=preset)
    flight = np.where(np.arange(8) < rounds - 1, 0.9, 1)
    fined = np.where(np.arange(8) < rounds, 1 - fine, 1)
    assert over_the_next(8, world, lambda: regulator.investor_flight(world, params, 0)) == approx(flight)
    found = over_the_next(8, world, lambda: regulator.efficiency(world, params, 0))
    assert found == approx(flight * fined, abs=1e-4)
    assert over_the_next(8, world, lambda: regulator.efficiency(world, params, 1)) == [1] * 8


@pytest.mark.parametrize(("share", "fine"), [(0.1234, 0.0555), (1, 0.4)])
def test_a_fine_is_rounded_and_capped(share, fine):
    world, params = small_world(regulator_preset="eu")
    world.market.share[0] = share
    regulator_acts(world, params, SANCTION, 0)
    assert world.regulator.fine[0] == fine


def test_overlapping_levers_multiply():
    world, params = after(DISCLOSURE)
    world.t = 13
    regulator_acts(world, params, AUDIT, NONE)
    world.t = 14
    assert regulator.efficiency(world, params, 0) == approx(0.95 * 0.85)


@pytest.mark.parametrize(("preset", "stands"), [("us", False), ("balanced", True), ("eu", True)])
def test_the_us_reform_of_round_24_lifts_sanctions(preset, stands):
    world, params = small_world(24, regulator_preset=preset)
    world.regulator.sanctioned_until[0] = 30
    regulator_acts(world, params, NONE, NONE)
    assert regulator.is_sanctioned(world, 0, 25) == stands


@pytest.mark.parametrize(("count", "lever", "guided"), [(1, NONE, 0), (2, NONE, 1), (2, EMERGENCY, 0)])
def test_two_incidents_put_open_source_under_guidance_unless_an_emergency_comes_first(count, lever, guided):
    world, params = small_world()
    world.incidents.total[:, MINOR], world.incidents.severity[0] = count, CRITICAL
    regulator_acts(world, params, lever, 0)
    assert world.regulator.liability_guidance.tolist() == [0, 0, guided]
