"""Who takes part in a run, and one of its rounds as it is handed to the code that stores it."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from evaleco_env.engine.compiled import with_attributes
from evaleco_env.engine.engine import pack_params
from evaleco_env.engine.round_record import named
from evaleco_env.engine.seat import seats_of
from evaleco_env.engine.seated_policy import Note


class Participants:
    """Turns a world's indices into names. Absent providers are left out."""

    def __init__(self, config: Any) -> None:
        self.config = config
        self.params: Any = with_attributes(pack_params(config))[0]
        self.seats = seats_of(config)
        self.providers = {seat.index: seat.name for seat in self.seats.values() if seat.role == "provider"}
        self.present = list(self.providers)
        self.benchmarks = next(iter(self.seats.values())).benchmark_names
        self.actors: dict[str, str] = {}  # by agent; the later of two namesakes gains its agent's name
        for agent, seat in self.seats.items():
            self.actors[agent] = f"{seat.name} ({agent})" if seat.name in self.actors.values() else seat.name

    def by_provider(self, values: np.ndarray, *axes: Sequence[str]) -> dict[str, Any]:
        """An array whose first axis is the whole roster."""
        return named(values[self.present], list(self.providers.values()), *axes)


class Round(NamedTuple):
    who: Participants
    world: Any
    closed: Any  # the world one step on, which knows how this round was closed; None for the last
    quantities: Mapping[str, np.ndarray]  # those that are decided as it closes are from `closed`
    notes: list[Note]
