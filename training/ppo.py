"""Training one seat with PPO."""

import json
from collections.abc import Callable
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete
from pydantic import BaseModel
from sb3_contrib import MaskablePPO
from stable_baselines3 import PPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.vec_env import VecNormalize

from evaleco_env.config.conditions import DEFAULT_CONDITION
from evaleco_env.errors import require_count
from evaleco_env.seats.lineup import policy_label
from evaleco_env.seats.seeds import LARGEST_TRAINING_SEED, as_seeds, following_seeds
from training.export import export_policy
from training.network import TrainedPolicy
from training.vec_env import make_vec_env

WORLDS = 128
STEPS_PER_UPDATE = 39  # in each world: one whole episode of the default game
MINIBATCHES = 6
LEAST_VARIANCE = 1e-3  # so that a field that was constant in training does not explode when it changes

Progress = Callable[[int, float], None]
"""Is told the steps done so far, and the mean reward per step of the latest update."""


def train(
    seat: str = "provider_0",
    condition: str = DEFAULT_CONDITION,
    *,
    steps: int,
    seed: int = 0,
    progress: Progress | None = None,
    **arguments: Any,
) -> TrainedPolicy:
    """Train for at least `steps` steps, masked where the seat has a mask. Other keywords go to the game."""
    steps = require_count("steps", steps, 1)
    seed = require_count("The training seed", seed, 0, LARGEST_TRAINING_SEED)
    env = VecNormalize(make_vec_env(WORLDS, seat, condition, **arguments), gamma=1.0, epsilon=LEAST_VARIANCE)
    algorithm: Any = MaskablePPO if isinstance(env.action_space, Discrete) else PPO
    model = algorithm(
        "MlpPolicy",
        env,
        n_steps=STEPS_PER_UPDATE,
        batch_size=WORLDS * STEPS_PER_UPDATE // MINIBATCHES,
        n_epochs=4,
        gamma=1.0,
        gae_lambda=0.9,
        learning_rate=lambda remaining: 1e-3 * remaining if remaining > 0 else 0.0,
        seed=seed,
        device="cpu",
    )
    # Derived seeds lie far above the held-out ones, and two training seeds share none.
    env.seed(int(following_seeds(as_seeds(seed))[0]))
    model.learn(steps, callback=_Reporter(progress) if progress else None)
    made = {
        "algorithm": "ppo",
        "seat": seat,
        "condition": condition,
        "steps": model.num_timesteps,
        "seed": seed,
    }
    described = json.loads(json.dumps(arguments, default=_describe))
    return export_policy(model, made | described)


def _describe(value: Any) -> Any:
    """What JSON cannot hold: a config as its settings, and a function or a policy by name."""
    return value.model_dump(mode="json") if isinstance(value, BaseModel) else policy_label(value)


class _Reporter(BaseCallback):
    def __init__(self, progress: Progress) -> None:
        super().__init__()
        self._progress = progress
        self._rewards: list[float] = []

    def _on_step(self) -> bool:
        assert isinstance(self.training_env, VecNormalize)
        self._rewards.append(float(self.training_env.get_original_reward().mean()))
        return True

    def _on_rollout_end(self) -> None:
        self._progress(self.num_timesteps, float(np.mean(self._rewards)))
        self._rewards.clear()
