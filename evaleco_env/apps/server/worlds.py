"""The worlds that a request may ask for, and the compiling that one of new sizes costs."""

import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from evaleco_env.apps.server.compiling import Compiler
from evaleco_env.apps.server.refusals import Refusal
from evaleco_env.apps.server.settings import Limits
from evaleco_env.engine.config.base import DEFAULT_CONDITION, GameConfig
from evaleco_env.engine.config.files import FORMAT_VERSION
from evaleco_env.engine.config.scenario import Scenario
from evaleco_env.engine.imports import split_options
from evaleco_env.engine.policy_names import DEFAULT_POLICY
from evaleco_env.engine.registry import game_of, games
from evaleco_env.engine.seeds import as_seeds
from evaleco_env.envs.simulation import LONGEST_MESSAGE, Simulation
from evaleco_env.errors import ConfigError
from evaleco_env.format_versions import require_known_version
from evaleco_env.games.common.actors import Shock

_COUNTED = ("providers", "benchmarks", "segments", "funders")


class Worlds:
    def __init__(self, limits: Limits) -> None:
        self._limits, self._lock = limits, threading.Lock()
        self._usual = {_compiled_for(game.config()) for game in games()}
        self._admitted = set(self._usual)
        self._warm: set[tuple[object, ...]] = set()  # sizes, with each thing that has kernels of its own
        self.compiler = Compiler(limits.max_episodes)

    def scenario(
        self, condition: str | None, world: Mapping[str, Any] | None, game: str | None = None
    ) -> Scenario:
        """`world` is what a world file would hold. Nothing is compiled or counted yet."""
        changes = dict(world or {})
        require_known_version(Path("The world"), changes.pop("format_version", None), FORMAT_VERSION, "")
        scenario = Scenario.of(DEFAULT_CONDITION if condition is None else condition, changes, game=game)
        sizes = zip(_COUNTED, _compiled_for(scenario.config)[1], strict=True)
        for kind, count in [("rounds", scenario.config.rounds), *sizes]:
            if count > (most := getattr(self._limits, f"max_{kind}")):
                said = f"This world has {count:,} {kind}, and this server's limit is {most:,}."
                raise Refusal("world_too_large", said)
        for shock in scenario.config.shocks:
            require_short_narrative(shock)
        return scenario

    def has_usual_sizes(self, config: GameConfig) -> bool:
        return _compiled_for(config) in self._usual

    def is_new(self, config: GameConfig) -> bool:
        """Whether its sizes have not been played here yet, so that starting it may take a minute or two."""
        return _compiled_for(config) not in self._admitted

    def admit(self, simulation: Simulation) -> None:
        """Call it before the first reset. New sizes are counted, and all is compiled now, not in a step."""
        scenario, seats = simulation.spec.scenarios[0], simulation.engine.seats
        sizes = _compiled_for(scenario.config)
        named = {agent: each for agent, each in simulation.policies.items() if isinstance(each, str)}
        needed: set[tuple[object, ...]] = {
            (sizes, any(map(len, simulation.engine.layout.extra_columns.values()))),
            *((sizes, seat.role, DEFAULT_POLICY) for seat in seats.values()),
            *((sizes, seats[agent].role, split_options(name)[0]) for agent, name in named.items()),
        }
        if needed <= self._warm:
            return
        for seated in simulation.seated:
            if not seated.waits:
                seated.prepare_reset(np.arange(1), as_seeds(0))  # a network that does not fit says so
        self._count(sizes)
        self.compiler.warm_up(scenario, named, sizes)
        self._warm |= needed

    def _count(self, new: tuple[str, tuple[int, ...]]) -> None:
        with self._lock:
            if new not in self._admitted and len(self._admitted - self._usual) >= self._limits.max_new_sizes:
                known = (str(sizes)[1:-1] for game, sizes in sorted(self._admitted) if game == new[0])
                raise Refusal(
                    "too_many_sizes",
                    f"A world of new sizes has to compile, and this server's limit of "
                    f"{self._limits.max_new_sizes} is reached. It can still play these numbers of "
                    f"providers, benchmarks, segments and funders: {'; '.join(known)}.",
                )
            self._admitted.add(new)


def _compiled_for(config: GameConfig) -> tuple[str, tuple[int, ...]]:
    game = game_of(config)
    return game.id, game.sizes(config).shape("P B S F")


def require_short_narrative(shock: Shock) -> None:
    """A state repeats it for every seat and round that hears it."""
    if len(shock.narrative) > LONGEST_MESSAGE:
        raise ConfigError(f"A shock's narrative has at most {LONGEST_MESSAGE:,} characters.")
