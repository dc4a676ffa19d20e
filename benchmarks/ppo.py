"""SB3's PPO, with the batches of `evaleco train`, on evaleco and on an environment that costs nothing."""

from typing import Any

import numpy as np
import torch
from contenders import Play
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvStepReturn

from training import make_vec_env
from training.job import Training

ROLLOUTS_PER_PLAY = 4
DEFAULT_THREADS = torch.get_num_threads()  # `evaleco train` uses one


class FreeEnv(VecEnv):
    """It has another's spaces, and answers every step with the same arrays. Its episodes never end."""

    def __init__(self, like: VecEnv) -> None:
        super().__init__(like.num_envs, like.observation_space, like.action_space)
        self._observations = like.reset()
        self._rewards = np.random.default_rng(0).random(like.num_envs, np.float32)
        self._ended = np.zeros(like.num_envs, bool)
        self._infos: list[dict[str, Any]] = [{} for _ in range(like.num_envs)]

    def reset(self) -> Any:
        return self._observations

    def step_wait(self) -> VecEnvStepReturn:
        return self._observations, self._rewards, self._ended, self._infos

    def get_attr(self, *_: Any) -> list[Any]:
        return [None] * self.num_envs

    def _do_nothing(self, *_: Any) -> Any:
        pass

    step_async = close = set_attr = env_method = env_is_wrapped = _do_nothing


def ppo_rollouts(game: str, is_free: bool, threads: int = DEFAULT_THREADS) -> Play:
    training = Training(game=game)
    tuning, rollout = training.hyperparameters, training.rollout
    env = make_vec_env(training.worlds, seed=0, game=game, focus_by_skill=training.spec.focus_by_skill)
    model = PPO(
        "MlpPolicy",
        FreeEnv(env) if is_free else env,
        n_steps=tuning.rollout_steps,
        batch_size=training.batch_size,
        n_epochs=tuning.epochs,
        seed=0,
        device="cpu",
    )

    def play() -> int:
        torch.set_num_threads(threads)
        model.learn(ROLLOUTS_PER_PLAY * rollout, reset_num_timesteps=False)
        return ROLLOUTS_PER_PLAY * rollout

    return play
