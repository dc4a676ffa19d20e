"""What a seat has seen and said in an episode. Every prompt is made from this and the seat's settings."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from evaleco_env import Seat, Usage
from evaleco_env.engine import Event

from .asking import Receipts

_PUBLIC = (
    *("actors", "present", "open_source", "share", "share_change", "composite", "sanctioned"),
    *("known_sponsor", "known_sponsored", "declared_safety", "public_penalty", "covered", "disclosed_safety"),
)
_SUITE = ("benchmark_active", "benchmark_retired", "score")
TOLD = {
    "provider": (
        *_PUBLIC,
        *_SUITE,
        *("benchmark_type", "portfolio", "focus", "belief", "consumer_signal", "funding", "backers"),
        *("orientation", "orientation_adjustable", "own_sponsorship", "own_penalty"),
    ),
    "regulator": (*_PUBLIC, "recent_incidents", "legal"),
    "funder": (*_PUBLIC, "deciding", "budget", "may_fund", "stakes", "standing_budgets"),
    "evaluator": (*_PUBLIC, *_SUITE, "legal"),
}
"""The observation fields that prompts are made from. The rest, such as the media's mood, is never read."""


class Note(NamedTuple):
    """What a seat decided in one month, and what it wrote for itself."""

    month: int
    decision: str
    text: str


@dataclass(frozen=True, eq=False)
class Month:
    """One observation. `month["share"]` is a field in real units, and always in roster order."""

    number: int  # the round
    fields: Mapping[str, np.ndarray]
    events: tuple[Event, ...]
    note: Note | None = None  # if the model made a decision on seeing it
    kept: Mapping[str, Any] = field(default_factory=dict)  # by the parts, as the month left it

    @classmethod
    def of(cls, seat: Seat, observation: np.ndarray, events: Iterable[Event]) -> "Month":
        vector = seat.layout.observations[seat.role]
        own_axis = {"provider": "P", "funder": "F"}.get(seat.role)  # on which the seat comes first
        fields = {}
        for name in TOLD[seat.role]:
            if name in vector.slices:  # those of a mechanism that is off are not
                values, axes = vector.read(observation, name), vector.slices[name].axes.split()
                fields[name] = (
                    np.roll(values, seat.index, axes.index(own_axis)) if own_axis in axes else values
                )
        return cls(int(vector.read(observation, "round_number")), fields, tuple(events))

    def __getitem__(self, name: str) -> np.ndarray:
        return self.fields[name]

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
    answered = [at for at, month in enumerate(months) if month.note]
    return months[answered[-1] + 1 :] if answered else months
