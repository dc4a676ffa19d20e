"""A native Stable-Baselines3 `VecEnv`: one seat in many worlds of one engine."""

import time
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from gymnasium.spaces import Box
from gymnasium.vector import AutoresetMode
from stable_baselines3.common.vec_env import VecEnv, VecEnvWrapper
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from evaleco_env.config.conditions import DEFAULT_CONDITION
from evaleco_env.envs.adapter import Adapter
from evaleco_env.envs.game import Recipe
from evaleco_env.envs.vector import SeatVectorEnv
from training.network import observation_parts, positions_of
from training.self_play import ProviderSlots


def make_vec_env(
    num_envs: int = 64,
    seat: str = "provider_0",
    condition: str | Sequence[str] = DEFAULT_CONDITION,
    *,
    seed: int | None = None,
    n_envs: int | None = None,
    **arguments: Any,
) -> "SeatVecEnv":
    """An environment for SB3's algorithms, with the keywords of the Gymnasium environments.

    `seed` and `n_envs` are as in SB3's function of the same name.
    """
    worlds = num_envs if n_envs is None else n_envs
    env = SeatVecEnv(
        SeatVectorEnv(worlds, seat, condition, autoreset_mode=AutoresetMode.SAME_STEP, **arguments)
    )
    if seed is not None:
        env.seed(seed)
    return env


class SeatVecEnv(Adapter, VecEnv):
    """Reports finished episodes as `Monitor` would, and offers `action_masks` to MaskablePPO."""

    def __init__(self, vector_env: SeatVectorEnv | ProviderSlots) -> None:
        self._env = vector_env
        self._game = vector_env._game
        self._returns = np.zeros(vector_env.num_envs)
        self._lengths = np.zeros(vector_env.num_envs, np.int64)
        self._started = time.monotonic()
        super().__init__(
            vector_env.num_envs, vector_env.single_observation_space, vector_env.single_action_space
        )

    def _rebuilt(self, recipe: Recipe) -> Self:
        return type(self)(self._env._rebuilt(recipe))

    def reset(self) -> np.ndarray:
        observations, infos = self._env.reset(seed=self._seeds[0])  # SB3 also numbers its slots' seeds upward
        self.reset_infos = self._by_slot(infos)
        self._reset_seeds()
        self._reset_options()
        self._returns[:] = self._lengths[:] = 0
        return observations

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, terminated, truncated, infos = self._env.step(self._actions)
        self._returns += rewards
        self._lengths += 1
        ended = terminated | truncated
        by_slot = self._by_slot(infos)
        if ended.any():
            final_infos = self._by_slot(infos["final_info"])
            elapsed = round(time.monotonic() - self._started, 6)
            returns, lengths, cut = self._returns.tolist(), self._lengths.tolist(), truncated.tolist()
            for slot in np.flatnonzero(ended).tolist():
                self.reset_infos[slot] = by_slot[slot]
                by_slot[slot] = final_infos[slot] | {
                    "terminal_observation": infos["final_obs"][slot],
                    "TimeLimit.truncated": cut[slot],
                    "episode": {"r": returns[slot], "l": lengths[slot], "t": elapsed},
                }
            self._returns[ended] = self._lengths[ended] = 0
        return observations, rewards.astype(np.float32), ended, by_slot

    def _by_slot(self, infos: dict[str, Any]) -> list[dict[str, Any]]:
        by_slot: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        for key, values in infos.items():
            if not key.startswith(("_", "final_")):
                for info, value in zip(by_slot, values.tolist() if values.ndim == 1 else values, strict=True):
                    info[key] = value
        return by_slot

    def close(self) -> None:
        self._env.close()

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self._env, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        if set(self._get_indices(indices)) != set(range(self.num_envs)):
            raise ValueError("The slots share one engine, so an attribute can only be set for all of them.")
        setattr(self._env, attr_name, value)

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        """For the vector environment's methods that answer with a row per slot: `action_masks`, `state`."""
        if method_name not in ("action_masks", "state"):
            raise AttributeError(f"env_method offers 'action_masks' and 'state', not {method_name!r}.")
        rows = getattr(self._env, method_name)(*args, **kwargs)
        return [rows[slot] for slot in self._get_indices(indices)]

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        return [wrapper_class.__name__ == "Monitor" for _ in self._get_indices(indices)]


class WithoutFields(VecEnvWrapper):
    """Hides named fields of the observation from the network, which then trains faster."""

    def __init__(self, env: VecEnv, ignored: Sequence[str]) -> None:
        assert isinstance(env, SeatVecEnv) and isinstance(env.observation_space, Box)
        offered = observation_parts(env._game.engine.layout, *env._game.sides)
        self.parts = tuple(part for part in offered if part.name not in ignored)
        self._kept = positions_of(self.parts, offered, "observation")
        super().__init__(
            env, Box(env.observation_space.low[self._kept], env.observation_space.high[self._kept])
        )

    def reset(self) -> np.ndarray:
        return np.asarray(self.venv.reset())[:, self._kept]

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, ended, infos = self.venv.step_wait()
        for slot in np.flatnonzero(ended):
            infos[slot]["terminal_observation"] = infos[slot]["terminal_observation"][self._kept]
        return np.asarray(observations)[:, self._kept], rewards, ended, infos
