"""An exported policy acts as its model did in training, or there is none."""

import gymnasium
import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from stable_baselines3 import A2C, PPO, SAC
from stable_baselines3.common.callbacks import EvalCallback
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.vec_env import VecEnvWrapper, VecFrameStack, VecNormalize

from evaleco_env import Players, PolicyError
from training import export_policy, load_policy, make_vec_env, save_policy
from training.vec_env import TRAINED_ON

TINY = {
    PPO: {"n_steps": 4, "batch_size": 8, "n_epochs": 1},
    A2C: {"n_steps": 4},
    SAC: {"buffer_size": 64, "learning_starts": 8, "batch_size": 4},
}
TINY[MaskablePPO] = TINY[PPO]
WRAPPERS = {
    "plain": lambda env: env,
    "normalized": VecNormalize,
    "rewards only": lambda env: VecNormalize(env, norm_obs=False),
}


def made(algorithm, env, policy="MlpPolicy"):
    return algorithm(policy, env, seed=0, policy_kwargs={"net_arch": [4]}, **TINY[algorithm])


def assert_same(first, second):
    assert first.description == second.description
    np.testing.assert_equal(first.weights, second.weights)


class Halved(VecEnvWrapper):
    def reset(self):
        return self.venv.reset()

    def step_async(self, actions):
        self.venv.step_async(actions / 2)

    def step_wait(self):
        return self.venv.step_wait()


@pytest.mark.parametrize("algorithm", [PPO, A2C, SAC])
@pytest.mark.parametrize("wrap", WRAPPERS.values(), ids=WRAPPERS)
def test_a_reloaded_model_is_exported_as_it_was_trained_whatever_it_is_loaded_with(algorithm, wrap, tmp_path):
    model = made(algorithm, wrap(make_vec_env(2))).learn(16)
    trained = export_policy(model)
    assert trained.weights["mean"].any() == (wrap is VecNormalize)
    model.save(tmp_path / "model")
    for env in (None, *(other(make_vec_env(1)) for other in WRAPPERS.values())):
        assert_same(export_policy(algorithm.load(tmp_path / "model", env)), trained)


def test_a_callbacks_checkpoint_has_the_statistics_of_its_moment(tmp_path):
    def stacked():
        return VecNormalize(VecFrameStack(make_vec_env(2, rounds=3), 2))

    model = made(PPO, stacked())
    best = EvalCallback(stacked(), n_eval_episodes=2, eval_freq=6, best_model_save_path=tmp_path, verbose=0)
    model.learn(16, best)
    then = export_policy(PPO.load(tmp_path / "best_model"))
    last = model.env.obs_rms.mean.astype(np.float32)
    assert then.description.frames == 2 and then.weights["mean"].any()
    assert not np.array_equal(then.weights["mean"], last)


def test_training_on_after_a_reload_takes_the_new_environment(tmp_path):
    made(PPO, VecNormalize(make_vec_env(2))).learn(8).save(tmp_path / "model")
    model = PPO.load(tmp_path / "model", VecNormalize(make_vec_env(2))).learn(16, reset_num_timesteps=False)
    np.testing.assert_allclose(export_policy(model).weights["mean"], model.env.obs_rms.mean, 1e-6)


def test_a_wrapper_that_is_gone_after_a_reload_is_still_refused(tmp_path):
    made(PPO, Halved(make_vec_env(2))).learn(8).save(tmp_path / "model")
    with pytest.raises(PolicyError, match="through this Halved"):
        export_policy(PPO.load(tmp_path / "model", make_vec_env(2)))


def test_a_model_of_unknown_scale_is_refused(tmp_path):
    single = make_vec_env(2, wrapper_class=gymnasium.wrappers.NormalizeReward)
    made(PPO, single).learn(8).save(tmp_path / "model")
    copied = made(PPO, make_vec_env(2))
    copied.set_parameters(tmp_path / "model")
    for model in (PPO.load(tmp_path / "model", make_vec_env(2)), copied):
        with pytest.raises(PolicyError, match="does not know the scale"):
            export_policy(model)


def test_a_record_does_not_outlive_the_weights_that_it_was_made_for(tmp_path):
    source = made(PPO, VecNormalize(make_vec_env(2))).learn(16)
    source.save(tmp_path / "model")
    moved, fresh, overwritten = (made(PPO, make_vec_env(2)) for _ in range(3))
    moved.learn(8).set_env(VecNormalize(make_vec_env(2, wrapper_class=gymnasium.wrappers.NormalizeReward)))
    fresh.policy.load_state_dict(source.policy.state_dict())
    overwritten.learn(8).set_parameters(tmp_path / "model")
    for model in (moved.learn(8), fresh, overwritten):
        with pytest.raises(PolicyError, match="does not know the scale"):
            export_policy(model)
    for model in (source, fresh, overwritten):
        assert_same(export_policy(model, env=source.env), export_policy(source))
    with pytest.raises(PolicyError, match="other wrappers"):
        export_policy(source, env=make_vec_env(1))


def test_an_older_model_is_exported_with_its_own_normaliser_only(tmp_path):
    model = made(PPO, VecNormalize(make_vec_env(2))).learn(16)
    model.save(tmp_path / "model", exclude=[TRAINED_ON]), model.env.save(tmp_path / "statistics")
    older, own = PPO.load(tmp_path / "model"), VecNormalize.load(tmp_path / "statistics", make_vec_env(1))
    assert_same(export_policy(older, env=own), export_policy(model))
    with pytest.raises(PolicyError, match="trained with VecNormalize"):
        export_policy(older, env=make_vec_env(1))
    with pytest.raises(PolicyError, match="fewer steps"):
        export_policy(older, env=VecNormalize(make_vec_env(1)))


def test_a_policy_class_that_computes_something_else_is_refused():
    class Shifted(ActorCriticPolicy):
        def _predict(self, observation, deterministic=False):
            return super()._predict(observation, deterministic) + 0.1

    with pytest.raises(PolicyError, match="Shifted"):
        export_policy(made(PPO, make_vec_env(2), Shifted))


@pytest.mark.parametrize("algorithm", [PPO, MaskablePPO])
def test_an_illegal_favourite_move_is_treated_as_in_training(algorithm, tmp_path):
    model = made(algorithm, make_vec_env(2, "regulator_0"))
    model.policy.action_net.bias.data[[4, 2]] = model.policy.action_net.bias.new_tensor([9, 5])
    save_policy(export_policy(model, env=model.env), tmp_path / "policy")
    env = gymnasium.make("EvalEco/Regulator-v0")
    players, (observation, _) = Players(env, load_policy(tmp_path / "policy")), env.reset(seed=0)
    for _ in range(12):
        legal = env.unwrapped.action_masks()
        masks = {"action_masks": legal} if algorithm is MaskablePPO else {}
        move = model.predict(observation, deterministic=True, **masks)[0]
        assert players.act(observation) == (move if legal[move] else 0)
        observation = env.step(move)[0]
