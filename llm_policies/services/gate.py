"""What lets a request out: a free place, no pause, money left, and no fatal fault so far."""

import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from numbers import Real

from evaleco_env import ConfigError, Usage
from evaleco_env.engine import total
from evaleco_env.errors import require_count
from evaleco_env.runs.llm import CAP_VARIABLE, DEFAULT_MAX_CALLS, BudgetError, FatalCallError

from . import program
from .lanes import Lane
from .variables import Variables


@dataclass(frozen=True)
class Budget:
    calls: int | None = None
    tokens: int | None = None  # input and output
    cost: float | None = None  # dollars

    def __post_init__(self) -> None:
        for name, count in (("max_calls", self.calls), ("max_tokens", self.tokens)):
            if count is not None:
                require_count(name, count, 0)
        if self.cost is not None and not (isinstance(self.cost, Real) and 0 <= self.cost < math.inf):
            raise ConfigError(f"max_cost must be a number of dollars, at least 0, not {self.cost!r}.")

    def cap(self) -> int | None:
        """The limit on calls that holds unasked. Any budget of the user's takes the default's place."""
        if self.calls is not None:
            return None
        if not (stated := Variables().value(CAP_VARIABLE)):
            return DEFAULT_MAX_CALLS if self == Budget() else None
        return require_count(CAP_VARIABLE, int(stated) if stated.isdecimal() else stated, 0)

    def reached_by(self, used: Usage) -> str | None:
        """Which limit, in words."""
        tokens = used.input_tokens + used.output_tokens
        if self.calls is not None and used.calls >= self.calls:
            return f"The budget of {self.calls:,} calls is used up."
        if self.tokens is not None and tokens >= self.tokens:
            return f"The budget of {self.tokens:,} tokens is used up: {tokens:,} were spent."
        if self.cost is not None and used.cost >= self.cost:
            return f"The budget of ${self.cost:,g} is used up: ${used.cost:,.4f} was spent."
        return None


class Gate:
    """A request waits while those in flight might use up the budget, so that only the last can pass it."""

    def __init__(self, concurrency: int, budget: Budget) -> None:
        self.concurrency = require_count("concurrency", concurrency, 1)
        self.budget = budget
        self.spent = Usage()
        self.is_shared = False  # whether its cap is over all of the program's processes
        self._let_out = 0
        self._in_flight: list[Usage] = []  # the most that each may use
        self._stop: FatalCallError | None = None
        self._changed = threading.Condition()

    @contextmanager
    def passage(self, most: Usage, lane: Lane, counts: bool) -> Iterator[None]:
        """Holds a place for one request. Call `charge`, and `stop` if need be, before leaving.

        One that repeats a rate-limited request, which cost nothing, does not count against the cap.
        """
        cap = self.budget.cap() if counts else None
        with self._changed:
            self._changed.wait_for(
                lambda: (
                    self._stop or (lane.has_room() and self._has_room()) or self.budget.reached_by(self.spent)
                )
            )
            if self._stop:
                raise self.stop(self._stop)
            if reached := self.budget.reached_by(self.spent):
                raise self.stop(BudgetError(reached))
            if cap is not None and not (
                program.count_request(cap) if self.is_shared else self._let_out < cap
            ):
                raise self.stop(
                    BudgetError(
                        f"The cap of {cap:,} calls to language models is reached. To allow more, pass "
                        f"--max-calls N, work inside `with Calls(max_calls=N)`, or set {CAP_VARIABLE}=N."
                    )
                )
            self._let_out += counts
            lane.in_flight += 1
            self._in_flight.append(most)
        try:
            yield
        finally:
            with self._changed:
                lane.in_flight -= 1
                self._in_flight.remove(most)
                self._changed.notify_all()

    def charge(self, used: Usage) -> None:
        with self._changed:
            self.spent += used

    def pause(self, seconds: float) -> None:
        """Sleeps, but not past a stop."""
        with self._changed:
            self._changed.wait_for(lambda: self._stop is not None, seconds)

    def stop(self, error: FatalCallError) -> FatalCallError:
        """No request leaves after this. The first reason stands, and a copy of it is returned."""
        with self._changed:
            self._stop = self._stop or error
            self._changed.notify_all()
            return type(self._stop)(*self._stop.args)

    @property
    def is_stopped(self) -> bool:
        return self._stop is not None

    def reopen(self) -> None:
        with self._changed:
            self._stop = None

    def _has_room(self) -> bool:
        if len(self._in_flight) >= self.concurrency:
            return False
        return self.budget == Budget() or not self.budget.reached_by(self.spent + total(self._in_flight))
