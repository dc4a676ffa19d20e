"""A native Stable-Baselines3 `VecEnv`: one seat, or every provider's, in many worlds of one engine."""

import time
import traceback
import warnings
from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import islice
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
from evaleco_env.engine import DISCRETE_ROLES, as_numbers
from evaleco_env.envs import (
    BatchedEnv,
    SimulationSpec,
    is_fixed_at_construction,
    refuse_change,
    render,
    require_no_settings,
)

from .network import action_parts, observation_parts, positions_of
from .pairing import PairedRewards

TRAINED_ON = "evaleco_trained_on"
"""The attribute of a model that holds `interface_of` its environment. SB3 saves it with the model."""
_METHODS = ("action_masks", "state", "render", "seat", "events", "tell")


@cache
def _dicts_with(keys: tuple[str, ...]) -> Callable[..., list[dict[str, Any]]]:
    """Takes the slots and a column for each key. Dict displays take half the time of filling dicts."""
    display = ", ".join(f"{key!r}: v{at}" for at, key in enumerate(keys))
    names = "".join(f"v{at}, " for at in range(len(keys)))
    return eval(f"lambda *columns: [{{{display}}} for _, {names} in zip(*columns)]")


class SeatVecEnv(VecEnv, BatchedEnv):  # type: ignore[misc]
    """Reports finished episodes as `Monitor` would, and offers `action_masks` to MaskablePPO.

    Slots run world by world. `is_checked` spares it the checks of a first reset.
    """

    def __init__(
        self,
        spec: SimulationSpec,
        max_cycles: int | None = None,
        render_mode: str | None = None,
        is_checked: bool = False,
    ) -> None:
        BatchedEnv.__init__(self, spec, max_cycles)
        ((self._role, agents),) = self.agents.items()
        self._per_world, self.render_mode, self._is_checked = len(agents), render_mode, is_checked
        slots = self.num_worlds * len(agents)
        self._returns, self._lengths = np.zeros(slots), np.zeros(slots, np.int64)
        self._started = time.monotonic()
        VecEnv.__init__(self, slots, self.observation_spaces[self._role], self.action_spaces[self._role])
        self.metadata = {**self.metadata, "render_fps": 2}  # type: ignore[dict-item]

    def _rebuilt(self, spec: SimulationSpec) -> Self:
        env = type(self)(spec, self.max_cycles, self.render_mode)
        env._seeds = self._seeds[:]
        return env

    def reset(self) -> np.ndarray:  # type: ignore[override]
        self._simulation.has_started |= self._is_checked
        observations, infos = BatchedEnv.reset(self, self._seeds[0])  # SB3 also numbers its seeds upward
        self.reset_infos = self._infos_by_slot(infos)
        self._reset_seeds()
        self._returns[:] = self._lengths[:] = 0
        return self._by_slot(observations[self._role])

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions
        self._inform_the_learner()

    def _inform_the_learner(self) -> None:
        """SB3 saves nothing of the wrappers that a model learned through, and no hook names the model."""
        for frame, _ in traceback.walk_stack(None):
            model = frame.f_locals.get("self") if frame.f_code.co_name == "collect_rollouts" else None
            if isinstance(model, BaseAlgorithm) and model.env is not None and model.env.unwrapped is self:
                if getattr(model, TRAINED_ON, {}).get("began") != model.start_time:
                    record_interface(model)
                return

    def step_wait(self) -> VecEnvStepReturn:
        role, shape = self._role, self.action_space.shape or ()
        actions = as_numbers(self._actions, (self.num_envs, *shape), self.agents[role][0])
        observations, rewards, terminated, truncated, infos = BatchedEnv.step(
            self, {role: actions.reshape(self.num_worlds, -1, *shape)}
        )
        earned, ended = rewards[role].ravel(), (terminated | truncated).repeat(self._per_world)
        self._returns += earned
        self._lengths += 1
        by_slot = self._infos_by_slot(infos)
        if ended.any():
            last_infos, last_seen = self._infos_by_slot(infos["final_info"]), infos["final_obs"][role]
            elapsed = round(time.monotonic() - self._started, 6)
            returns, lengths, cut = self._returns.tolist(), self._lengths.tolist(), truncated.tolist()
            for slot in np.flatnonzero(ended).tolist():
                world, seat = divmod(slot, self._per_world)
                self.reset_infos[slot] = by_slot[slot]
                by_slot[slot] = last_infos[slot] | {
                    "terminal_observation": last_seen[world, seat],
                    "TimeLimit.truncated": cut[world],
                    "episode": {"r": returns[slot], "l": lengths[slot], "t": elapsed},
                }
            self._returns[ended] = self._lengths[ended] = 0
        return self._by_slot(observations[role]), earned.astype(np.float32), ended, by_slot

    def _by_slot(self, values: np.ndarray) -> np.ndarray:
        return values.reshape(self.num_envs, *values.shape[2:])

    def _infos_by_slot(self, infos: dict[str, Any]) -> list[dict[str, Any]]:
        own = infos[self._role]
        columns = [each.ravel().tolist() if each.ndim == 2 else self._by_slot(each) for each in own.values()]
        return _dicts_with(tuple(own))(range(self.num_envs), *columns)

    def close(self) -> None:
        pass

    def get_images(self) -> list[np.ndarray]:
        return self.env_method("render")

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        """What the single environment of each slot would answer."""
        slots, scenarios = self._get_indices(indices), self.simulation_spec.scenarios
        if attr_name in _METHODS:
            return [partial(self._call, attr_name, slot) for slot in slots]
        worlds = [slot // self._per_world for slot in slots]
        if attr_name in ("condition", "config"):
            return [getattr(scenarios[w % len(scenarios)], attr_name) for w in worlds]
        if attr_name == "episode_seed":
            return self.episode_seeds[worlds].tolist()
        return [getattr(self, attr_name)] * len(worlds)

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
        slots = list(self._get_indices(indices))
        if method_name == "get_wrapper_attr":
            return self.get_attr(args[0], indices)
        if method_name == "set_wrapper_attr":
            self.set_attr(args[0], args[1], indices)
            return [True for _ in slots]
        if method_name not in _METHODS:
            raise AttributeError(f"env_method offers {', '.join(_METHODS)}, not {method_name!r}.")
        if method_name == "action_masks":
            return list(self._by_slot(self._simulation.action_masks(self._role))[slots].astype(bool))
        worlds = [slot // self._per_world for slot in slots]
        if method_name == "state":
            return list(self.state()[worlds])
        if method_name == "render":
            return [self.render_mode and render(self._simulation, self.render_mode, w) for w in worlds]
        return [getattr(self._simulation, method_name)(*args, **kwargs, w=w) for w in worlds]

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        return [wrapper_class.__name__ == "Monitor" for _ in self._get_indices(indices)]


class WithoutFields(VecEnvWrapper):
    """Hides named fields of the observation from the network, which then trains faster."""

    def __init__(self, env: VecEnv, ignored: Sequence[str]) -> None:
        assert isinstance(env, SeatVecEnv) and isinstance(env.observation_space, Box)
        offered = observation_parts(env.layout, env._role)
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


def record_interface(model: Any) -> None:
    """The record holds for the weights as they are, and for those that this call of `learn` makes of them."""
    record = {"interface": interface_of(model.env), "began": model.start_time, "weights": fingerprint(model)}
    setattr(model, TRAINED_ON, record)

    def follow(*_: Any) -> None:
        if model.start_time == record["began"]:
            record["weights"] = fingerprint(model)

    getattr(model, "actor", model.policy).optimizer.register_step_post_hook(follow)


def fingerprint(model: Any) -> list[float]:
    """One number from each of the first tensors of its actor."""
    tensors = islice(getattr(model, "actor", model.policy).parameters(), 3)
    return [each.detach().flatten()[-1].item() for each in tensors]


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
    role, layout, spec = env._role, env.layout, env.simulation_spec
    if role in DISCRETE_ROLES and spec.continuous_actions:
        return {"obstacle": f"a {role} that was trained in the all-Box form"}
    seen = found[WithoutFields].parts if WithoutFields in found else observation_parts(layout, role)
    return {
        "env_version": layout.game.id,
        "role": role,
        "observation": [part.model_dump() for part in seen],
        "action": [part.model_dump() for part in action_parts(layout, role, spec.focus_by_skill)],
        "frames": found[VecFrameStack].stacked_obs.n_stack if VecFrameStack in found else 1,
        "normalizer": found.get(VecNormalize),  # itself, so that a save holds the statistics of that moment
    }
