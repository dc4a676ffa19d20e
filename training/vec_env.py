"""A native Stable-Baselines3 `VecEnv`: one seat in many worlds of one engine."""

import time
import traceback
import warnings
from collections.abc import Sequence
from functools import partial
from typing import Any, Self

import numpy as np
from gymnasium.spaces import Box
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.vec_env import (
    VecCheckNan,
    VecEnv,
    VecEnvWrapper,
    VecFrameStack,
    VecMonitor,
    VecNormalize,
    VecVideoRecorder,
)
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from evaleco_env import ConfigError
from evaleco_env.engine.terms import DISCRETE_ROLES
from evaleco_env.envs.adapter import Adapter, is_fixed_at_construction, refuse_change, require_no_settings
from evaleco_env.envs.single_seat import SeatEnv
from evaleco_env.envs.spec import SimulationSpec
from evaleco_env.envs.vector import SeatVectorEnv

from .network import action_parts, observation_parts, positions_of
from .pairing import PairedRewards
from .self_play import ProviderSlots

TRAINED_ON = "evaleco_trained_on"
"""The attribute of a model that holds `interface_of` its environment. SB3 saves it with the model."""
_METHODS = ("action_masks", "state", "render", "seat", "events", "tell")


class SeatVecEnv(Adapter, VecEnv):
    """Reports finished episodes as `Monitor` would, and offers `action_masks` to MaskablePPO."""

    def __init__(self, vector_env: SeatVectorEnv | ProviderSlots) -> None:
        self._env = vector_env
        self._simulation = vector_env._simulation
        self._returns = np.zeros(vector_env.num_envs)
        self._lengths = np.zeros(vector_env.num_envs, np.int64)
        self._started = time.monotonic()
        super().__init__(
            vector_env.num_envs, vector_env.single_observation_space, vector_env.single_action_space
        )
        self.metadata["render_fps"] = SeatEnv.metadata["render_fps"]

    def _rebuilt(self, recipe: SimulationSpec) -> Self:
        return type(self)(self._env._rebuilt(recipe))

    def reset(self) -> np.ndarray:
        observations, infos = self._env.reset(seed=self._seeds[0])  # SB3 also numbers its slots' seeds upward
        self.reset_infos = self._by_slot(infos)
        self._reset_seeds()
        self._returns[:] = self._lengths[:] = 0
        return observations

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions
        if self._lengths[0] == 0:
            self._inform_the_learner()

    def _inform_the_learner(self) -> None:
        """SB3 saves nothing of the wrappers that a model learned through, and no hook names the model."""
        for frame, _ in traceback.walk_stack(None):
            model = frame.f_locals.get("self") if frame.f_code.co_name == "collect_rollouts" else None
            if isinstance(model, BaseAlgorithm) and model.env is not None and model.env.unwrapped is self:
                setattr(model, TRAINED_ON, interface_of(model.env))
                return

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

    def get_images(self) -> list[np.ndarray]:
        return self.env_method("render")

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        """What the single environment of each slot would answer."""
        if attr_name in _METHODS or callable(getattr(self._env, attr_name, None)):
            return [partial(self._call, attr_name, slot) for slot in self._get_indices(indices)]
        values = self._env.call(attr_name)
        return [values[slot] for slot in self._get_indices(indices)]

    def _call(self, name: str, slot: int, /, *args: Any, **kwargs: Any) -> Any:
        return self.env_method(name, *args, indices=slot, **kwargs)[0]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        if attr_name != "max_cycles":
            refuse_change(attr_name, "set_attr")
        if set(self._get_indices(indices)) != set(range(self.num_envs)):
            raise ConfigError("The slots share one engine, so max_cycles can only be set for all of them.")
        self.max_cycles = value

    def set_options(self, options: list[dict] | dict | None = None) -> None:
        for each in options if isinstance(options, list) else [options]:
            require_no_settings(each)

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        slots = self._get_indices(indices)
        if method_name == "get_wrapper_attr":
            return self.get_attr(args[0], indices)
        if method_name == "set_wrapper_attr":
            self.set_attr(args[0], args[1], indices)
            return [True for _ in slots]
        if method_name not in _METHODS:
            raise AttributeError(f"env_method offers {', '.join(_METHODS)}, not {method_name!r}.")
        if method_name == "tell":  # `call` would tell every slot
            tell: Any = self._simulation.tell
            return [tell(*args, **kwargs, w=slot) for slot in slots]
        values = self._env.call(method_name, *args, **kwargs)
        return [values[slot] for slot in slots]

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        return [wrapper_class.__name__ == "Monitor" for _ in self._get_indices(indices)]


class WithoutFields(VecEnvWrapper):
    """Hides named fields of the observation from the network, which then trains faster."""

    def __init__(self, env: VecEnv, ignored: Sequence[str]) -> None:
        assert isinstance(env, SeatVecEnv) and isinstance(env.observation_space, Box)
        offered = observation_parts(env._simulation.engine.layout, *env._simulation.callers)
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


def guarded(env: VecEnv) -> VecEnv:
    """SB3's `set_attr` stops at the outermost wrapper, where a setting would be kept and never read."""
    stock = env.set_attr

    def set_attr(attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        if is_fixed_at_construction(attr_name):
            refuse_change(attr_name, "set_attr")
        if attr_name == "max_cycles":
            env.env_method("set_wrapper_attr", attr_name, value, indices=indices)
        else:
            stock(attr_name, value, indices)

    env.set_attr = set_attr  # type: ignore[method-assign]
    return env


def monitored(env: VecEnv, path: str | None, info_keywords: tuple[str, ...] = ()) -> VecMonitor:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The environment is already wrapped with a `Monitor`")
        return VecMonitor(env, path, info_keywords)


def interface_of(env: Any) -> dict[str, Any]:
    """How the game reaches a network through these wrappers, or under `obstacle` why no policy can copy it.

    A saved model holds this, so it has no class of evaleco's.
    """
    found: dict[type, Any] = {}
    allowed: list[type] = [VecNormalize, VecFrameStack, WithoutFields]  # outermost first, each at most once
    while isinstance(env, VecEnvWrapper):
        harmless = type(env) in (VecMonitor, VecCheckNan, VecVideoRecorder, PairedRewards)
        if not (harmless or (type(env) is VecNormalize and not env.norm_obs)):
            if type(env) not in allowed:
                break
            found[type(env)], allowed = env, allowed[allowed.index(type(env)) + 1 :]
        env = env.venv
    if type(env) is not SeatVecEnv:
        expected = "expected training.make_vec_env, in at most VecNormalize(VecFrameStack(env))"
        return {"obstacle": f"through this {type(env).__name__}; {expected}"}
    (role,), layout = env._simulation.callers, env._simulation.engine.layout
    if role in DISCRETE_ROLES and env._simulation.spec.continuous_actions:
        return {"obstacle": f"a {role} that was trained in the all-Box form"}
    seen = found[WithoutFields].parts if WithoutFields in found else observation_parts(layout, role)
    return {
        "role": role,
        "observation": [part.model_dump() for part in seen],
        "action": [part.model_dump() for part in action_parts(layout, role)],
        "frames": found[VecFrameStack].stacked_obs.n_stack if VecFrameStack in found else 1,
        "normalizer": found.get(VecNormalize),  # itself, so that a save holds the statistics of that moment
    }
