import gymnasium
import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from stable_baselines3 import PPO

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
    wrapped, direct = NoRegulator(make_vec_env(2)), make_vec_env(2, condition="no_regulator")
    wrapped.seed(0), direct.seed(0)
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
