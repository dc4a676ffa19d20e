"""The PettingZoo environments: the parallel one, and its AEC form."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, Self

import numpy as np
from gymnasium.spaces import Box, Space
from pettingzoo import ParallelEnv
from pettingzoo.utils.conversions import parallel_to_aec_wrapper

from evaleco_env.engine.copies import separate_space
from evaleco_env.engine.seat import require_agent
from evaleco_env.envs.single_adapter import RENDER_MODES, SingleAdapter, checked_render_mode
from evaleco_env.envs.single_simulation import ByAgent, SingleSimulation
from evaleco_env.envs.spec import SimulationSpec
from evaleco_env.errors import ActionError, EpisodeError, unknown_name

_MAPPINGS = (dict, Mapping)  # the first is quicker to rule in


class EcosystemParallelEnv(SingleAdapter, ParallelEnv):
    """All agents move at once. Make one with `ecosystem_v0.parallel_env`."""

    metadata: dict[str, Any] = {  # noqa: RUF012
        "render_modes": list(RENDER_MODES),
        "render_fps": 2,
        "is_parallelizable": True,
    }

    _shared = frozenset({"_seats", "_flags"})

    def __init__(self, spec: SimulationSpec, max_cycles: int | None, render_mode: str | None) -> None:
        self._simulation = simulation = SingleSimulation(spec, max_cycles)
        self.render_mode = checked_render_mode(render_mode)
        layout = simulation.engine.layout
        self.metadata = {**self.metadata, "name": layout.game.id}
        self.possible_agents = list(simulation.agents)
        self.agents: list[str] = []
        self._seats = {agent: simulation.seat(agent) for agent in simulation.agents}
        self._flags = {flag: dict.fromkeys(simulation.agents, flag) for flag in (False, True)}
        self.observation_spaces = {
            agent: layout.observations[seat.role].space() for agent, seat in self._seats.items()
        }
        by_role = {role: caller.action_space() for role, caller in simulation.callers.items()}
        self.action_spaces = {
            agent: separate_space(by_role[seat.role]) for agent, seat in self._seats.items()
        }
        self.state_space: Box = layout.state.space()

    def _rebuilt(self, spec: SimulationSpec) -> Self:
        return type(self)(spec, self.max_cycles, self.render_mode)

    @cached_property
    def np_random(self) -> np.random.Generator:
        """For wrappers that draw from it, such as SuperSuit's frame skip. The game does not."""
        return np.random.default_rng(self.episode_seed)

    def observation_space(self, agent: str) -> Box:
        require_agent(agent, self._seats)
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Space:
        require_agent(agent, self._seats)
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[ByAgent, ByAgent]:
        """Play round 0. Without a seed, the episode follows on from the last one's."""
        self._reset(seed, options)
        self.agents = list(self._simulation.agents)
        self.__dict__.pop("np_random", None)
        self._show()
        return self._simulation.observe_by_agent()

    def step(self, actions: Mapping[str, Any]) -> tuple[ByAgent, ByAgent, ByAgent, ByAgent, ByAgent]:
        simulation = self._simulation
        if not self.agents:
            simulation.require_started()
            raise EpisodeError("The episode is over; call reset().")
        if not isinstance(actions, _MAPPINGS) or actions.keys() != self._seats.keys():
            raise self._wrong_agents(actions)
        simulation.step_by_agent(actions)
        terminated, truncated = simulation.ending()
        if terminated or truncated:
            self.agents = []
        observations, infos = simulation.observe_by_agent()
        self._show()
        flags = self._flags
        return (
            observations,
            simulation.rewards_by_agent(),
            flags[terminated].copy(),
            flags[truncated].copy(),
            infos,
        )

    def _wrong_agents(self, actions: Any) -> ActionError:
        if not isinstance(actions, Mapping):
            return ActionError(f"step() takes a dict of actions by agent, not {type(actions).__name__}.")
        for agent in actions:
            if agent not in self._seats:
                return ActionError(unknown_name("agent", agent, self._seats))
        missing = [agent for agent in self._seats if agent not in actions]
        return ActionError(f"No action for {', '.join(missing)}; every agent acts on every step.")


class EcosystemAECEnv(SingleAdapter, parallel_to_aec_wrapper):
    """Agents hand in their actions in turn, and the world moves after the last. Make one with `env`."""

    def __init__(self, parallel: EcosystemParallelEnv) -> None:
        parallel_to_aec_wrapper.__init__(self, parallel)
        self._simulation = parallel._simulation
        self.agents: list[str] = []

    def _rebuilt(self, spec: SimulationSpec) -> Self:
        return type(self)(self.env._rebuilt(spec))

    def agent_iter(self, max_iter: int = 2**63) -> Any:
        self._simulation.require_started()
        return super().agent_iter(max_iter)

    def last(self, observe: bool = True) -> Any:
        self._simulation.require_started()
        agent = self.agent_selection
        return (
            self._observations[agent].copy() if observe else None,
            self._cumulative_rewards[agent],
            self.terminations[agent],
            self.truncations[agent],
            self.infos[agent],
        )

    def observe(self, agent: str) -> np.ndarray:
        self._simulation.require_started()
        require_agent(agent, self.env._seats)
        return self._observations[agent].copy()

    def step(self, action: Any) -> None:
        simulation = self._simulation
        if not self.agents:
            simulation.require_started()
            raise EpisodeError("The episode is over; call reset().")
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            if action is not None:
                raise ActionError(f"The episode is over for {agent}, so its action must be None.")
            return super().step(None)
        action = simulation.kept(
            agent, action
        )  # a bad one is refused now, while it is still this agent's turn
        selector = self._agent_selector
        if selector.is_first() or selector.is_last():
            return super().step(action)
        self._actions[agent] = action
        self.__dict__["agent_selection"] = selector.next()
