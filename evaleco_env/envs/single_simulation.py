"""A game of one world, played by agent and in plain numbers.

With one world, array calls would cost several times what the rules do. So every view and every call that a
step needs is prepared once, and the step itself only copies.
"""

from collections.abc import Callable, Mapping
from functools import cached_property, partial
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
        self._entries = self._target  # unless that is of another type than the space
        if self._target.dtype != np.float32:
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
        if self._entries is not self._target:
            self._target[:] = self._entries
        return validation.is_finite(self._entries)

    def _take_move(self, actions: Mapping[str, Any]) -> bool:
        move = actions[self._caller.agents[0]]
        if self._caller.is_discrete and type(move) in (int, np.int64) and 0 <= move < self._choices:
            self._target[0] = move
            return True
        return False


class _Writer:
    """Writes out a function that returns dict displays, in half the time of filling dicts in loops."""

    def __init__(self) -> None:
        self._calls: dict[str, Callable[[], Any]] = {}

    def result_of(self, name: str, call: Callable[[], Any]) -> str:
        """The variable that will hold it. Each name's call is made once."""
        self._calls[name] = call
        return f"v{list(self._calls).index(name)}"

    def function(self, *displays: Mapping[str, Any]) -> Callable[[], Any]:
        scope = {f"call{at}": call for at, call in enumerate(self._calls.values())}
        calls = "".join(f"v{at} = call{at}(); " for at in range(len(scope)))
        exec(f"def read(): {calls}return {', '.join(map(self._display, displays))}", scope)
        return scope["read"]

    def _display(self, entries: Mapping[str, Any] | str) -> str:
        if isinstance(entries, str):
            return entries
        return "{" + ", ".join(f"{key!r}: {self._display(each)}" for key, each in entries.items()) + "}"


def _listing(live: np.ndarray) -> Callable[[], list[Any]]:
    """For a live array [1, seats], or [1] if the seats share its value."""
    return live.reshape(-1).data.tolist


class SingleSimulation(Simulation):
    """Beside the arrays of any game, it takes and gives dicts by agent."""

    @cached_property
    def _inboxes(self) -> list[tuple[CallerSeats, _Inbox]]:
        return [(caller, _Inbox(self.engine, caller)) for caller in self.callers.values()]

    @cached_property
    def observe_by_agent(self) -> Callable[[], tuple[ByAgent, ByAgent]]:
        """Gives observations and infos."""
        engine, writer, observations, infos = self.engine, _Writer(), {}, {}
        for role, caller in self.callers.items():
            vectors = writer.result_of(
                f"{role} views", engine.observer(role, caller.world_of, caller.seat_of)
            )
            for row, (agent, index) in enumerate(caller.index_of.items()):
                observations[agent], infos[agent] = f"{vectors}[{row}]", dict[str, str]()
                for key, quantity in engine.game.logged.get(role, {}).items():
                    live = getattr(engine.batch, quantity)
                    infos[agent][key] = (
                        f"{writer.result_of(quantity, _listing(live))}[{index * (live.ndim > 1)}]"
                    )
                if caller.is_discrete:
                    legal = engine.layout.observations[role].entries("legal")
                    infos[agent]["action_mask"] = f"{vectors}[{row}, {legal.start}:{legal.stop}].astype('b')"
        return writer.function(observations, infos)

    @cached_property
    def rewards_by_agent(self) -> Callable[[], dict[str, float]]:
        writer, rewards = _Writer(), dict[str, str]()
        for role, caller in self.callers.items():
            earned = self._earned(role)
            if any(earned is live for live in vars(self.engine.batch).values()):
                values, is_shared = writer.result_of(role, _listing(earned)), earned.ndim == 1
            else:
                values, is_shared = writer.result_of(role, partial(self._listed_rewards, role)), False
            rewards |= {agent: f"{values}[{0 if is_shared else at}]" for agent, at in caller.index_of.items()}
        return writer.function(rewards)

    def _listed_rewards(self, role: str) -> list[float]:
        (values,) = self._earned(role).tolist()
        return values if type(values) is list else [values] * self.engine.layout.seat_counts[role]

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

    def ending(self) -> tuple[bool, bool]:
        """Whether the episode is terminated, and whether it is truncated."""
        steps = self.engine.batch.round.item()
        terminated = steps == self.engine.last_round.item()
        return terminated, not terminated and self._max_cycles is not None and steps >= self._max_cycles
