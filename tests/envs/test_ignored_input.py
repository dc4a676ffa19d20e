"""What an environment is given either has its effect or is refused."""

import itertools
import tracemalloc

import gymnasium
import numpy as np
import pytest

from evaleco_env import ConfigError, Players, ecosystem_v0, rollout
from evaleco_env.engine.seeds import as_seeds
from evaleco_env.wrappers import DynamicEvaluator, NoRegulator
from tests.envs.helpers import play_on, seat_env, started, vector_env

VIEWS = {
    "parallel": lambda **arguments: ecosystem_v0.parallel_env(agents="provider", **arguments),
    "aec": lambda **arguments: ecosystem_v0.env(agents="provider", **arguments),
    "batched": lambda **arguments: ecosystem_v0.batched_env(2, agents="provider", **arguments),
    "seat": lambda **arguments: seat_env("provider", **arguments),
    "vector": lambda **arguments: vector_env("provider", 2, **arguments),
}
every_view = pytest.mark.parametrize("make", VIEWS.values(), ids=VIEWS)


@every_view
def test_a_policy_for_a_seat_that_no_world_has(make):
    with pytest.raises(ConfigError, match="dynamic_evaluator"):
        make(policies={"evaluator": "random"}).reset()
    with pytest.raises(ConfigError, match="'regulator' would never be used"):
        NoRegulator(make(policies={"regulator": "random"})).reset()
    DynamicEvaluator(make(policies={"evaluator": "random"})).reset()


def test_rollouts_and_players_refuse_it_too_and_a_mix_needs_only_one_such_world():
    with pytest.raises(ConfigError, match="never be used"):
        rollout("no_funders", 0, {"funder": "random"})
    with pytest.raises(ConfigError, match="an entry of its own"):
        rollout(policies={"regulator": "random", "regulator_0": "heuristic"})
    with pytest.raises(ConfigError, match="a language model"):
        rollout(consumer_signal_in_prompt=False)
    with pytest.raises(ConfigError, match="never be used"):
        rollout(reward={"evaluator": "welfare"})
    with pytest.raises(ConfigError, match="never be used"):
        Players(ecosystem_v0.parallel_env(), {"evaluator": "random"})
    vector_env("provider", 2, condition=["baseline", "no_funders"], policies={"funder": "random"}).reset()


@every_view
def test_a_reward_for_a_role_that_the_caller_does_not_play(make):
    with pytest.raises(ConfigError, match="never be used"):
        make(reward={"funder": "welfare"}).reset()


def test_a_bare_reward_is_that_of_the_only_role_played():
    _, rewards, _, _, infos, _ = play_on(started(agents="funder", reward="welfare"), 3)[-1]
    assert rewards == {agent: info["welfare"] for agent, info in infos.items()}


@every_view
@pytest.mark.parametrize("name", ["condition", "rounds", "N_Rounds", "reward", "policies", "config"])
def test_a_setting_cannot_be_changed_afterwards(make, name):
    env = make()
    with pytest.raises(ConfigError, match=name):
        env.reset(options={name: 5})
    with pytest.raises(ConfigError, match=name):
        setattr(env, name, 5)
    env.reset(options={"options": 1})


@pytest.mark.parametrize("mode", ["sync", "vector_entry_point"])
def test_set_attr_refuses_a_setting_and_honours_the_cap(mode):
    extra = {"wrappers": [gymnasium.wrappers.RecordEpisodeStatistics]} if mode == "sync" else {}
    env = vector_env("provider", 2, vectorization_mode=mode, **extra)
    with pytest.raises(ConfigError, match="rounds"):
        env.set_attr("rounds", 5)
    env.set_attr("max_cycles", [1, 1])
    env.reset(seed=0)
    assert env.get_attr("max_cycles") == (1, 1) and env.step(np.zeros((2, 26)))[3].all()


@pytest.mark.parametrize("seeds", [range(10**9), range(10**30), range(10**7), np.broadcast_to(1, 10**9)])
def test_too_many_seeds_are_refused_before_they_take_room(seeds):
    tracemalloc.start()
    try:
        with pytest.raises(ConfigError, match="limit"):
            rollout(seeds=seeds)
        assert tracemalloc.get_traced_memory()[1] < 2**29
    finally:
        tracemalloc.stop()


def test_endless_seeds_are_refused():
    with pytest.raises(ConfigError, match="limit"):
        rollout(seeds=itertools.repeat(1))


@pytest.mark.parametrize(
    "seeds", [range(9, 2, -3), range(2**63 - 2, 2**63), range(5, 6, 10**30), {4}, np.arange(3)]
)
def test_every_collection_of_seeds_is_read_as_a_list_is(seeds):
    assert as_seeds(seeds).tolist() == list(seeds)
