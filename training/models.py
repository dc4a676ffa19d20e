"""A Stable-Baselines3 model for a `Training`, and its state as tensors that load without pickle."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3 import PPO, SAC
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.vec_env import VecEnv, VecFrameStack, VecNormalize

from evaleco_env.engine import DISCRETE_ROLES, as_seeds, following_seeds

from .export import export_policy
from .job import LEAST_VARIANCE, SAC_RANDOM_STEPS, Training
from .network import TrainedPolicy
from .pairing import PairedRewards
from .vec_env import SeatVecEnv, WithoutFields, record_interface

_ACTIVATIONS = {"tanh": torch.nn.Tanh, "relu": torch.nn.ReLU}
_STATISTICS = ("mean", "var", "count")


def _environment(training: Training) -> VecNormalize:
    tuning = training.hyperparameters
    env: VecEnv = SeatVecEnv(training.spec, is_checked=True)
    if tuning.ignore:
        env = WithoutFields(env, tuning.ignore)
    for twin in training.twins:
        env = PairedRewards(env, twin)
    if tuning.frames > 1:
        env = VecFrameStack(env, tuning.frames)
    return VecNormalize(env, gamma=tuning.gamma, epsilon=LEAST_VARIANCE)


def make_model(training: Training, seed: int) -> BaseAlgorithm:
    tuning, env = training.hyperparameters, _environment(training)
    network: dict[str, Any] = {
        "net_arch": list(tuning.network),
        "activation_fn": _ACTIVATIONS[tuning.activation],
    }
    shared: dict[str, Any] = {
        "learning_rate": lambda remaining: tuning.learning_rate * max(remaining, 0.0),
        "gamma": tuning.gamma,
        "batch_size": training.batch_size,
        "policy_kwargs": network,
        "seed": seed,
        "device": "cpu",
    }
    if tuning.algorithm == "sac":
        return SAC(
            "MlpPolicy",
            env,
            buffer_size=tuning.buffer_size,
            learning_starts=SAC_RANDOM_STEPS,
            gradient_steps=tuning.updates_per_step,
            n_steps=tuning.return_steps,
            ent_coef=f"auto_{tuning.first_entropy}",
            **shared,
        )
    network["optimizer_kwargs"] = {"eps": 1e-5, "fused": True}  # SB3's eps, which it would drop
    if training.role not in DISCRETE_ROLES:
        network["log_std_init"] = tuning.log_std
    return (MaskablePPO if training.role in DISCRETE_ROLES else PPO)(
        "MlpPolicy",
        env,
        n_steps=tuning.rollout_steps,
        n_epochs=tuning.epochs,
        gae_lambda=tuning.gae_lambda,
        clip_range=tuning.clip_range,
        ent_coef=tuning.entropy,
        **shared,
    )


class Model(BaseCallback):
    """A model as a `trainer.Learner`, and its own callback."""

    def __init__(self, training: Training, seed: int) -> None:
        super().__init__()
        self._model: Any = make_model(training, seed)
        self._tuning, self._seed = training.hyperparameters, seed

    @property
    def steps(self) -> int:
        return self._model.num_timesteps

    def learn(self, before_rollout: Callable[[], None], log: Logger) -> None:
        self._before_rollout = before_rollout
        self._model.set_logger(log)
        # Derived seeds lie far above the held-out ones. No two training seeds, or attempts, share any.
        first_episodes = following_seeds(following_seeds(as_seeds(self._seed)) + np.uint64(self.steps))
        self._model.env.seed(int(first_episodes[0]))
        self._model.learn(self._tuning.steps - self.steps, self, reset_num_timesteps=False)

    def _on_training_start(self) -> None:
        record_interface(self._model)  # it is scored before its first step

    def _on_step(self) -> bool:
        return True

    def _on_rollout_start(self) -> None:
        """A resumed SAC has an empty buffer. It plays its policy, without updates, until that has enough."""
        model = self._model
        if isinstance(model, SAC) and (buffer := model.replay_buffer) is not None:
            is_ready = buffer.full or buffer.size() * model.n_envs >= SAC_RANDOM_STEPS
            model.gradient_steps = self._tuning.updates_per_step if is_ready else 0
        self._before_rollout()

    def policy(self, made: dict[str, Any] | None = None) -> TrainedPolicy:
        return export_policy(self._model, made)

    def state(self) -> dict[str, Any]:
        """Networks, optimisers, normalisation and the step count. SAC's replay buffer is not kept."""
        normalizer = self._model.get_vec_normalize_env()
        return {
            "steps": self.steps,
            "parameters": self._model.get_parameters(),
            "log_ent_coef": getattr(self._model, "log_ent_coef", None),
            **{
                part: {
                    name: torch.tensor(getattr(getattr(normalizer, part), name), dtype=torch.float64)
                    for name in _STATISTICS
                }
                for part in ("obs_rms", "ret_rms")
            },
        }

    def restore(self, state: dict[str, Any]) -> None:
        model = self._model
        model.set_parameters(state["parameters"])
        model.num_timesteps = state["steps"]
        if isinstance(model, SAC) and model.log_ent_coef is not None:
            model.log_ent_coef.data = state["log_ent_coef"].data
        normalizer = model.get_vec_normalize_env()
        for part in ("obs_rms", "ret_rms"):
            for name in _STATISTICS:
                setattr(getattr(normalizer, part), name, state[part][name].numpy())
