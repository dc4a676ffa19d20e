"""The invariants, over random worlds and extreme actions. soak.py checks the same for far longer."""

import copy
import pickle
from functools import cache

import numpy as np
import pytest

from tests.envs.helpers import run_python, same
from tests.v0.properties.invariants import Watched, batch_of
from tests.v0.properties.random_worlds import LONGEST_GAME, extreme_actions, random_config

WORLDS = 48


@cache
def worlds(seed):
    rng = np.random.default_rng(seed)
    return [random_config(rng) for _ in range(WORLDS)]


@pytest.mark.parametrize("seed", range(3))
def test_extreme_actions_break_nothing(seed):
    watched = Watched(worlds(seed), seed)
    for _ in range(LONGEST_GAME):
        watched.step()


def test_the_heuristics_break_nothing():
    watched = Watched(worlds(0), 3, agents="provider_0")
    for _ in range(LONGEST_GAME):
        watched.step()


@pytest.mark.parametrize("copier", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_copies_continue_identically(copier):
    env, rng = batch_of(worlds(1), agents=("provider_0", "regulator")), np.random.default_rng(4)
    env.reset(4)
    for _ in range(5):
        twin = copier(env)
        for _ in range(7):
            actions = extreme_actions(rng, env)
            assert same(env.step(actions), twin.step(actions))


@pytest.mark.slow
def test_the_smallest_worlds_hold_in_plain_python_which_checks_every_index():
    code = """
import numpy as np
from tests.v0.properties.invariants import Watched
from tests.v0.properties.random_worlds import Sizes, random_config

rng = np.random.default_rng(5)
watched = Watched([random_config(rng, Sizes(2, 1, 1, 1), longest=12) for _ in range(12)], 5)
for _ in range(12):
    watched.step()
"""
    run_python(code, NUMBA_DISABLE_JIT="1")


@pytest.mark.parametrize(
    ("actor", "field", "value", "complaint"),
    [
        ("market", "share", 0.5, "market shares sum to 1"),
        ("media", "pressure", np.nan, "media.pressure is finite"),
        ("funders", "stake", 0.9, "no more than its budget"),
        ("consumers", "trust", 1.5, "trust is from 0 to 1"),
    ],
)
def test_a_broken_world_is_noticed(actor, field, value, complaint):
    watched = Watched(worlds(0)[:2], 0)
    watched.game.engine.worlds[actor][field][1] = value
    with pytest.raises(AssertionError, match=complaint):
        watched.check()
