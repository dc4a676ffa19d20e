"""The batched multi-agent API: many worlds, and one array for each role."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np

from evaleco_env.engine import validation
from evaleco_env.envs.adapter import Adapter
from evaleco_env.envs.simulation import Seeds, Simulation
from evaleco_env.envs.spec import SimulationSpec
from evaleco_env.errors import ActionError, unknown_name

ByRole = dict[str, Any]


class BatchedEnv(Adapter):
    """Arrays are [worlds, agents of the role, ...], in the order of `agents[role]`.

    A world that ends starts its next episode in the same step. Make one with `ecosystem_v0.batched_env`.
    """

    def __init__(self, spec: SimulationSpec, max_cycles: int | None) -> None:
        self._simulation = simulation = Simulation(spec, max_cycles)
        layout = simulation.engine.layout
        self.num_worlds = len(simulation.engine.worlds)
        self.agents = {role: list(caller.agents) for role, caller in simulation.callers.items()}
        # The spaces are those of one agent in one world.
        self.observation_spaces = {role: layout.observations[role].space() for role in simulation.callers}
        self.action_spaces = {role: caller.action_space() for role, caller in simulation.callers.items()}
        self.state_space = layout.state.space()
        self.present = {
            role: caller.blank_absent(np.ones(caller.shape, bool))
            for role, caller in simulation.callers.items()
        }
        """False where a mix of conditions leaves an agent out; its observations and rewards are then 0."""

    def _rebuilt(self, spec: SimulationSpec) -> Self:
        return type(self)(spec, self.max_cycles)

    @property
    def episode_seeds(self) -> np.ndarray:
        return self._simulation.seeds

    def reset(self, seed: Seeds = None, options: Mapping[str, Any] | None = None) -> tuple[ByRole, ByRole]:
        """Observations and infos. One seed `s` gives world `w` the seed `s + w`."""
        self._reset(seed, options)
        return self._observe()

    def step(self, actions: Mapping[str, Any]) -> tuple[ByRole, ByRole, np.ndarray, np.ndarray, ByRole]:
        """Observations, rewards, `terminated` [worlds], `truncated` [worlds] and infos.

        When any world ends, the infos also hold `final_obs`, `final_info` and `final_state`: what all the
        worlds showed before those that ended were reset.
        """
        simulation = self._simulation
        simulation.require_started()
        checked, restart = self._checked(actions), simulation.prepare_autoreset()
        simulation.step(checked)
        rewards = {role: simulation.rewards(role) for role in simulation.callers}
        terminated, truncated = simulation.endings()
        observations, infos = self._observe()
        if restart:
            final = {"final_obs": observations, "final_info": infos, "final_state": simulation.state()}
            restart()
            observations, infos = self._observe()
            infos.update(final)
        return observations, rewards, terminated, truncated, infos

    def state(self) -> np.ndarray:
        """The hidden truth, for central critics: [worlds, entries]."""
        return self._simulation.state()

    def _checked(self, actions: Mapping[str, Any]) -> dict[str, np.ndarray]:
        callers = self._simulation.callers
        if not isinstance(actions, Mapping):
            raise ActionError(f"step() takes a dict of actions by role, not {type(actions).__name__}.")
        for role in actions:
            if role not in callers:
                raise ActionError(unknown_name("role", role, callers))
        if missing := [role for role in callers if role not in actions]:
            raise ActionError(f"No actions for {', '.join(missing)}; every role acts on every step.")
        return {
            role: validation.as_numbers(
                actions[role], caller.shape + caller.action_shape, f"the role {role!r}"
            )
            for role, caller in callers.items()
        }

    def _observe(self) -> tuple[ByRole, ByRole]:
        observations = {role: self._simulation.observe(role) for role in self._simulation.callers}
        return observations, {
            role: self._simulation.infos(role, vectors) for role, vectors in observations.items()
        }
