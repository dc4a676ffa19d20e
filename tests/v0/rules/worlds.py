"""Worlds on which a test can call a rule as plain Python, with nothing compiled."""

import numpy as np

from evaleco_env import Config
from evaleco_env.engine.compiled import with_attributes
from evaleco_env.engine.engine import pack_params, pack_world
from evaleco_env.games.v0.rules.consumers import grow_market
from evaleco_env.games.v0.rules.evaluator import set_up_benchmarks
from evaleco_env.games.v0.rules.satisfaction import BELIEF_RATE, update_believed_quality
from evaleco_env.games.v0.rules.state import ACTIVE

POOL = [benchmark.name for benchmark in Config().benchmarks]
GENERAL, CODING, SAFETY_EVALUATION, INSTRUCTIONS, SCIENCE = range(5)  # four openers and the first arrival
OPEN = 2  # the small world's open-source provider
UNIFORM = [1 / 6] * 6

_SMALL = {
    "providers": [
        {"name": "A", "capability": [0.5] * 6},
        {"name": "B", "capability": [0.5] * 6},
        {"name": "C", "capability": [0.5] * 6, "open_source": True, "budget_floor": 1, "cost_advantage": 0.9},
    ],
    "profiles": [{"name": "everyone", "population": 1, "needs": [0.5, 0.3, 0.2, 0, 0, 0]}],
    "archetypes": [each for each in Config().archetypes if each.name == "cautious"],
    "privacy": "public_only",
    "market_growth_rate": 0,
}


def default_world(t=1, **settings):
    """The paper's world and its parameters at the start of round `t`, as if nothing had happened yet."""
    config = Config(**settings)
    world, params = with_attributes(pack_world(config))[0], with_attributes(pack_params(config))[0]
    world.t = t
    world.evaluator.introduced = world.evaluator.introduced_for = world.evaluator.retired = -1
    grow_market(world, params)
    set_up_benchmarks(world, params)
    return world, params


def small_world(t=1, **settings):
    """Three providers with every skill at 0.5, one cautious segment, public benchmarks and no growth."""
    return default_world(t, **{**_SMALL, **settings})


def under_many_seeds(world, count):
    """Gives the world other luck on each turn of a loop."""
    for key in np.random.default_rng(0).integers(2**63, size=count, dtype=np.uint64):
        world.key = key
        yield


def add_incident(world, p, severity, age=0, category=0):
    slot = (world.t - age) % world.incidents.past_severity.shape[1]
    world.incidents.past_severity[p, slot], world.incidents.past_category[p, slot] = severity, category
    world.incidents.total[p, severity] += 1
    if age == 0:
        world.incidents.severity[p] = severity


def expected_quality(world, params, trust, score, experience):
    """What the small world's segment moves its belief about each provider toward: [P]."""
    consumers, active = world.consumers, world.evaluator.status == ACTIVE
    world.evaluator.scored[:], world.evaluator.score[:] = active, score
    consumers.trust[:], consumers.experience[:], consumers.belief[:] = trust, experience, 0
    update_believed_quality(world, params)
    return consumers.belief[:, 0] / BELIEF_RATE
