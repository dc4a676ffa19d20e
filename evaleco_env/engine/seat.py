"""A seat: an agent's name and public settings, and the translation between its decisions and actions."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from evaleco_env.engine import validation
from evaleco_env.engine.config.base import GameConfig
from evaleco_env.engine.game import Codec
from evaleco_env.engine.layout import Layout, layout_for
from evaleco_env.engine.terms import ROLES
from evaleco_env.errors import ActionError, ConfigError, unknown_name


@dataclass(frozen=True)
class Seat:
    """What is known about a seat before the game starts. Nothing hidden is here."""

    role: str
    index: int
    name: str  # for display, such as "Orion Labs"
    layout: Layout
    description: str = ""
    provider_names: tuple[str, ...] = ()  # in roster order, absent ones too
    benchmark_names: tuple[str, ...] = ()
    funder_names: tuple[str, ...] = ()
    preset: Any = None  # the regulator's, in a game that has them
    briefing: Any = None  # the game's own record of what a seat is told in words
    safety_floor: float = 0.0  # a provider's
    funder_type: str | None = None
    cooldown: int = 0  # rounds between a funder's decisions
    teammates: tuple[str, ...] = ()  # by display name, if a task judges it together with others

    @property
    def agent(self) -> str:
        return f"{self.role}_{self.index}"

    def read(self, observation: np.ndarray) -> dict[str, np.ndarray]:
        """An observation by field name, in real units."""
        return self.layout.observations[self.role].unpack(self.checked_observation(observation))

    def checked_observation(self, observation: np.ndarray) -> np.ndarray:
        vector, shape = self.layout.observations[self.role], np.shape(observation)
        if shape[-1:] != (vector.length,):
            raise ConfigError(f"An observation of {self.agent} has shape ({vector.length},), not {shape}.")
        return np.asarray(observation)

    def encode(self, decision: Mapping[str, Any], observation: np.ndarray | None = None) -> Any:
        """The action for a named decision. What a provider leaves out stays as it is in `observation`."""
        return self._codec.encode(self, decision, observation)

    def decode(self, action: Any) -> dict[str, Any]:
        """The named decision that an action stands for, before the engine divides by any sum."""
        return self._codec.decode(self, self.checked(action))

    def checked(self, action: Any) -> np.ndarray:
        """One of its actions as an array, or an `ActionError`."""
        numbers = validation.as_numbers(action, self.layout.action_shape(self.role), self.agent)
        validation.require_playable(numbers, self.layout.choices(self.role), lambda _: self.agent)
        return numbers

    @property
    def _codec(self) -> Codec:
        if self.layout.game.codec is None:
            raise ActionError(f"{self.layout.game.id} has no named decisions; give the action itself.")
        return self.layout.game.codec


class Event(NamedTuple):
    """Something that a seat has heard of."""

    kind: str  # such as "incident", "headline" or "message"
    text: str
    provider: str | None = None  # whom it is about, by display name


def seats_of(config: GameConfig, layout: Layout | None = None, team: Iterable[str] = ()) -> dict[str, Seat]:
    """The agents that take part: providers, regulator, funders, evaluator."""
    layout = layout or layout_for([config])
    seats = {seat.agent: seat for seat in layout.game.seats(config, layout)}
    members = [seats[agent] for agent in team if agent in seats]
    for seat in members:
        seats[seat.agent] = replace(seat, teammates=tuple(each.name for each in members if each is not seat))
    return seats


def select_agents(names: str | Iterable[str], seats: Mapping[str, Seat]) -> list[str]:
    """The agents that some agents' and roles' names stand for, in the game's order."""
    wanted = [names] if isinstance(names, str) or not isinstance(names, Iterable) else list(names)
    for name in wanted:
        if name not in ROLES:
            require_agent(name, seats, also=ROLES)
    return [agent for agent, seat in seats.items() if agent in wanted or seat.role in wanted]


def require_agent(name: object, seats: Mapping[str, Seat], also: Iterable[str] = ()) -> None:
    if isinstance(name, str) and name in seats:
        return
    message = unknown_name("agent", name, [*seats, *also])
    if name in _removed_agents(seats):
        message = f"The agent {name!r} does not take part here. The agents are: {', '.join(seats)}."
        if condition := next(iter(seats.values())).layout.game.seated_by.get(str(name).partition("_")[0]):
            message = f"{name} is an agent only under the condition {condition!r}."
    raise ConfigError(message)


def _removed_agents(seats: Mapping[str, Seat]) -> list[str]:
    counts = next(iter(seats.values())).layout.seat_counts
    return [f"{role}_{index}" for role, count in counts.items() for index in range(count)]
