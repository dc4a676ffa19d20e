"""Episodes or runs, kept by id: only so many, only so long, and for one request at a time."""

import secrets
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Generic, Protocol, TypeVar

from evaleco_env.apps.server.refusals import Refusal

REMEMBERED_IDS = 10_000  # of those that are gone, so that an error can say why
LONGEST_WAIT = 10.0  # seconds, for another request on the same id


class Finishes(Protocol):
    @property
    def done(self) -> bool: ...


Item = TypeVar("Item", bound=Finishes)


@dataclass
class _Place(Generic[Item]):
    item: Item
    last_used: float
    lingers: bool
    in_use: threading.Lock = field(default_factory=threading.Lock)


class Shelf(Generic[Item]):
    """It holds `most` unfinished items, and drops the least recently used of the finished beyond `most`."""

    def __init__(
        self, kind: str, most: int, idle_seconds: float, clock: Callable[[], float], works_alone: bool = False
    ) -> None:
        self._kind, self._most, self._idle_seconds, self._clock = kind, most, idle_seconds, clock
        self._works_alone = works_alone  # so that an unfinished item is never idle
        self._places: dict[str, _Place[Item]] = {}
        self._gone: dict[str, str] = {}  # why, oldest first
        self._being_made = 0
        self._lock = threading.Lock()

    def add(self, make: Callable[[], Item], replacing: str | None = None, lingers: bool = False) -> str:
        """The new id, which cannot be guessed. If all goes well, `replacing` is abandoned.

        One that `lingers` expires only once its place is needed.
        """
        self.sweep()
        with self._lock:
            others = sorted(self._unfinished() - {replacing}, key=lambda key: self._places[key].last_used)
            for key in others[: max(0, len(others) + self._being_made + 1 - self._most)]:
                self._drop_if_idle(key, is_needed=True)
            if len(self._places.keys() & others) + self._being_made >= self._most:
                raise Refusal(
                    "server_full",
                    f"This server holds its limit of {self._most:,} unfinished {self._kind}s. "
                    "Close one, or try again later.",
                )
            self._being_made += 1
        key, place = secrets.token_hex(16), None
        try:
            place = _Place(make(), self._clock(), lingers)
        finally:
            with self._lock:
                self._being_made -= 1
                if place is not None:
                    self._places[key] = place
        self.abandon(replacing)
        return key

    @contextmanager
    def using(self, key: str) -> Iterator[Item]:
        place = self._find(key)
        if not place.in_use.acquire(timeout=LONGEST_WAIT):
            raise Refusal("busy", f"This {self._kind} is still busy with another request. Try again.")
        try:
            yield place.item
        finally:
            place.last_used = self._clock()
            place.in_use.release()

    def close(self, key: str) -> Item:
        place = self._find(key)
        with self._lock:
            self._drop(key, "was closed")
        return place.item

    def abandon(self, key: str | None) -> None:
        """Close it if it is here and unfinished. A finished one can still be read."""
        with self._lock:
            if key in self._places and not self._places[key].item.done:
                self._drop(key, "was closed")

    def unfinished(self) -> list[Item]:
        self.sweep()
        with self._lock:
            return [self._places[key].item for key in self._unfinished()]

    def sweep(self) -> None:
        with self._lock:
            for key in list(self._places):
                self._drop_if_idle(key)
            finished = self._places.keys() - self._unfinished()
            for key in sorted(finished, key=lambda key: -self._places[key].last_used)[self._most :]:
                self._drop(key, f"was dropped, since only {self._most:,} finished ones are kept")

    def _unfinished(self) -> set[str]:
        return {key for key, place in self._places.items() if not place.item.done}

    def _find(self, key: str) -> _Place[Item]:
        with self._lock:
            self._drop_if_idle(key)
            if key in self._gone:
                raise Refusal("expired_id", f"The {self._kind} {key!r} {self._gone[key]}.")
            if key not in self._places:
                raise Refusal("unknown_id", f"There is no {self._kind} with the id {key!r}.")
            self._places[key].last_used = self._clock()
            return self._places[key]

    def _drop_if_idle(self, key: str, is_needed: bool = False) -> None:
        place = self._places.get(key)
        if place is None:
            return
        if place.in_use.locked() or (self._works_alone and not place.item.done):
            place.last_used = self._clock()
        elif (is_needed or not place.lingers) and self._clock() - place.last_used > self._idle_seconds:
            self._drop(key, f"expired after {self._idle_seconds:,g} seconds without a request")

    def _drop(self, key: str, why: str) -> None:
        self._places.pop(key, None)
        self._gone[key] = why
        if len(self._gone) > REMEMBERED_IDS:
            del self._gone[next(iter(self._gone))]
