"""A timeout that leaves out the time spent queueing behind our own requests.

Ollama and llama.cpp may serve one request at a time, and say nothing to those that wait.
"""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

Result = TypeVar("Result")


class Queue:
    """The requests to one server."""

    def __init__(self) -> None:
        self._waiting = self._longest = self._served = 0
        self._lock = threading.Lock()

    def result_of(self, send: Callable[[], Result], timeout: float) -> Result:
        """Raises `TimeoutError` once the queue has stood still for that long, or has passed this one by."""
        future: Future[Result] = Future()
        with self._lock:
            self._waiting += 1
            self._longest = max(self._longest, self._waiting)
            first = seen = self._served
        try:
            threading.Thread(target=self._run, args=(send, future), daemon=True).start()
            while not wait([future], timeout).done:
                if self._served == seen or self._served - first > 2 * self._longest:
                    raise TimeoutError
                seen = self._served
        finally:
            with self._lock:
                self._waiting -= 1
        return future.result()

    def _run(self, send: Callable[[], Result], future: Future[Result]) -> None:
        try:
            result = send()
        except BaseException as error:
            future.set_exception(error)
        else:
            with self._lock:
                self._served += 1
            future.set_result(result)
