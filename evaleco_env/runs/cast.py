"""The names and fixed traits of whoever takes part in a run."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from evaleco_env.engine.compiled import with_attributes
from evaleco_env.engine.engine import pack_params
from evaleco_env.engine.seat import seats_of
from evaleco_env.games.v0.config import opening
from evaleco_env.games.v0.config.schema import Config
from evaleco_env.games.v0.rules.params import Params
from evaleco_env.runs.rounding import named


class Cast:
    """Turns the indices of a `World` into names. Absent providers are left out."""

    def __init__(self, config: Config) -> None:
        self.config = config
        self.params: Params = with_attributes(pack_params(config))[0]
        self.roster = opening.opening_providers(config)
        self.present = opening.present_providers(config)
        self.providers = {p: config.providers[p].name for p in self.present}
        self.benchmarks = [benchmark.name for benchmark in config.benchmarks]
        self.segments = opening.segments(config)
        self.seats = seats_of(config)
        self.actors: dict[str, str] = {}  # by agent; the later of two namesakes gains its agent's name
        for agent, seat in self.seats.items():
            self.actors[agent] = f"{seat.name} ({agent})" if seat.name in self.actors.values() else seat.name

    def by_provider(self, values: np.ndarray, *axes: Sequence[str]) -> dict[str, Any]:
        """An array whose first axis is the whole roster."""
        return named(values[self.present], list(self.providers.values()), *axes)
