"""The Gymnasium environment: one seat, with policies in all the others."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

import gymnasium
import numpy as np

from evaleco_env.engine.config.base import DEFAULT_CONDITION
from evaleco_env.engine.config.scenario import ConfigLike
from evaleco_env.engine.lineup import Policies
from evaleco_env.engine.mechanisms import MechanismsLike
from evaleco_env.engine.registry import GameLike
from evaleco_env.engine.rewards import RewardChoice
from evaleco_env.engine.seat import require_agent, seats_of
from evaleco_env.engine.task import Task
from evaleco_env.envs.adapter import is_fixed_at_construction, refuse_change
from evaleco_env.envs.single_adapter import RENDER_MODES, SingleAdapter, checked_render_mode
from evaleco_env.envs.single_simulation import SingleSimulation
from evaleco_env.envs.spec import SimulationSpec, spec_of
from evaleco_env.errors import ConfigError, EpisodeError


def seat_spec(
    role: str, seat: str | None, condition: str | Sequence[str], **arguments: Any
) -> SimulationSpec:
    """For a caller who plays `seat`, or else the task's or the role's first. It must be in every world."""
    spec = spec_of(condition, seat, usual_agents=f"{role}_0", **arguments)
    if (
        seat is None and role != "provider" and not str(spec.agents).startswith(role)
    ):  # Provider-vN takes any seat
        raise ConfigError(f"This environment is the {role}'s, and the task is for {spec.agents}.")
    require_seat(spec)
    return spec


def require_seat(spec: SimulationSpec) -> None:
    for scenario in spec.scenarios:
        require_agent(spec.agents, seats_of(scenario.config))


class SeatEnv(SingleAdapter, gymnasium.Env):
    """One seat of the game. `reward` is that seat's; other keywords are as for `parallel_env`."""

    metadata = {"render_modes": list(RENDER_MODES), "render_fps": 2}  # noqa: RUF012

    def __init__(
        self,
        seat: str | None = None,
        condition: str = DEFAULT_CONDITION,
        *,
        reward: RewardChoice | None = None,
        policies: Policies | None = None,
        config: ConfigLike = None,
        continuous_actions: bool = False,
        max_cycles: int | None = None,
        render_mode: str | None = None,
        game: GameLike = None,
        task: Task | str | None = None,
        mechanisms: MechanismsLike = (),
        role: str = "provider",
        **settings: Any,
    ) -> None:
        if not isinstance(condition, str):
            raise ConfigError("One environment plays one condition; a vector environment can mix them.")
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
        )
        self._build(spec, max_cycles, checked_render_mode(render_mode))

    def _build(self, spec: SimulationSpec, max_cycles: int | None, render_mode: str | None) -> None:
        self._simulation = SingleSimulation(spec, max_cycles)
        (self._caller,) = self._simulation.callers.values()
        self._is_over = False
        self.render_mode = render_mode
        layout = self._simulation.engine.layout
        self.observation_space = layout.observations[self._caller.role].space()
        self.action_space = self._caller.action_space()

    def _rebuilt(self, spec: SimulationSpec) -> Self:
        require_seat(spec)
        env = object.__new__(type(self))
        env._build(spec, self.max_cycles, self.render_mode)
        if self.spec is not None:
            env.spec = replace(self.spec, kwargs={**self.spec.kwargs, "condition": env.condition})
        return env

    @property
    def agent(self) -> str:
        return self._caller.agents[0]

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        self._reset(seed, options)
        super().reset(seed=None if seed is None else self.episode_seed)
        self._is_over = False
        self._show()
        return self._observe()

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        simulation, agent = self._simulation, self.agent
        simulation.require_started()
        if self._is_over:
            raise EpisodeError("The episode is over; call reset().")
        simulation.step_by_agent({agent: action})
        terminated, truncated = simulation.ending()
        if terminated or truncated:
            self._is_over = True
        observation, info = self._observe()
        self._show()
        return observation, simulation.rewards_by_agent()[agent], terminated, truncated, info

    def set_wrapper_attr(self, name: str, value: Any, *, force: bool = True) -> bool:
        """Gymnasium would otherwise put a setting on the outermost wrapper, where nothing reads it."""
        if is_fixed_at_construction(name):
            refuse_change(name, "Setting an attribute")
        return super().set_wrapper_attr(name, value, force=force)

    def action_masks(self) -> np.ndarray:
        """The legal moves of a regulator or an evaluator, as sb3-contrib's MaskablePPO asks for them."""
        return self._simulation.action_masks(self._caller.role)[0, 0].astype(bool)

    def _observe(self) -> tuple[np.ndarray, dict[str, Any]]:
        observations, infos = self._simulation.observe_by_agent()
        return observations[self.agent], infos[self.agent]
