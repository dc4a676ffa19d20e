"""Every view plays a direction as the game's own action for it, and so does what was trained on one."""

import copy
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, parallel_api_test
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import DummyVecEnv

from evaleco_env import ActionError, ConfigError, Players, ecosystem_v0, ecosystem_v1, make_config, rollout
from evaleco_env.games.common.terms import DIMENSIONS
from evaleco_env.wrappers import FocusBySkill, PrivateOnly
from training import export_policy, make_vec_env

PROVIDER, SEED = "EvalEco/Provider-v1", 7
ACTIONS = np.random.default_rng(0).uniform(-1.2, 1.2, (5, 10)).astype(np.float32)


def in_single(env, actions=ACTIONS):
    env.reset(seed=SEED)
    return [env.step(action)[0] for action in actions][-1]


def in_parallel(env):
    env.reset(seed=SEED)
    return [env.step({"provider_0": action})[0] for action in ACTIONS][-1]["provider_0"]


def in_aec(env):
    env.reset(seed=SEED)
    for action in ACTIONS:
        env.step(action.tolist())
    return env.observe("provider_0")


def in_vector(env):
    env.reset(seed=SEED - 1)
    return [env.step([-action, action])[0] for action in ACTIONS][-1][1]


def in_batched(env):
    env.reset(SEED)
    return [env.step({"provider": action[None, None]})[0] for action in ACTIONS][-1]["provider"][0, 0]


def in_sb3(env):
    env.seed(SEED), env.reset()
    return [env.step(action[None])[0] for action in ACTIONS][-1][0]


VIEWS = {
    "gymnasium": (in_single, lambda: gymnasium.make(PROVIDER)),
    "parallel": (in_parallel, lambda: ecosystem_v1.parallel_env(agents="provider_0")),
    "aec": (in_aec, lambda: ecosystem_v1.env(agents="provider_0")),
    "vector": (in_vector, lambda: gymnasium.make_vec(PROVIDER, 2)),
    "batched": (in_batched, lambda: ecosystem_v1.batched_env(1, agents="provider_0")),
    "sb3": (in_sb3, lambda: make_vec_env(1, game="v1")),
}


@pytest.fixture(scope="module")
def expected():
    wrapped, plain = (
        FocusBySkill(gymnasium.make(PROVIDER)),
        gymnasium.make(PROVIDER, condition="private_only"),
    )
    plain.reset()
    full = [plain.encode_action("provider_0", wrapped.decode_action("provider_0", each)) for each in ACTIONS]
    return in_single(plain, full)


@pytest.mark.parametrize(("play", "make"), VIEWS.values(), ids=VIEWS)
def test_every_view_plays_the_decision_that_a_direction_stands_for(play, make, expected):
    for env in (FocusBySkill(PrivateOnly(make())), PrivateOnly(FocusBySkill(make()))):
        np.testing.assert_allclose(play(pickle.loads(pickle.dumps(copy.deepcopy(env)))), expected, atol=1e-5)


@pytest.mark.parametrize("kind", [None, DummyVecEnv])
def test_make_vec_env_has_it_as_a_keyword(kind, expected):
    env = make_vec_env(1, condition="private_only", game="v1", focus_by_skill=True, vec_env_cls=kind)
    np.testing.assert_allclose(in_sb3(env), expected, atol=1e-5)


@pytest.mark.parametrize("skill", range(len(DIMENSIONS)))
def test_a_skills_direction_favours_the_benchmark_that_weighs_it_most(skill):
    action = np.zeros(10)
    action[4 + skill] = 1
    focus = FocusBySkill(gymnasium.make(PROVIDER)).decode_action("provider_0", action)["focus"]
    weights = rollout(game="v1", rounds=2).public_weights[0]
    assert max(focus, key=focus.get) == make_config(game="v1").benchmarks[weights[:, skill].argmax()].name


def test_the_libraries_checks_pass():
    parallel_api_test(FocusBySkill(ecosystem_v1.parallel_env(rounds=4)))
    api_test(FocusBySkill(ecosystem_v1.env(rounds=4)))
    check_env(FocusBySkill(gymnasium.make(PROVIDER, rounds=4)), skip_render_check=True)


def test_an_exported_network_plays_with_or_without_it_as_its_model_does():
    model = PPO("MlpPolicy", make_vec_env(2, game="v1", focus_by_skill=True), n_steps=8, batch_size=16)
    policy = export_policy(model.learn(16))
    env = FocusBySkill(gymnasium.make(PROVIDER, rounds=6))
    seen, rewards = env.reset(seed=SEED)[0], []
    for _ in range(5):
        seen, reward, *_ = env.step(model.predict(seen, deterministic=True)[0])
        rewards.append(reward)
    trace = rollout(seeds=SEED, policies={"provider_0": policy}, game="v1", rounds=6)
    np.testing.assert_allclose(trace.rewards["provider_0"][0], rewards, atol=1e-6)
    with pytest.raises(ConfigError, match=r"for ecosystem_v1, .* is ecosystem_v0"):
        rollout(policies={"provider_0": policy})


def test_players_of_any_kind_play_as_they_do_without_it():
    policies = {"provider_1": "random", "provider_2": "blind"}
    env = FocusBySkill(ecosystem_v1.parallel_env(rounds=6))
    players, (seen, _) = Players(env, policies), env.reset(seed=SEED)
    while env.agents:
        seen, rewards, *_ = env.step(players.act(seen))
    trace = rollout(seeds=SEED, policies=policies, game="v1", rounds=6)
    assert rewards == {agent: each[0, -1] for agent, each in trace.rewards.items()}


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (ecosystem_v0.parallel_env, "for ecosystem_v1, .* not for ecosystem_v0"),
        (lambda: gymnasium.make("EvalEco/Regulator-v1"), "plays no provider"),
        (lambda: gymnasium.wrappers.ClipAction(gymnasium.make(PROVIDER)), "to a ClipAction"),
    ],
)
def test_it_is_refused_where_it_cannot_work(make, message):
    with pytest.raises(ConfigError, match=message):
        FocusBySkill(make())


@pytest.mark.parametrize(("action", "message"), [(np.zeros(9), r"shape \(10,\)"), ([np.nan] * 10, "nan")])
def test_a_bad_action_is_named(action, message):
    with pytest.raises(ActionError, match=message):
        in_single(FocusBySkill(gymnasium.make(PROVIDER)), [action])
