"""Every provider of every world as a slot of one vector environment, so that one network plays them all."""

from typing import Any, Self

import numpy as np

from evaleco_env.envs.batched import BatchedEnv
from evaleco_env.envs.spec import SimulationSpec

ROLE = "provider"


class ProviderSlots:
    """It answers as a `SeatVectorEnv` that resets in the same step does. Slots run world by world."""

    render_mode = None

    def __init__(self, recipe: SimulationSpec) -> None:
        self._env = BatchedEnv(recipe, None)
        self._simulation = self._env._simulation
        self._shape = self._env.present[ROLE].shape  # [W, providers]
        self.num_envs = self._env.present[ROLE].size
        self.single_observation_space = self._env.observation_spaces[ROLE]
        self.single_action_space = self._env.action_spaces[ROLE]

    def _rebuilt(self, recipe: SimulationSpec) -> Self:
        return type(self)(recipe)

    def reset(self, *, seed: int | None = None) -> tuple[np.ndarray, dict[str, Any]]:
        observations, infos = self._env.reset(seed)
        return self._flat(observations[ROLE]), self._flat_infos(infos)

    def step(
        self, actions: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, dict[str, Any]]:
        observations, rewards, terminated, truncated, infos = self._env.step(
            {ROLE: actions.reshape(*self._shape, -1)}
        )
        flat = self._flat_infos(infos)
        if "final_obs" in infos:
            flat |= {
                "final_obs": self._flat(infos["final_obs"][ROLE]),
                "final_info": self._flat_infos(infos["final_info"]),
            }
        terminated, truncated = (np.repeat(flags, self._shape[1]) for flags in (terminated, truncated))
        return self._flat(observations[ROLE]), self._flat(rewards[ROLE]), terminated, truncated, flat

    def call(self, name: str) -> list[Any]:
        return [getattr(self, name)] * self.num_envs

    def close(self) -> None:
        pass

    def _flat(self, values: np.ndarray) -> np.ndarray:
        return values.reshape(self.num_envs, *values.shape[2:])

    def _flat_infos(self, infos: dict[str, Any]) -> dict[str, Any]:
        return {key: self._flat(values) for key, values in infos[ROLE].items()}
