"""The shapes of observations and actions, from a world's sizes and any mechanism that appends."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from gymnasium.spaces import Box, Discrete

from evaleco_env.engine.records import Sizes
from evaleco_env.engine.slices import Vector
from evaleco_env.errors import ConfigError
from evaleco_env.games.common import actions
from evaleco_env.games.common.terms import ROLES
from evaleco_env.games.v0.config.schema import Config
from evaleco_env.games.v0.rules.params import sizes_of
from evaleco_env.games.v0.views.extra_fields import APPENDED, Appendix, appending_mechanisms
from evaleco_env.games.v0.views.fields import VIEWS, ProviderBrief, State

DISCRETE_ROLES = ("regulator", "evaluator")


class Layout:
    """Named slices of each role's observation and action, and of the state."""

    def __init__(self, sizes: Sizes, extras: frozenset[str]) -> None:
        self.sizes, self._extras = sizes, extras
        self.appendix = Vector(Appendix, sizes)
        self.views: dict[str, Vector] = {}
        self.appendix_columns: dict[str, np.ndarray] = {}  # by view: the entries of the appendix that it has
        for view, record in {**VIEWS, "provider_brief": ProviderBrief, "state": State}.items():
            appended = {
                name: self.appendix.slices[name]._replace(only_with=mechanism)
                for mechanism, slices in APPENDED.items()
                for name, seen_by in slices.items()
                if mechanism in extras and view in seen_by
            }
            self.views[view] = Vector(record, sizes, appended)
            self.appendix_columns[view] = self.appendix.columns(appended)
        self.observations = {role: self.views[role] for role in ROLES}
        self.state = self.views["state"]
        self.has_declarations = "verification" in extras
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
        if self.has_declarations:
            self.action_slices["provider"]["declaration"] = slice(focus_end, focus_end + 1)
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
    return layout_of(sizes, frozenset().union(*map(appending_mechanisms, configs)))
