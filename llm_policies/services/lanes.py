"""What the calls to one model have learnt between them: how fast it takes them, and whether it works."""

import math
import threading
from dataclasses import dataclass, field
from typing import Protocol

from .faults import Fault
from .messages import Request
from .model import Model
from .protocols import Completion

_WIDENING = 0.5  # requests at once, for each window's worth of replies


class Sends(Protocol):
    def send(self, model: Model, request: Request) -> Completion | Fault: ...

    def close(self) -> None: ...


@dataclass
class Lane:
    client: Sends
    title: str  # the model and its address, for messages
    server: str  # the digest of that address
    widest: float = math.inf  # requests at once
    cap: int = 0  # on a reply's tokens, once a cut-off reply has raised it
    in_flight: int = 0  # the gate counts them
    is_paused: bool = False
    pauses: int = 0
    calls_ended: int = 0  # of those that added to the strikes, or cleared them
    fruitless: list[float] = field(default_factory=list)  # the pauses since the last reply
    _window: float = math.inf
    _strikes: float = 0
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def has_room(self) -> bool:
        return not self.is_paused and self.in_flight + 1 <= min(self._window, self.widest)

    def begin_pause(self, sent_after: int, concurrency: int) -> bool:
        """Halves the requests at once. Of those that met the same limit, only the first does so."""
        with self._lock:
            if self.is_paused or sent_after != self.pauses:
                return False
            self.is_paused, self.pauses = True, self.pauses + 1
            self._window = max(1.0, min(self._window, concurrency) / 2)
            return True

    def replied(self) -> None:
        with self._lock:
            self.fruitless = []
            self._window += _WIDENING / self._window

    def strikes_out(self, share: float) -> bool:
        """Adds up the calls in a row that brought nothing, to a limit of 1. A share of 0 ends the row."""
        with self._lock:
            self.calls_ended += 1
            strikes = self._strikes + share if share else 0
            self._strikes = strikes if strikes < 1 else 0
            return strikes >= 1
