"""What a seat has seen and said in an episode. Every prompt is made from this and the seat's settings."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from evaleco_env import Seat, Usage
from evaleco_env.engine import Event, Layout

from .asking import Receipts


class Note(NamedTuple):
    """What a seat decided in one month, and what it wrote for itself."""

    month: int
    decision: str
    text: str


class Fields(dict[str, np.ndarray]):
    """An observation by name, in real units and always in roster order. Each is read when first asked for."""

    def __init__(self, seat: Seat, observation: np.ndarray, told: tuple[str, ...] | None) -> None:
        self._given, self._told = (seat, observation.copy()), told
        self._vector, self._places = seat.layout.observations[seat.role], _places(seat.layout, seat.role)
        self._stored = observation[_roster_order(seat.layout, seat.role, seat.index)].astype(np.float64)

    def __missing__(self, name: str) -> np.ndarray:
        if self._told is not None and name not in self._told:
            raise KeyError(name)
        entries, shape, unit = self._places[name]
        # `Vector.read` takes several times as long, and is needed only for money, which has no unit.
        values = self._stored[entries].reshape(shape) if unit else self._vector.read(self._stored, name)
        values = values if unit in (0, 1) else values * unit
        self[name] = values
        return values

    @cached_property
    def percent(self) -> dict[str, tuple[int, ...]]:
        """Every field that is a fraction, as flat whole percentages."""
        entries = tuple(np.rint(100 * self._stored).astype(int).tolist())
        return {name: entries[place] for name, (place, _, unit) in self._places.items() if unit == 1}

    def __reduce__(self) -> tuple[Any, ...]:
        return Fields, (self._given[0], self._given[1], self._told)


@lru_cache(maxsize=256)
def _places(layout: Layout, role: str) -> dict[str, tuple[slice, tuple[int, ...], float]]:
    vector = layout.observations[role]
    return {name: (vector.entries(name), each.shape, each.unit) for name, each in vector.slices.items()}


@lru_cache(maxsize=256)
def _roster_order(layout: Layout, role: str, index: int) -> np.ndarray:
    """The entries of an observation, with its seat moved back from the front of its role's axis."""
    own_axis, parts = {"provider": "P", "funder": "F"}.get(role), []
    for each in layout.observations[role].slices.values():
        entries, axes = np.arange(each.start, each.stop).reshape(each.shape), each.axes.split()
        parts.append(np.roll(entries, index, axes.index(own_axis)) if own_axis in axes else entries)
    return np.concatenate(parts, axis=None)


@dataclass(eq=False, slots=True)
class Month:
    """One observation. `month["share"]` is one of its fields. It is replaced and never changed."""

    number: int  # the round
    fields: Fields
    events: tuple[Event, ...]
    by_kind: Mapping[str, list[Event]]  # the same
    kept: Mapping[str, Any] = field(default_factory=dict)  # by the parts, as the month left it
    decision: Mapping[str, Any] | None = None  # what was played, if the model was asked on seeing it
    note: Note | None = None  # if that was the model's, and no fallback

    def __getitem__(self, name: str) -> np.ndarray:
        return self.fields[name]

    def __deepcopy__(self, memo: dict[int, Any]) -> "Month":
        return self

    def decided(self, kept: Mapping[str, Any], decision: Mapping[str, Any], note: Note | None) -> "Month":
        return Month(self.number, self.fields, self.events, self.by_kind, kept, decision, note)

    def heard(self, kind: str) -> list[Event]:
        return self.by_kind.get(kind, [])


Months = tuple[Month, ...]
"""Oldest first. The last is the present."""


@dataclass(frozen=True, eq=False)
class Diary:
    """A row of the policy's memory. It is replaced and never changed, so copies of a game stay apart."""

    sample: int
    months: Months = ()
    usage: Usage = field(default_factory=Usage)
    receipts: Receipts = field(default_factory=Receipts)  # of the next month; they outlast a failed step


def months_ago(months: Months, count: int) -> Month:
    """Or the first month, if there have been fewer."""
    return months[max(0, len(months) - 1 - count)]


def since_last_answer(months: Months) -> Months:
    return months[next((at for at in range(len(months), 0, -1) if months[at - 1].note), 0) :]
