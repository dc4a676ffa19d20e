"""A game of one world, played by agent and in plain numbers.

With one world, array calls would cost several times what the rules do. So every view and every call that a
step needs is prepared once, and the step itself only copies.
"""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from evaleco_env.engine import validation
from evaleco_env.engine.engine import Engine
from evaleco_env.engine.terms import DISCRETE_ROLES
from evaleco_env.envs.simulation import CallerSeats, Simulation

ByAgent = dict[str, Any]


class _Inbox:
    """A short way into the engine for one role's actions, if they are exactly of their space's type."""

    def __init__(self, engine: Engine, caller: CallerSeats) -> None:
        self._caller = caller
        self._target = engine.actions[caller.role][0]  # [all seats of the role, ...]
        self._choices = engine.layout.action_sizes[caller.role]
        self._entries = np.zeros((len(self._target), self._choices), np.float32)
        # Unlike an array, a memoryview takes nothing but its own type and shape.
        self._slots = [(agent, self._entries[index].data) for agent, index in caller.index_of.items()]
        self.take = self._take_move if caller.role in DISCRETE_ROLES else self._take_entries

    def _take_entries(self, actions: Mapping[str, Any]) -> bool:
        try:
            for agent, slot in self._slots:
                slot[:] = actions[agent]
        except (TypeError, ValueError, BufferError):
            return False
        self._target[:] = self._entries
        return validation.is_finite(self._entries)

    def _take_move(self, actions: Mapping[str, Any]) -> bool:
        move = actions[self._caller.agents[0]]
        if self._caller.is_discrete and type(move) in (int, np.int64) and 0 <= move < self._choices:
            self._target[0] = move
            return True
        return False


class _Outbox:
    """The observations and infos of the caller's seats."""

    def __init__(self, engine: Engine, callers: Mapping[str, CallerSeats]) -> None:
        self._observers = [
            (caller.agents, engine.observer(role, caller.world_of, caller.seat_of))
            for role, caller in callers.items()
        ]
        self._masks = [  # an agent, and the entries of its observation that are its action mask
            (caller.agents[0], engine.layout.observations[role].entries("legal"))
            for role, caller in callers.items()
            if caller.is_discrete
        ]
        self._infos: dict[str, dict[str, Any]] = {}
        self._logged: list[tuple[dict[str, Any], str, memoryview, int]] = []  # info[key] is values[at]
        for role, caller in callers.items():
            for agent, index in caller.index_of.items():
                info = self._infos[agent] = {}
                for key, quantity in engine.game.logged.get(role, {}).items():
                    values = getattr(engine.batch, quantity)  # [1, seats], or [1] if they share it
                    self._logged.append((info, key, values.reshape(-1).data, index if values.ndim > 1 else 0))

    def read(self) -> tuple[ByAgent, ByAgent]:
        observations: ByAgent = {}
        for agents, observe in self._observers:
            vectors = observe()
            for row, agent in enumerate(agents):
                observations[agent] = vectors[row]
        for info, key, values, at in self._logged:
            info[key] = values[at]
        infos = {agent: info.copy() for agent, info in self._infos.items()}
        for agent, legal in self._masks:
            infos[agent]["action_mask"] = observations[agent][legal].astype(np.int8)
        return observations, infos


class SingleSimulation(Simulation):
    """Beside the arrays of any game, it takes and gives dicts by agent."""

    @cached_property
    def _inboxes(self) -> list[tuple[CallerSeats, _Inbox]]:
        return [(caller, _Inbox(self.engine, caller)) for caller in self.callers.values()]

    @cached_property
    def _outbox(self) -> _Outbox:
        return _Outbox(self.engine, self.callers)

    def step_by_agent(self, actions: Mapping[str, Any]) -> None:
        """Play an action, not yet checked, of each of the caller's agents."""
        for caller, inbox in self._inboxes:
            if caller.by_skill:
                for agent, index in caller.index_of.items():
                    self.engine.actions[caller.role][0, index] = self.native_action(agent, actions[agent])
            elif not inbox.take(actions):
                rows = [
                    validation.as_numbers(actions[each], caller.action_shape, each) for each in caller.agents
                ]
                self.take_actions(caller, np.array([rows]))
        self.play_on()

    def observe_by_agent(self) -> tuple[ByAgent, ByAgent]:
        """Observations and infos."""
        return self._outbox.read()

    def rewards_by_agent(self) -> dict[str, float]:
        rewards = {}
        for role, caller in self.callers.items():
            (values,) = self._earned(role).tolist()
            for agent, index in caller.index_of.items():
                rewards[agent] = values[index] if type(values) is list else values
        return rewards

    def ending(self) -> tuple[bool, bool]:
        """Whether the episode is terminated, and whether it is truncated."""
        steps = self.engine.batch.round.item()
        terminated = steps == self.engine.last_round.item()
        return terminated, not terminated and self._max_cycles is not None and steps >= self._max_cycles
