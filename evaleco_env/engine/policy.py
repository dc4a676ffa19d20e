"""The one interface of heuristic, language-model and trained policies."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, runtime_checkable

import numpy as np

from evaleco_env.engine.layout import Layout
from evaleco_env.engine.seat import Event, Seat
from evaleco_env.engine.terms import DISCRETE_ROLES
from evaleco_env.engine.usage import Usage
from evaleco_env.errors import PolicyError


@dataclass(frozen=True)
class Seats:
    """The rows that a policy is about to play: all of one role, in any number of worlds."""

    distinct: tuple[Seat, ...]  # the same at every reset of one environment
    seat_of: np.ndarray  # [rows] indices into `distinct`
    keys: np.ndarray  # [rows] uint64, from seed and agent; see `uniform_draws`
    seeds: np.ndarray | None = None  # [rows] of the episodes, to label records with
    unreported_steps: int = (
        0  # an episode's length if no result marks fallbacks, so that the policy must stop
    )

    @property
    def role(self) -> str:
        return self.distinct[0].role

    @property
    def layout(self) -> Layout:
        return self.distinct[0].layout

    def __len__(self) -> int:
        return len(self.seat_of)

    def __getitem__(self, row: int) -> Seat:
        return self.distinct[self.seat_of[row]]

    def each(self, setting: Callable[[Seat], Any]) -> np.ndarray:
        """`setting(seat)` for every row, computed once per distinct seat."""
        return np.array([setting(seat) for seat in self.distinct])[self.seat_of]


class Observations:
    """One role's observations, a row for each seat being played."""

    def __init__(
        self, vectors: np.ndarray, seats: Seats, events: Callable[[int], list[Event]], view: str | None = None
    ) -> None:
        self.vectors = vectors  # [rows, entries] float32
        self.seats = seats
        self.role = seats.role
        self._vector = seats.layout.views[view or self.role]
        self._events = events

    def __len__(self) -> int:
        return len(self.vectors)

    def __getitem__(self, field: str) -> np.ndarray:
        """A named field in real units: [rows, ...]."""
        return self._vector.read(self.vectors, field)

    def has(self, field: str) -> bool:
        """Whether the field exists here; a mechanism's fields do only when it is on."""
        return field in self._vector.slices

    @property
    def records(self) -> np.ndarray:
        """The vectors as [rows] records of stored values, without appended slices, for compiled policies."""
        return self._vector.as_records(self.vectors)

    @property
    def action_mask(self) -> np.ndarray:
        """Which moves are legal: [rows, moves] bool. Only the regulator and the evaluator have one."""
        if self.role not in DISCRETE_ROLES:
            raise PolicyError(f"A {self.role} has a Box action, and so no action mask.")
        return self["legal"] > 0

    def events(self, row: int) -> list[Event]:
        """What that row's seat has heard, as text. Ask during `act`: the world moves on afterwards."""
        return self._events(row)


class Decisions(NamedTuple):
    """Actions, with a note for any row that has something to say. Notes end up in traces."""

    actions: np.ndarray
    notes: Mapping[int, str]
    usage: Mapping[int, Usage] = {}  # for any row that asked a language model


@runtime_checkable
class Policy(Protocol):
    """Decides for a batch of seats of one role. A row's action must not depend on the other rows.

    A policy keeps nothing about an episode in itself, so one instance can play any number of games.
    One that mostly waits, as for a server, sets `waits = True`: such policies are called side by side.
    Memories are copied before each step, so that a failed one can be undone. A policy that replaces the
    objects in its memory, and never edits them, sets `immutable_memory = True` to spare their deep copy.
    """

    def reset(self, seats: Seats) -> np.ndarray | None:
        """The memory with which these rows start an episode: an array with a leading row axis, or None."""
        return None

    def act(self, observations: Observations, memory: Any) -> np.ndarray | Sequence[Any] | Decisions:
        """One action per row. It is called on every step, and updates `memory` in place."""
        ...


class RowError(Exception):
    """Raised from another error, to say which row of the batch it belongs to."""

    def __init__(self, row: int) -> None:
        self.row = row


class FunctionPolicy(Policy):
    """A plain function from one observation vector to one action, or to one named decision."""

    def __init__(self, function: Callable[[np.ndarray], Any]) -> None:
        self.function = function

    def __repr__(self) -> str:
        return getattr(self.function, "__name__", repr(self.function))

    def act(self, observations: Observations, memory: None) -> list[Any]:
        answers = []
        for row, vector in enumerate(observations.vectors):
            try:
                answer = self.function(vector)
                is_named = isinstance(answer, Mapping)
                answers.append(observations.seats[row].encode(answer, vector) if is_named else answer)
            except (Exception, SystemExit) as error:
                raise RowError(row) from error
        return answers


PolicyLike = Policy | Callable[[np.ndarray], Any] | str
