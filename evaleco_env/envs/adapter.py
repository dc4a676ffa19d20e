"""The base of every environment."""

import copy
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, Self

from evaleco_env.engine.config.edits import names_a_setting
from evaleco_env.engine.copies import QuickCopy
from evaleco_env.engine.layout import Layout
from evaleco_env.engine.quantities import Batch
from evaleco_env.envs.simulation import Seeds, Simulation
from evaleco_env.envs.spec import SimulationSpec
from evaleco_env.errors import ConfigError

_ARGUMENTS = ("reward", "policies", "seat", "role", "continuous_actions", "max_episode_steps")


@lru_cache(maxsize=1024)
def is_fixed_at_construction(name: str) -> bool:
    """Whether this names a setting, or another argument that makes the game what it is."""
    return name in _ARGUMENTS or names_a_setting(name)


def refuse_change(name: str, how: str) -> None:
    raise ConfigError(
        f"{how} cannot change {name!r}, which is fixed when an environment is made. Make a new environment; "
        "a vector environment can also mix a list of conditions."
    )


def require_no_settings(options: Mapping[str, Any] | None) -> None:
    """Other options are let through: PettingZoo's own tests pass one that means nothing."""
    for name in map(str, options or ()):
        if is_fixed_at_construction(name) or name in (
            "agents",
            "max_cycles",
            "render_mode",
            "seed",
            "conditions",
            "settings",
        ):
            refuse_change(name, "reset(options=...)")


class Adapter(QuickCopy):
    """The base of every environment: the game behind it, and what they all offer beyond their API."""

    _simulation: Simulation

    def __setattr__(self, name: str, value: Any) -> None:
        if is_fixed_at_construction(name):
            refuse_change(name, "Setting an attribute")
        object.__setattr__(self, name, value)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self).copy()  # what it has cached, such as a generator, is part of its state

    def _reset(self, seed: Seeds, options: Mapping[str, Any] | None, worlds: Any = None) -> None:
        require_no_settings(options)
        if not self._simulation.has_started:
            self._simulation.require_all_used()
        self._simulation.reset(seed, worlds)

    @property
    def layout(self) -> Layout:
        """The named slices of observations and actions, and the `game` that they belong to."""
        return self._simulation.engine.layout

    @property
    def simulation_spec(self) -> SimulationSpec:
        """What it was made from: its worlds, the caller's seats, the other players and the rewards."""
        return self._simulation.spec

    @property
    def batch(self) -> Batch:
        """The true quantities as they are now, which rewards read. Keep them away from policies."""
        return self._simulation.engine.batch

    @property
    def max_cycles(self) -> int | None:
        """A cap on steps, which only truncates."""
        return self._simulation.max_cycles

    @max_cycles.setter
    def max_cycles(self, steps: int | None) -> None:
        self._simulation.max_cycles = steps

    def fork(self, seed: int | Sequence[int]) -> Self:
        """A copy that continues from here with another seed's luck. `copy.deepcopy` keeps the same luck."""
        self._simulation.require_started()
        forked = copy.deepcopy(self)
        forked._simulation.change_luck(seed)
        return forked

    def _rebuilt(self, spec: SimulationSpec) -> Self:
        """A new, unstarted environment of the same kind."""
        raise NotImplementedError
