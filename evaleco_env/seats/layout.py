"""The shapes of observations and actions, from a world's sizes and any mechanism that appends."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from gymnasium.spaces import Box, Discrete

from evaleco_env.config.schema import Config
from evaleco_env.config.terms import ROLES
from evaleco_env.errors import ConfigError
from evaleco_env.rules.params import sizes_of
from evaleco_env.rules.records import Sizes
from evaleco_env.seats import actions
from evaleco_env.seats.fields import APPENDING_SETTINGS, VIEWS, ProviderBrief, State
from evaleco_env.seats.slices import Vector

DISCRETE_ROLES = ("regulator", "evaluator")


class Layout:
    """Named slices of each role's observation and action, and of the state."""

    def __init__(self, sizes: Sizes, extras: frozenset[str]) -> None:
        self.sizes, self._extras = sizes, extras
        self.observations = {role: Vector(VIEWS[role], sizes, extras) for role in ROLES}
        self.state = Vector(State, sizes, extras)
        self.views = {
            **self.observations,
            "provider_brief": Vector(ProviderBrief, sizes),
            "state": self.state,
        }
        self.seat_counts = {
            "provider": sizes.providers,
            "regulator": 1,
            "funder": sizes.funders,
            "evaluator": 1,
        }
        providers, focus_end = sizes.providers, actions.FOCUS_AT + sizes.benchmarks
        self.action_slices = {
            "provider": {
                "portfolio": slice(0, actions.ORIENTATION_AT),
                "orientation": slice(actions.ORIENTATION_AT, actions.FOCUS_AT),
                "focus": slice(actions.FOCUS_AT, focus_end),
            },
            "funder": {
                "providers": slice(0, providers),
                "evaluator": slice(providers, providers + 1),
                "unspent": slice(providers + 1, providers + 2),
            },
        }
        # Entries of a Box action, or choices of a Discrete one.
        self.action_sizes = {
            role: max(each.stop for each in parts.values()) for role, parts in self.action_slices.items()
        }
        self.action_sizes.update({role: sizes.shape(f"{role}_moves")[0] for role in DISCRETE_ROLES})

    def __reduce__(self) -> tuple[Any, ...]:
        return layout_of, (self.sizes, self._extras)

    def action_shape(self, role: str) -> tuple[int, ...]:
        return () if role in DISCRETE_ROLES else (self.action_sizes[role],)

    def action_space(self, role: str, continuous: bool = False) -> Box | Discrete:
        if role in DISCRETE_ROLES and not continuous:
            return Discrete(self.action_sizes[role])
        return Box(-1.0, 1.0, (self.action_sizes[role],), np.float32)


_shared_layout = cache(Layout)


def layout_of(sizes: Sizes, extras: frozenset[str] = frozenset()) -> Layout:
    return _shared_layout(sizes, extras)


def layout_for(configs: Sequence[Config]) -> Layout:
    """For a batch of these configs: it has the slices that any of them appends."""
    sizes = sizes_of(configs[0])
    if any(sizes_of(config) != sizes for config in configs):
        raise ConfigError("The worlds of one batch must have the same numbers of actors and benchmarks.")
    extras = (name for name in APPENDING_SETTINGS if any(getattr(config, name) for config in configs))
    return layout_of(sizes, frozenset(extras))
