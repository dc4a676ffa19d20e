"""The native Gymnasium vector environment: one seat in many worlds of one engine."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np
from gymnasium import Space
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from evaleco_env.engine import validation
from evaleco_env.engine.config.base import DEFAULT_CONDITION
from evaleco_env.engine.config.scenario import ConfigLike
from evaleco_env.engine.lineup import Policies
from evaleco_env.engine.mechanisms import MechanismsLike
from evaleco_env.engine.registry import GameLike
from evaleco_env.engine.rewards import RewardChoice
from evaleco_env.engine.task import Task
from evaleco_env.envs.adapter import Adapter, is_fixed_at_construction
from evaleco_env.envs.rendering import render
from evaleco_env.envs.simulation import Seeds, Simulation
from evaleco_env.envs.single_adapter import RENDER_MODES, checked_render_mode
from evaleco_env.envs.single_seat import require_seat, seat_spec
from evaleco_env.envs.spec import SimulationSpec
from evaleco_env.errors import ConfigError, EpisodeError, require_count, require_name

Infos = dict[str, Any]


class SeatVectorEnv(Adapter, VectorEnv):
    """`SeatEnv` many times over. Given a list of conditions, slot `i` plays number `i` modulo their count."""

    def __init__(
        self,
        num_envs: int = 1,
        seat: str | None = None,
        condition: str | Sequence[str] = DEFAULT_CONDITION,
        *,
        reward: RewardChoice | None = None,
        policies: Policies | None = None,
        config: ConfigLike = None,
        continuous_actions: bool = False,
        max_cycles: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        max_episode_steps: int | None = None,
        disable_env_checker: bool | None = None,  # as for `gymnasium.make`; there is no checker to disable
        game: GameLike = None,
        task: Task | str | None = None,
        mechanisms: MechanismsLike = (),
        role: str = "provider",
        **settings: Any,
    ) -> None:
        if max_episode_steps not in (None, -1):  # Gymnasium's name for the same cap
            steps = require_count("max_episode_steps", max_episode_steps, 1)
            max_cycles = (
                steps if max_cycles is None else min(steps, require_count("max_cycles", max_cycles, 1))
            )
        if not isinstance(autoreset_mode, AutoresetMode):
            require_name("autoreset mode", autoreset_mode, [mode.value for mode in AutoresetMode])
        spec = seat_spec(
            role,
            seat,
            condition,
            game=game,
            task=task,
            mechanisms=mechanisms,
            reward=reward,
            policies=policies,
            config=config,
            continuous_actions=continuous_actions,
            settings=settings,
            num_worlds=num_envs,
        )
        self._build(spec, max_cycles, AutoresetMode(autoreset_mode))
        self.render_mode = checked_render_mode(render_mode)

    def _build(self, spec: SimulationSpec, max_cycles: int | None, autoreset_mode: AutoresetMode) -> None:
        self._simulation = Simulation(spec, max_cycles)
        (self._caller,) = self._simulation.callers.values()
        layout = self._simulation.engine.layout
        self.num_envs = len(self._simulation.engine.worlds)
        self.metadata = {
            "autoreset_mode": autoreset_mode,
            "render_modes": list(RENDER_MODES),
            "render_fps": 2,
        }
        self.single_observation_space = layout.observations[self._caller.role].space()
        self.single_action_space = self._caller.action_space()
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._ended = np.zeros(self.num_envs, bool)  # and not reset yet

    @property
    def autoreset_mode(self) -> AutoresetMode:
        """As on Gymnasium's own vector environments. TorchRL reads it."""
        return self.metadata["autoreset_mode"]

    @cached_property
    def observation_space(self) -> Space:  # type: ignore[override]
        """Made when first asked for: it is several times the size of the observations, and seldom used."""
        return batch_space(self.single_observation_space, self.num_envs)

    @classmethod
    def _of(cls, spec: SimulationSpec, max_cycles: int | None, autoreset_mode: AutoresetMode) -> Self:
        require_seat(spec)
        env = object.__new__(cls)
        env._build(spec, max_cycles, autoreset_mode)
        return env

    def _rebuilt(self, spec: SimulationSpec) -> Self:
        env = self._of(spec, self.max_cycles, self.metadata["autoreset_mode"])
        env.render_mode = self.render_mode
        return env

    @property
    def episode_seeds(self) -> np.ndarray:
        return self._simulation.seeds

    def reset(self, *, seed: Seeds = None, options: dict[str, Any] | None = None) -> tuple[np.ndarray, Infos]:
        """One seed `s` gives slot `i` the seed `s + i`. `options["reset_mask"]` limits it to some slots."""
        mask = (options or {}).get("reset_mask")
        if mask is not None and np.shape(mask) != (self.num_envs,):
            raise ConfigError(f"reset_mask must have shape ({self.num_envs},), not {np.shape(mask)}.")
        worlds = None if mask is None or np.all(mask) else np.flatnonzero(mask)
        self._reset(seed, options, worlds)
        super().reset(seed=None if seed is None else int(self._simulation.seeds[0]))
        self._ended[slice(None) if worlds is None else worlds] = False
        return self._observe()

    def step(self, actions: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, Infos]:
        simulation, caller, mode = self._simulation, self._caller, self.metadata["autoreset_mode"]
        simulation.require_started()
        restarting = np.flatnonzero(self._ended)
        if len(restarting) and mode is AutoresetMode.DISABLED:
            raise EpisodeError(f"The episode in slot {restarting[0]} is over, and autoreset is disabled.")
        actions = validation.as_numbers(actions, (self.num_envs, *caller.action_shape), caller.agents[0])
        restart = simulation.prepare_reset(worlds=restarting) if len(restarting) else None
        restart_after = simulation.prepare_autoreset() if mode is AutoresetMode.SAME_STEP else None
        if len(restarting) < self.num_envs:
            simulation.step({caller.role: actions[:, None]})
        if restart:
            restart()
        rewards = simulation.rewards(caller.role)[:, 0]
        rewards[restarting] = 0.0
        terminated, truncated = simulation.endings()
        self._ended = ended = terminated | truncated
        observations, infos = self._observe()

        if restart_after:
            final_observations = np.full(self.num_envs, None, object)
            for slot in np.flatnonzero(ended):
                final_observations[slot] = observations[slot]
            final_infos = {
                key: ended.copy() if key.startswith("_") else value for key, value in infos.items()
            }
            restart_after()
            self._ended = np.zeros(self.num_envs, bool)
            observations, infos = self._observe()
            infos.update(
                final_obs=final_observations,
                _final_obs=ended,
                final_info=final_infos,
                _final_info=ended.copy(),
            )
        if self.render_mode == "human":
            self.render()
        return observations, rewards, terminated, truncated, infos

    def render(self) -> tuple[Any, ...] | None:
        """A frame for each slot."""
        if self.render_mode is None:
            return None
        return tuple(render(self._simulation, self.render_mode, slot) for slot in range(self.num_envs))

    def call(self, name: str, *arguments: Any, **keywords: Any) -> tuple[Any, ...]:
        """For each slot, what this method or attribute gives on a single environment."""
        simulation, slots = self._simulation, range(self.num_envs)
        if name in ("action_masks", "state"):
            return tuple(getattr(self, name)())
        if name == "render":
            return self.render() or (None,) * self.num_envs
        if name in ("seat", "events", "tell"):
            return tuple(getattr(simulation, name)(*arguments, **keywords, w=slot) for slot in slots)
        if name in ("condition", "config"):
            return tuple(getattr(simulation.spec.scenarios[c], name) for c in simulation.engine.config_of)
        if name == "episode_seed":
            return tuple(simulation.seeds.tolist())
        shared = getattr(self, f"single_{name}" if name.endswith("_space") else name)
        if callable(shared):
            raise ConfigError(
                f"The slots share one engine, so {name!r} cannot be called on each. Call it on the vector "
                'environment, or make that with vectorization_mode="sync".'
            )
        return (shared,) * self.num_envs

    def get_attr(self, name: str) -> tuple[Any, ...]:
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        """One value, or the same for each slot."""
        first, *others = (
            values if isinstance(values, list | tuple) and not is_fixed_at_construction(name) else [values]
        )
        if any(not np.array_equal(first, each) for each in others):
            raise ConfigError(f"The slots share one engine, so {name!r} must be the same in all of them.")
        setattr(self, name, first)

    def action_masks(self) -> np.ndarray:
        """The legal moves of a regulator or an evaluator: [num_envs, moves] bool."""
        return self._simulation.action_masks(self._caller.role)[:, 0].astype(bool)

    def state(self) -> np.ndarray:
        """The hidden truth, for central critics: [num_envs, entries]."""
        return self._simulation.state()

    def _observe(self) -> tuple[np.ndarray, Infos]:
        vectors = self._simulation.observe(self._caller.role)
        infos = {}
        for key, values in self._simulation.infos(self._caller.role, vectors).items():
            infos[key], infos[f"_{key}"] = values[:, 0], np.ones(self.num_envs, bool)
        return vectors[:, 0], infos
