"""The invariants, over worlds drawn from the config's own limits and under extreme actions."""

import numpy as np
import pytest

from evaleco_env import ConfigError, ecosystem_v1
from evaleco_env.engine.config.scenario import Scenario
from evaleco_env.envs.batched import BatchedEnv
from evaleco_env.envs.spec import SimulationSpec
from evaleco_env.games.common.sizes import Sizes
from tests.envs.helpers import ROLES, run_python
from tests.v0.properties.random_worlds import (
    DEFAULT_SIZES,
    choose,
    extreme_actions,
    random_actors,
    random_fields,
)

SCHEMA = ecosystem_v1.Config.model_json_schema()
FRACTIONS = (
    "market_share",
    "adoption",
    "score",
    "hazard",
    "capability",
    "trust",
    "needs",
    "stakes",
    "polish",
)


def random_config(rng, sizes, longest):
    while True:
        rounds = int(rng.integers(2, longest + 1))
        settings = random_fields(rng, SCHEMA, choose(rng, [0.1, 0.5, 1])) | {"rounds": rounds}
        if sizes != DEFAULT_SIZES or rng.random() < 0.5:
            actors = random_actors(rng, sizes, rounds)
            settings |= {key: each for key, each in actors.items() if key in SCHEMA["properties"]}
        try:
            return ecosystem_v1.Config(**settings)
        except ConfigError:
            continue


def watch(seed, agents=ROLES, policy="heuristic", sizes=DEFAULT_SIZES, worlds=40, steps=70):
    rng = np.random.default_rng(seed)
    scenarios = tuple(Scenario.of("baseline", random_config(rng, sizes, steps)) for _ in range(worlds))
    others = {role: policy for role in ROLES if role not in agents}
    env = BatchedEnv(SimulationSpec(scenarios, agents, others, None, num_worlds=worlds), None)
    env._simulation.reset(seed)  # which, unlike `env.reset`, takes settings that have no effect
    batch = env._simulation.engine.batch
    for _ in range(steps):
        observations, rewards, *_ = env.step(extreme_actions(rng, env))
        spaces = env.observation_spaces | {"state": env.state_space}
        for name, seen in (observations | {"state": env.state()}).items():
            assert (seen >= spaces[name].low).all() and (seen <= spaces[name].high).all(), name
            assert (spaces[name].high == 1).all() and seen.dtype == np.float32
        for name, values in ({name: getattr(batch, name) for name in dir(batch)} | rewards).items():
            assert np.isfinite(values).all(), name
            assert name not in FRACTIONS or (values.min() >= 0 and values.max() <= 1), name
        for values, axis in (
            (batch.market_share, 1),
            (batch.segment_share, 1),
            (batch.portfolio, 2),
            (batch.needs, 1),
        ):
            np.testing.assert_allclose(values.sum(axis), 1, atol=1e-4)
        assert (np.take_along_axis(batch.benchmark_scored, batch.listed, 1) == 1).all()
        assert (batch.benchmark_scored.sum(axis=1) == 3).all()


@pytest.mark.parametrize("seed", range(3))
def test_extreme_actions_break_nothing(seed):
    watch(seed)


@pytest.mark.parametrize("policy", ["heuristic", "blind", "feedback"])
def test_the_policies_break_nothing(policy):
    watch(3, ("provider_0",), policy)


@pytest.mark.slow
def test_the_smallest_worlds_hold_in_plain_python_which_checks_every_index():
    sizes = Sizes(providers=2, benchmarks=4, segments=1, funders=1)
    code = f"""
from tests.v1.test_random_worlds import *
for agents, policy in ((ROLES, None), (("provider_0",), "heuristic"), (("provider_0",), "blind")):
    watch(5, agents, policy, {sizes}, worlds=6, steps=12)
"""
    run_python(code, NUMBA_DISABLE_JIT="1")
