"""What a seat has seen and said in an episode. Every prompt is made from this and the seat's settings."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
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
        self._vector, self._told = seat.layout.observations[seat.role], told
        self._observation = observation[_roster_order(seat.layout, seat.role, seat.index)]

    def __missing__(self, name: str) -> np.ndarray:
        if self._told is not None and name not in self._told:
            raise KeyError(name)
        self[name] = values = self._vector.read(self._observation, name)
        return values

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, ({name: self[name] for name in self._vector.slices if name in (self._told or [name])},)


@lru_cache(maxsize=256)
def _roster_order(layout: Layout, role: str, index: int) -> np.ndarray:
    """The entries of an observation, with its seat moved back from the front of its role's axis."""
    own_axis, parts = {"provider": "P", "funder": "F"}.get(role), []
    for each in layout.observations[role].slices.values():
        entries, axes = np.arange(each.start, each.stop).reshape(each.shape), each.axes.split()
        parts.append(np.roll(entries, index, axes.index(own_axis)) if own_axis in axes else entries)
    return np.concatenate(parts, axis=None)


@dataclass(frozen=True, eq=False)
class Month:
    """One observation. `month["share"]` is one of its fields."""

    number: int  # the round
    fields: Mapping[str, np.ndarray]
    events: tuple[Event, ...]
    kept: Mapping[str, Any] = field(default_factory=dict)  # by the parts, as the month left it
    decision: Mapping[str, Any] | None = None  # what was played, if the model was asked on seeing it
    note: Note | None = None  # if that was the model's, and no fallback

    def __getitem__(self, name: str) -> np.ndarray:
        return self.fields[name]

    def __deepcopy__(self, memo: dict[int, Any]) -> "Month":
        return self

    def heard(self, kind: str) -> list[Event]:
        return [event for event in self.events if event.kind == kind]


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
