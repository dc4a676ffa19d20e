"""The worlds that a request may ask for, and the compiling that one of new sizes costs."""

import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from evaleco_env.apps.server.refusals import Refusal
from evaleco_env.apps.server.settings import Limits
from evaleco_env.engine.config.base import DEFAULT_CONDITION
from evaleco_env.engine.config.files import FORMAT_VERSION
from evaleco_env.engine.config.scenario import Scenario
from evaleco_env.engine.seeds import as_seeds
from evaleco_env.envs.simulation import LONGEST_MESSAGE, Simulation
from evaleco_env.envs.spec import SimulationSpec
from evaleco_env.errors import ConfigError
from evaleco_env.format_versions import require_known_version
from evaleco_env.games.common.actors import Shock
from evaleco_env.games.v0.config.schema import Config
from evaleco_env.games.v0.rules.params import sizes_of


class Worlds:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._default_sizes = sizes_of(Config())
        self._admitted = {self._default_sizes}
        self._lock = threading.Lock()

    def scenario(self, condition: str | None, world: Mapping[str, Any] | None) -> Scenario:
        """`world` is what a world file would hold. Nothing is compiled or counted yet."""
        changes = dict(world or {})
        require_known_version(Path("The world"), changes.pop("format_version", None), FORMAT_VERSION, "")
        scenario = Scenario.of(DEFAULT_CONDITION if condition is None else condition, changes)
        counts = {"rounds": scenario.config.rounds, **sizes_of(scenario.config)._asdict()}
        for kind, count in counts.items():
            if count > (most := getattr(self._limits, f"max_{kind}")):
                raise Refusal(
                    "world_too_large",
                    f"This world has {count:,} {kind}, and this server's limit is {most:,}.",
                )
        for shock in scenario.config.shocks:
            require_short_narrative(shock)
        return scenario

    def is_new(self, config: Config) -> bool:
        """Whether its sizes have not been played here yet, so that starting it may take a minute or two."""
        return sizes_of(config) not in self._admitted

    def admit(self, game: Simulation) -> None:
        """Call it before the game's first reset. New sizes are counted, and compile now, not in a step."""
        scenario = game.spec.scenarios[0]
        if not self.is_new(scenario.config):
            return
        for team in game.seated:
            if not team.waits:
                team.prepare_reset(np.arange(1), as_seeds(0))  # a network that does not fit says so
        with self._lock:
            others = self._admitted - {self._default_sizes, sizes_of(scenario.config)}
            if len(others) >= self._limits.max_new_sizes:
                known = "; ".join(", ".join(map(str, sizes)) for sizes in sorted(self._admitted))
                raise Refusal(
                    "too_many_sizes",
                    f"A world of new sizes has to compile, and this server's limit of "
                    f"{self._limits.max_new_sizes} is reached. It can still play these numbers of "
                    f"providers, benchmarks, segments and funders: {known}.",
                )
            self._admitted.add(sizes_of(scenario.config))
        warm_up(scenario)


def require_short_narrative(shock: Shock) -> None:
    """A state repeats it for every seat and round that hears it."""
    if len(shock.narrative) > LONGEST_MESSAGE:
        raise ConfigError(f"A shock's narrative has at most {LONGEST_MESSAGE:,} characters.")


def warm_up(scenario: Scenario) -> None:
    """Play one step, so that the engine and the heuristics are compiled or loaded."""
    game = Simulation(SimulationSpec((scenario,), ()))
    game.reset(0)
    game.step({})
    game.engine.observe("provider", np.arange(1), np.arange(1))
