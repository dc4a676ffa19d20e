"""The shapes of observations and actions, from a game, a world's sizes and its mechanisms."""

import math
from collections.abc import Sequence
from functools import cache
from itertools import accumulate
from typing import Any

import numpy as np
from gymnasium.spaces import Box, Discrete

from evaleco_env.engine.config.base import GameConfig
from evaleco_env.engine.game import Game
from evaleco_env.engine.mechanisms import RESERVED_NAMES, Field, NamedMechanism, fields_of
from evaleco_env.engine.quantities import Quantity
from evaleco_env.engine.registry import game_of, one_game
from evaleco_env.engine.slices import Slice, Vector, part
from evaleco_env.engine.terms import DISCRETE_ROLES, ROLES
from evaleco_env.errors import ConfigError

Fields = tuple[tuple[str, Field], ...]
_SEAT_AXES = {"provider": "P", "funder": "F"}


class Layout:
    """Named slices of each role's observation and action, and of the state.

    A vector holds its view's record, then the game's extra fields that are on, then the users' fields.
    """

    def __init__(self, game: Game, sizes: Any, extras: frozenset[str], fields: Fields) -> None:
        self.game, self.sizes, self.extras, self.fields = game, sizes, extras, dict(fields)
        self.extra = Vector(game.extras.view.record, sizes) if game.extras else None
        self.views: dict[str, Vector] = {}
        self.extra_columns: dict[str, np.ndarray] = {}  # by view: the entries of `extra` that it has
        self.users_fields: dict[str, list[str]] = {}  # by view
        self.quantities = dict(game.quantities) | self._users_quantities()
        for name, view in game.views.items():
            added = self._extra_slices(name)
            self.extra_columns[name] = self.extra.columns(added) if self.extra else np.zeros(0, int)
            self.users_fields[name] = [key for key, field in fields if name in field.views]
            for key in self.users_fields[name]:
                field = self.fields[key]
                added[key] = part(field.axes, field.description, field.low, field.high)
            self.views[name] = Vector(view.record, sizes, added)
        roles = [role for role in ROLES if role in game.actions]
        self.observations = {role: self.views[role] for role in roles}
        self.state = self.views["state"]
        self.seat_counts = {role: sizes.shape(_SEAT_AXES.get(role, "1"))[0] for role in roles}
        slices = {role: self._action_slices(role) for role in roles}
        self.action_slices = {role: slices[role] for role in roles if role not in DISCRETE_ROLES}
        # Entries of a Box action, or choices of a Discrete one.
        self.action_sizes = {role: max(each.stop for each in slices[role].values()) for role in roles}

    def _extra_slices(self, view: str) -> dict[str, Slice]:
        if not (self.game.extras and self.extra):
            return {}
        return {
            name: self.extra.slices[name]._replace(only_with=mechanism)
            for mechanism, fields in self.game.extras.fields.items()
            for name, seen_by in fields.items()
            if mechanism in self.extras and view in seen_by
        }

    def _action_slices(self, role: str) -> dict[str, slice]:
        parts = dict(self.game.actions[role])
        for mechanism, added in self.game.extras.actions.items() if self.game.extras else ():
            parts |= added.get(role, {}) if mechanism in self.extras else {}
        edges = list(accumulate((math.prod(self.sizes.shape(axes)) for axes in parts.values()), initial=0))
        return {name: slice(*edges[place : place + 2]) for place, name in enumerate(parts)}

    def _users_quantities(self) -> dict[str, Quantity]:
        """The mechanisms' fields."""
        taken = {*RESERVED_NAMES, *self.game.quantities}
        for name, field in self.fields.items():
            if name in taken:
                raise ConfigError(
                    f"A mechanism's field cannot be called {name!r}, which {self.game.id} uses."
                )
            try:
                self.sizes.shape(field.axes)
            except ValueError:
                raise ConfigError(
                    f"The axes of {name!r} are letters or lengths, as in 'P 3', not {field.axes!r}."
                ) from None
        return {
            name: Quantity(
                name,
                each.axes,
                each.description,
                writable=(each.low, each.high) if each.views else (-math.inf, math.inf),
            )
            for name, each in self.fields.items()
        }

    def __reduce__(self) -> tuple[Any, ...]:
        return layout_of, (self.game, self.sizes, self.extras, tuple(self.fields.items()))

    def action_shape(self, role: str) -> tuple[int, ...]:
        return () if role in DISCRETE_ROLES else (self.action_sizes[role],)

    def choices(self, role: str) -> int | None:
        """The number of a Discrete role's moves."""
        return self.action_sizes[role] if role in DISCRETE_ROLES else None

    def action_space(self, role: str, continuous: bool = False) -> Box | Discrete:
        if role in DISCRETE_ROLES and not continuous:
            return Discrete(self.action_sizes[role])
        return Box(-1.0, 1.0, (self.action_sizes[role],), np.float32)


_shared_layout = cache(Layout)


def layout_of(game: Game, sizes: Any, extras: frozenset[str] = frozenset(), fields: Fields = ()) -> Layout:
    return _shared_layout(game, sizes, extras, fields)


def layout_for(configs: Sequence[GameConfig], mechanisms: Sequence[NamedMechanism] = ()) -> Layout:
    """For a batch of these configs: it has the slices that any of them adds."""
    game = game_of(configs[0])
    sizes = game.sizes(configs[0])
    for config in configs[1:]:
        one_game(game, game_of(config), "A world of this batch")
        if game.sizes(config) != sizes:
            raise ConfigError("The worlds of one batch must have the same numbers of actors and benchmarks.")
    extras = (
        frozenset[str]().union(*map(game.extras.switched_on, configs)) if game.extras else frozenset[str]()
    )
    return layout_of(game, sizes, extras, fields_of(mechanisms))
