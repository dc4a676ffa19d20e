"""A Stable-Baselines3 model for a `Training`, and its state as tensors that load without pickle."""

from typing import Any

import torch
from sb3_contrib import MaskablePPO
from stable_baselines3 import PPO, SAC
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.vec_env import VecEnv, VecFrameStack, VecNormalize

from evaleco_env.engine import DISCRETE_ROLES

from .job import SAC_RANDOM_STEPS, Training
from .pairing import PairedRewards
from .vec_env import SeatVecEnv, WithoutFields

LEAST_VARIANCE = 1e-3  # so that a field that was constant in training does not explode when it changes
_ACTIVATIONS = {"tanh": torch.nn.Tanh, "relu": torch.nn.ReLU}
_STATISTICS = ("mean", "var", "count")


def _environment(training: Training) -> VecNormalize:
    tuning = training.hyperparameters
    env: VecEnv = SeatVecEnv(training.spec, is_checked=True)
    if tuning.ignore:
        env = WithoutFields(env, tuning.ignore)
    if training.twin is not None:
        env = PairedRewards(env, training.twin)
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


def state_of(model: Any) -> dict[str, Any]:
    """Networks, optimisers, normalisation and the step count. SAC's replay buffer is not kept."""
    normalizer = model.get_vec_normalize_env()
    return {
        "steps": model.num_timesteps,
        "parameters": model.get_parameters(),
        "log_ent_coef": getattr(model, "log_ent_coef", None),
        **{
            part: {
                name: torch.tensor(getattr(getattr(normalizer, part), name), dtype=torch.float64)
                for name in _STATISTICS
            }
            for part in ("obs_rms", "ret_rms")
        },
    }


def restore(model: Any, state: dict[str, Any]) -> None:
    model.set_parameters(state["parameters"])
    model.num_timesteps = state["steps"]
    if isinstance(model, SAC) and model.log_ent_coef is not None:
        model.log_ent_coef.data = state["log_ent_coef"].data
    normalizer = model.get_vec_normalize_env()
    for part in ("obs_rms", "ret_rms"):
        for name in _STATISTICS:
            setattr(getattr(normalizer, part), name, state[part][name].numpy())


def pace_updates(model: Any, training: Training) -> None:
    """A resumed SAC has an empty buffer. It plays its policy, without updates, until that holds enough."""
    if isinstance(model, SAC) and model.replay_buffer is not None:
        buffer = model.replay_buffer
        is_ready = buffer.full or buffer.size() * model.n_envs >= SAC_RANDOM_STEPS
        model.gradient_steps = training.hyperparameters.updates_per_step if is_ready else 0
