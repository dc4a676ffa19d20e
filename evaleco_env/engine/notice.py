"""The line that tells a user why the first use is slow."""

import math
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

_TEXT = "evaleco: compiling the engine (under a minute; later starts reuse it)..."


class Notice:
    """Given once in a wait, when that has lasted `patience` seconds. Kernels in a row make one wait."""

    def __init__(self, patience: float) -> None:
        self.patience = patience
        self._waited, self._given, self._ended = 0.0, False, -math.inf

    @contextmanager
    def waiting(self) -> Iterator[None]:
        began = time.monotonic()
        if began - self._ended > self.patience:
            self._waited, self._given = 0.0, False
        timer = threading.Timer(self.patience - self._waited, self._give)
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
            timer.join()
            self._ended = time.monotonic()
            self._waited += self._ended - began

    def _give(self) -> None:
        if not self._given:
            self._given = True
            print(_TEXT, file=sys.stderr, flush=True)


NOTICE = Notice(patience=2.0)
