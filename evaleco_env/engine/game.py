"""The seam: all that the engine and the tools above it know of a game."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from evaleco_env.engine.compiled import Kernel
from evaleco_env.engine.config.base import Condition, GameConfig, Need
from evaleco_env.engine.quantities import Quantity
from evaleco_env.engine.records import Axes, BaseWorld, Record
from evaleco_env.engine.registry import add_game, game_of
from evaleco_env.engine.rewards import Reward
from evaleco_env.engine.round_record import RoundRecord
from evaleco_env.errors import ConfigError

if TYPE_CHECKING:
    from evaleco_env.engine.layout import Layout
    from evaleco_env.engine.policy import Policy
    from evaleco_env.engine.seat import Event, Seat
    from evaleco_env.engine.task import Task


class View(NamedTuple):
    """An observation: a record of `part`s, and the `observer` that writes it."""

    record: type[Record]
    observer: Kernel
    role: str = ""  # if it is a shorter form of a role's view, for a policy that reads no more


class Extras(NamedTuple):
    """The fields and action entries that follow the usual ones only while one of its mechanisms is on."""

    view: View  # of all the fields together, so that switching one on compiles nothing
    fields: Mapping[str, Mapping[str, tuple[str, ...]]]  # by mechanism: its fields, and the views with each
    actions: Mapping[str, Mapping[str, Mapping[str, str]]]  # by mechanism, as in `Game.actions`
    switched_on: Callable[[Any], frozenset[str]]  # of a config


class Codec(NamedTuple):
    """Between named decisions and actions."""

    encode: Callable[["Seat", Mapping[str, Any], np.ndarray | None], Any]  # given its observation, if known
    decode: Callable[["Seat", Any], dict[str, Any]]
    focus_by_skill: Callable[["Seat", np.ndarray], np.ndarray] | None = None
    """A provider's focus entries [..., B] for directions over the skills [..., D]."""


def _nothing(*arguments: Any) -> Any:
    return []


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Game:
    """Making one makes it known by its id. docs/extending.md shows a small one."""

    name: str
    version: int
    """Of its dynamics, rewards and vector layouts. A change to any of them is a new version."""
    config: type[GameConfig]
    sizes: Callable[[Any], Axes]  # of a config
    seats: Callable[[Any, "Layout"], Iterable["Seat"]]  # those that take part under a config
    world: type[BaseWorld]
    params: type[Record]
    """A config as the rules read it. A field with the name of a setting is filled from that."""
    step: Kernel
    """Plays the next round of each moving, unfinished world, and counts it in `t`. It takes `worlds`,
    `params`, `moving`, and [W, seats, ...] for each further parameter whose name begins with a role."""
    views: Mapping[str, View]  # one for each of its roles, and "state"
    actions: Mapping[str, Mapping[str, str]]
    """By role, the named parts of a Box and their axes, or {"moves": axis} for a Discrete role."""
    quantities: Mapping[str, Quantity]
    rewards: Mapping[str, Mapping[str, Reward]]  # by role; the first is its default
    policies: Mapping[str, Callable[..., "Policy"]]  # by name; "heuristic" fills the seats that nobody takes

    action_dtype: type[np.floating] = np.float64  # in which the step takes the entries of a Box
    pack_params: Callable[[Any, Any], None] = _nothing  # fills the rest of the params from a config
    pack_world: Callable[[Any, Any], None] = _nothing  # fills the world that each episode starts from
    deal: Callable[[np.ndarray, np.ndarray, Any], None] = _nothing
    """Changes these rows of the worlds, under a config, once they have their seeds and before round 0."""
    conditions: Mapping[str, Condition] = field(default_factory=dict)
    spellings: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # other names for conditions
    needs: Mapping[str, tuple[Need, ...]] = field(
        default_factory=dict
    )  # by setting, for it to have an effect
    seated_by: Mapping[str, str] = field(
        default_factory=dict
    )  # by role: a condition without which it is no agent
    tasks: Mapping[str, "Task"] = field(default_factory=dict)
    extras: Extras | None = None
    codec: Codec | None = None
    logged: Mapping[str, Mapping[str, str]] = field(
        default_factory=dict
    )  # by role: `info` keys, and quantities
    events: Callable[["Seat", Any, Any], list["Event"]] = _nothing  # what a seat has heard of a world's round
    caption: Callable[[Any, Any], tuple[str, list[str]]] | None = None  # a rendering's title and news
    record: RoundRecord = field(default_factory=RoundRecord)  # what its runs add to the core schema
    turns: Callable[[Any, "Seat"], range] | None = None  # of a config: the rounds in which a seat decides
    play_page: Any = None  # a `PlayPage`, if people can play it in a browser

    def __post_init__(self) -> None:
        roles = set(self.actions)
        if not roles == set(self.rewards) <= set(self.views) or "state" not in self.views:
            raise ConfigError(
                f"{self.id} needs a view, an action and a reward for each role, and a view 'state'."
            )
        if not all(hasattr(self.views[role].record, "round_number") for role in roles):
            raise ConfigError(f"Each role's view in {self.id} needs a round_number, which policies read.")
        if "heuristic" not in self.policies:
            raise ConfigError(
                f"{self.id} needs a policy called 'heuristic', for the seats that nobody takes."
            )
        add_game(self)

    @property
    def id(self) -> str:
        return f"{self.name}_v{self.version}"

    def __repr__(self) -> str:
        return f"<Game {self.id}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return game_of, (self.config,)  # another process makes it when it imports the config's module
