"""What users of Gymnasium, SuperSuit and torch do with MPE2 or a stock vector environment."""

import copy
import pickle

import numpy as np
import pytest
import supersuit
from gymnasium import ActionWrapper, Wrapper, wrappers
from gymnasium.wrappers import vector

from evaleco_env import EvalEcoError, Players, ecosystem_v0
from tests.envs.helpers import same, seat_env, started, vector_env

LOW, HIGH = np.float32(0), np.float32(1)


class Halved(ActionWrapper):
    def action(self, action):
        return action / 2


class HalvedInStep(Wrapper):
    def step(self, action):
        return super().step(action / 2)


def share(env, seated=None):
    players, (observation, _) = Players(env if seated is None else seated), env.reset(seed=0)
    rewards = []
    for _ in range(10):
        observation, reward, *_ = env.step(players.act(observation))
        rewards.append(reward)
    return rewards


@pytest.mark.parametrize(
    "wrap",
    [
        wrappers.RecordEpisodeStatistics,
        type("Own", (Wrapper,), {}),
        wrappers.ClipAction,
        wrappers.FlattenObservation,
        lambda env: wrappers.DtypeObservation(env, np.float64),
        lambda env: wrappers.RescaleAction(env, -HIGH, HIGH),
    ],
)
def test_players_play_the_same_game_through_a_harmless_wrapper(wrap):
    assert share(wrap(seat_env("provider"))) == pytest.approx(share(seat_env("provider")), abs=1e-6)


@pytest.mark.parametrize(
    "wrap",
    [
        lambda env: wrappers.RescaleObservation(env, LOW, HIGH),
        lambda env: wrappers.RescaleAction(env, LOW, HIGH),
        lambda env: wrappers.ClipAction(wrappers.RescaleAction(env, LOW, HIGH)),
        lambda env: wrappers.FrameStackObservation(env, 2),
        wrappers.NormalizeObservation,
        Halved,
        HalvedInStep,
    ],
)
def test_players_refuse_a_wrapper_that_changes_the_scale(wrap):
    env = wrap(seat_env("provider"))
    with pytest.raises(EvalEcoError, match=type(env).__name__):
        share(env)


def test_players_notice_rescaled_observations_that_they_were_not_told_of():
    env = wrappers.NormalizeObservation(seat_env("provider"))
    with pytest.raises(EvalEcoError, match="wrapper"):
        share(env, env.unwrapped)


@pytest.mark.parametrize(
    "wrap",
    [
        lambda env: supersuit.scale_actions_v0(env, 2),
        lambda env: supersuit.normalize_obs_v0(env),
        lambda env: supersuit.frame_stack_v2(env, 2),
    ],
)
def test_players_refuse_supersuits_rescaling(wrap):
    with pytest.raises(EvalEcoError, match="wrapper"):
        share(wrap(ecosystem_v0.parallel_env(agents="provider")))


def test_supersuits_copies_of_a_seeded_environment_meet_different_luck():
    pytest.importorskip("stable_baselines3")
    env = supersuit.pettingzoo_env_to_vec_env_v1(started(agents="provider"))
    env = supersuit.concat_vec_envs_v1(env, 3, base_class="stable_baselines3")
    assert len({row.tobytes() for row in env.reset()[::6]}) == 3


@pytest.mark.parametrize("steps", [0, 2])
def test_a_copy_that_plays_on_still_shares_the_next_episode(steps):
    env = started(steps=steps)
    twins = [copy.deepcopy(env), pickle.loads(pickle.dumps(env))]
    actions = {agent: space.sample() for agent, space in env.action_spaces.items()}
    first, *others = ((each.step(actions), each.reset()) for each in (env, *twins))
    assert all(same(first, each) for each in others)


@pytest.mark.parametrize(
    "wrap",
    [
        lambda env: supersuit.pad_action_space_v0(supersuit.pad_observations_v0(env)),
        lambda env: supersuit.frame_skip_v0(env, 2),
        supersuit.flatten_v0,
        supersuit.clip_actions_v0,
    ],
)
def test_supersuits_wrappers_play_to_the_end(wrap):
    env = wrap(ecosystem_v0.parallel_env(continuous_actions=True, rounds=5))
    observations, _ = env.reset(seed=0)
    while env.agents:
        assert all(env.observation_space(agent).contains(seen) for agent, seen in observations.items())
        observations, _, terminated, *_ = env.step({a: env.action_space(a).sample() for a in env.agents})
    assert all(terminated.values())


@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
def test_a_tensor_with_a_gradient_is_an_action(dtype):
    torch = pytest.importorskip("torch")

    def play(env, action):
        env.reset(seed=0)
        return env.step(action)[:2]

    action = torch.full((2, 26), 0.5, dtype=getattr(torch, dtype), requires_grad=True)
    assert same(*(play(seat_env("provider"), each) for each in (action[0], np.full(26, 0.5))))
    assert same(*(play(vector_env("provider", 2), each) for each in (action, np.full((2, 26), 0.5))))
    aec = ecosystem_v0.env()
    aec.reset()
    aec.step(action[0])


def test_the_native_vector_environment_answers_as_gymnasiums_own_does():
    def use(mode):
        env = vector_env("regulator", 2, vectorization_mode=mode, max_episode_steps=2, render_mode="ansi")
        env.reset(seed=1)
        seen = [env.reset(seed=[None, 7])[0], *(env.step([0, 1])[:4] for _ in range(4))]
        names = ("render", "state", "action_masks", "episode_seed", "condition", "observation_space")
        return seen, env.render(), [env.call(name) for name in names], env.call("events", "regulator_0")

    assert same(use("vector_entry_point"), use("sync"))


@pytest.mark.parametrize(
    "wrap",
    [
        vector.RecordEpisodeStatistics,
        vector.NormalizeObservation,
        vector.NormalizeReward,
        vector.DictInfoToList,
        vector.ClipAction,
        vector.FlattenObservation,
        lambda env: vector.RescaleAction(env, LOW, HIGH),
    ],
)
def test_gymnasiums_vector_wrappers_give_what_they_give_on_its_own_vector(wrap):
    def play(mode):
        env = wrap(vector_env("provider", 2, vectorization_mode=mode, rounds=3))
        env.reset(seed=0)
        return [env.step(np.zeros((2, 26), np.float32))[:4] for _ in range(5)]

    assert same(play("vector_entry_point"), play("sync"))
