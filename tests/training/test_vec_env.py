import gymnasium
import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from stable_baselines3 import PPO
from stable_baselines3.common import env_util
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.monitor import load_results
from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv, VecNormalize

from evaleco_env import ConfigError
from evaleco_env.wrappers import NoRegulator
from training import make_vec_env


@pytest.mark.parametrize("max_cycles", [None, 2])
def test_a_slot_plays_as_the_single_environment_does_across_episodes(max_cycles):
    vec_env = make_vec_env(3, rounds=5, max_cycles=max_cycles)
    single = gymnasium.make("evaleco_env:EvalEco/Provider-v0", rounds=5, max_cycles=max_cycles)
    vec_env.seed(10)
    np.testing.assert_array_equal(vec_env.reset()[2], single.reset(seed=12)[0])
    episodes, earned = 0, 0.0
    for actions in np.random.default_rng(0).uniform(-1, 1, (8, 3, 26)).astype(np.float32):
        observations, rewards, dones, infos = vec_env.step(actions)
        observation, reward, terminated, truncated, info = single.step(actions[2])
        earned += reward
        assert (rewards[2], dones[2]) == (np.float32(reward), terminated or truncated)
        assert infos[2].items() >= info.items()
        if dones[2]:
            np.testing.assert_array_equal(infos[2]["terminal_observation"], observation)
            assert infos[2]["TimeLimit.truncated"] is (max_cycles is not None)
            assert infos[2]["episode"]["r"] == pytest.approx(earned)
            observation, _ = single.reset()
            episodes, earned = episodes + 1, 0.0
        np.testing.assert_array_equal(observations[2], observation)
    assert episodes == 8 // (max_cycles or 4)


def test_condition_wrappers_apply():
    assert NoRegulator(make_vec_env(2)).reset()[0].tolist() != make_vec_env(2).reset()[0].tolist()
    wrapped, direct = NoRegulator(make_vec_env(2, seed=0)), make_vec_env(2, condition="no_regulator", seed=0)
    np.testing.assert_array_equal(wrapped.reset(), direct.reset())


@pytest.mark.slow
def test_a_seeded_ppo_run_repeats_exactly():
    def weights(seed):
        model = PPO("MlpPolicy", make_vec_env(4), n_steps=39, batch_size=78, n_epochs=1, seed=seed)
        return model.learn(300).policy.parameters_to_vector()

    np.testing.assert_array_equal(weights(0), weights(0))
    assert not np.array_equal(weights(0), weights(1))


@pytest.mark.slow
def test_maskable_ppo_never_plays_a_masked_move():
    def masked_moves(algorithm):
        env = make_vec_env(4, "regulator_0")
        algorithm("MlpPolicy", env, n_steps=20, batch_size=80, n_epochs=1, seed=0).learn(80)
        return sum(info["masked_actions"] for info in env.step(np.zeros(4, int))[3])

    assert masked_moves(MaskablePPO) == 0 < masked_moves(PPO)


def episode_steps(env):
    env.reset()
    return next(n for n in range(1, 99) if env.step(np.zeros((env.num_envs, 26), np.float32))[2].all())


@pytest.mark.parametrize("kind", [None, DummyVecEnv])
def test_what_is_set_is_honoured_or_refused(kind):
    env = VecNormalize(make_vec_env(2, rounds=6, vec_env_cls=kind))
    for change in (
        lambda: env.set_attr("rounds", 5),
        lambda: env.set_attr("condition", "repaired"),
        lambda: (env.set_options({"condition": "repaired"}), env.reset()),
        lambda: (env.set_options([{}, {"rounds": 5}]), env.reset()),
        lambda: env.env_method("set_wrapper_attr", "rounds", 5),
    ):
        with pytest.raises(ConfigError, match="fixed when an environment is made"):
            change()
    env.set_options(), env.set_options([{}, {}])
    assert not env.has_attr("rounds") and episode_steps(env) == 5
    env.set_attr("max_cycles", 2)
    assert env.get_attr("max_cycles") == [2, 2] and episode_steps(env) == 2


def test_each_slot_answers_and_renders_as_its_single_environment():
    env = make_vec_env(2, "regulator_0", ["baseline", "repaired"], seed=3)
    single = gymnasium.make("EvalEco/Regulator-v0", condition="repaired", render_mode="rgb_array").unwrapped
    env.reset(), single.reset(seed=4)
    for name in ("condition", "config", "episode_seed", "observation_space", "action_space"):
        assert (
            env.get_attr(name, 1) == env.env_method("get_wrapper_attr", name)[1:] == [getattr(single, name)]
        )
    np.testing.assert_array_equal(env.get_attr("action_masks")[1](), single.action_masks())
    env.env_method("tell", "regulator_0", "Hello.", indices=1)
    assert ["Hello." in str(heard) for heard in env.env_method("events", "regulator_0")] == [False, True]
    np.testing.assert_array_equal(env.get_images()[1], single.render())
    assert env.render().shape[0] == 2 * single.render().shape[0]  # what VecVideoRecorder films


def test_monitor_dir_and_env_kwargs_work_as_in_sb3(tmp_path):
    env = make_vec_env(
        n_envs=3,
        monitor_dir=tmp_path / "logs",
        start_index=7,
        monitor_kwargs={"info_keywords": ("share",)},
        env_kwargs={"rounds": 5, "seat": "provider_1"},
        wrapper_class=None,
    )
    assert episode_steps(env) == 4
    env.close()
    logged = load_results(tmp_path / "logs")
    assert logged.l.tolist() == [4] * 3 and "share" in logged and (tmp_path / "logs/7.monitor.csv").exists()


@pytest.mark.slow
def test_sb3s_own_vector_environments_play_the_same_episodes():
    native = make_vec_env(2, seed=5, rounds=4)
    model = PPO("MlpPolicy", make_vec_env(1), n_steps=64)
    expected = evaluate_policy(model, native, 4, return_episode_rewards=True)
    forked = {"vec_env_cls": SubprocVecEnv, "vec_env_kwargs": {"start_method": "fork"}}
    for env in (
        env_util.make_vec_env("evaleco_env:EvalEco/Provider-v0", 2, 5, env_kwargs={"rounds": 4}),
        make_vec_env(2, seed=5, rounds=4, **forked),
    ):
        np.testing.assert_allclose(
            evaluate_policy(model, env, 4, return_episode_rewards=True), expected, 1e-4
        )
        env.close()
    cut = make_vec_env(2, wrapper_class=gymnasium.wrappers.TimeLimit, wrapper_kwargs={"max_episode_steps": 3})
    assert episode_steps(cut) == 3


@pytest.mark.parametrize(
    ("arguments", "keywords", "message"),
    [
        (["EvalEco/Regulator-v0"], {"n_envs": 2}, "no env_id"),
        ([4], {"n_envs": 2}, "n_envs is given twice"),
        ([2], {"rounds": 4, "env_kwargs": {"rounds": 5}}, "rounds is given twice"),
        ([2], {"wrapper_kwargs": {"a": 1}}, "without wrapper_class"),
        ([2], {"vec_env_cls": SubprocVecEnv, "rouns": 4}, "'rounds'"),
    ],
)
def test_a_bad_keyword_is_named(arguments, keywords, message):
    with pytest.raises(ConfigError, match=message):
        make_vec_env(*arguments, **keywords)
