"""A copy shares what never changes with its original, and nothing else."""

import copy

import gymnasium
import numpy as np
import pytest

from evaleco_env import Mechanism, Players, Policy, ecosystem_v0, ecosystem_v1
from evaleco_env.ecosystem_v0 import parallel_env


class Drifting(Policy):
    """It keeps a generator in itself, which a policy should not do, and some will."""

    def __init__(self):
        self.random = np.random.default_rng(0)

    def act(self, observations, memory):
        size = observations.seats.layout.action_sizes["provider"]
        return self.random.uniform(-1, 1, (len(observations), size))


class Tally(Mechanism):
    rounds = 0

    def apply(self, worlds):
        self.rounds += 1
        worlds.budget_change[:, 0] = self.rounds / 100


def played(env, steps):
    return [env.step(env.action_space.sample())[0].tobytes() for _ in range(steps)]


@pytest.mark.parametrize("game", ["v0", "v1"])
def test_playing_a_copy_or_a_fork_leaves_the_original_its_future(game):
    def under_way():
        env = gymnasium.make(
            f"EvalEco/Provider-{game}", policies={"provider_1": Drifting()}, mechanisms=[Tally()]
        )
        env.reset(seed=3)
        env.action_space.seed(4)
        played(env, 5)
        return env

    env, future = under_way(), played(under_way(), 12)
    twin, fork = copy.deepcopy(env), env.fork(9)
    assert played(twin, 12) == future != played(fork, 12)
    twin.tell("provider_0", "For the copy alone.")
    twin.reset(seed=8)
    assert (twin.batch.round, env.batch.round, fork.batch.round) == (0, 5, 17)
    assert played(env, 12) == future


@pytest.mark.parametrize("module", [ecosystem_v0, ecosystem_v1])
def test_a_copy_in_the_middle_of_a_turn_keeps_its_own_actions(module):
    env = module.env()
    env.reset(seed=0)
    actions = {agent: env.action_space(agent).sample() for agent in env.agents}
    for agent in env.agents[:3]:
        env.step(actions[agent])
    twin = copy.deepcopy(env)
    for each in (twin, env):
        for agent in each.agents[3:]:
            assert (each.agent_selection, each.batch.round) == (agent, 0)
            each.step(actions[agent])
    assert env.batch.round == 1 and np.array_equal(env.state(), twin.state())


@pytest.mark.parametrize("module", [ecosystem_v0, ecosystem_v1])
def test_later_decisions_do_not_change_the_actions_that_players_gave(module):
    env = module.parallel_env()
    observations, players, given, kept = env.reset(seed=0)[0], Players(env), [], []
    while env.agents:
        given.append(players.act(observations))
        kept.append(copy.deepcopy(given[-1]))
        observations = env.step(given[-1])[0]
    np.testing.assert_equal(given, kept)
    assert not np.array_equal(given[0]["provider_0"], given[-1]["provider_0"])


@pytest.mark.parametrize("kind", ["observation_space", "action_space"])
def test_bounds_edited_in_place_belong_to_that_space_alone(kind):
    env = parallel_env()
    high = getattr(env, kind)("provider_0").high
    before, high[0] = high[0], 9
    assert getattr(env, kind)("provider_1").high[0] == before
    assert getattr(parallel_env(), kind)("provider_0").high[0] == before
