"""A game of one world, played by agent and in plain numbers.

With one world, array calls would cost several times what the rules do. So every view and every call that a
step needs is prepared once, and the step itself only copies.
"""

from collections.abc import Callable, Mapping
from functools import cached_property, lru_cache, partial
from types import CodeType
from typing import Any

import numpy as np

from evaleco_env.engine import validation
from evaleco_env.envs.callers import CallerSeats
from evaleco_env.envs.simulation import Simulation

ByAgent = dict[str, Any]
_FLOAT32 = np.dtype(np.float32)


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
        exec(_compiled(f"def read(): {calls}return {', '.join(map(self._display, displays))}"), scope)
        return scope["read"]

    def _display(self, entries: Mapping[str, Any] | str) -> str:
        if isinstance(entries, str):
            return entries
        return "{" + ", ".join(f"{key!r}: {self._display(each)}" for key, each in entries.items()) + "}"


@lru_cache(maxsize=256)
def _compiled(source: str) -> CodeType:
    return compile(source, "<step>", "exec")


def _listing(live: np.ndarray) -> Callable[[], list[Any]]:
    """For a live array [1, seats], or [1] if the seats share its value."""
    return live.reshape(-1).data.tolist


class SingleSimulation(Simulation):
    """Beside the arrays of any game, it takes and gives dicts by agent."""

    @cached_property
    def observe_by_agent(self) -> Callable[[], tuple[ByAgent, ByAgent]]:
        """Gives observations and infos."""
        engine, writer, observations, infos = self.engine, _Writer(), {}, {}
        for role, caller in self.callers.items():
            vectors = writer.result_of(f"{role} views", caller.observe_rows)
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
        for caller in self.callers.values():
            caller.hand_in_by_agent(actions)
        self.play_on()

    def kept(self, agent: str, action: Any) -> Any:
        """A checked copy of an action, since the caller may reuse its buffer before the world moves."""
        caller = self._caller_of[agent]
        if caller.is_discrete:
            return action if caller.is_move(action) else int(self.native_action(agent, action))
        is_exact = type(action) is np.ndarray and action.dtype == _FLOAT32
        if is_exact and action.shape == caller.action_shape and validation.is_finite(action):
            return action.copy()
        self.native_action(agent, action)
        return np.array(validation.from_tensor(action))

    @cached_property
    def _caller_of(self) -> dict[str, CallerSeats]:
        return {agent: caller for caller in self.callers.values() for agent in caller.agents}

    def ending(self) -> tuple[bool, bool]:
        """Whether the episode is terminated, and whether it is truncated."""
        steps = self.engine.batch.round.item()
        terminated = steps == self.engine.last_round.item()
        return terminated, not terminated and self._max_cycles is not None and steps >= self._max_cycles
