"""A timeout that leaves out the time spent queueing behind our own requests.

Ollama and llama.cpp may serve one request at a time, and say nothing to those that wait.
"""

import asyncio
import threading
import weakref
from collections.abc import Coroutine
from concurrent.futures import wait
from typing import Any, TypeVar

Result = TypeVar("Result")
_CLOSING_SECONDS = 10.0


class Queue:
    """The requests to one server.

    They run in an event loop, since only there can one be hung up on. A server works on, and bills, a request
    that is merely abandoned, and a local one makes the retry wait for it.
    """

    def __init__(self) -> None:
        self._waiting = self._longest = self._served = 0
        self._lock = threading.Lock()
        self._loop = loop = asyncio.new_event_loop()
        threading.Thread(target=_run, args=(loop,), name="evaleco-requests", daemon=True).start()
        self._stop = weakref.finalize(self, loop.call_soon_threadsafe, loop.stop)
        self._stop.atexit = False

    def result_of(self, request: Coroutine[Any, Any, Result], timeout: float) -> Result:
        """Raises `TimeoutError` once the queue has stood still for that long, or has passed this one by."""
        with self._lock:
            self._waiting += 1
            self._longest = max(self._longest, self._waiting)
            first = seen = self._served
        future = asyncio.run_coroutine_threadsafe(request, self._loop)
        try:
            while not wait([future], timeout).done:
                if self._served == seen or self._served - first > 2 * self._longest:
                    raise TimeoutError
                seen = self._served
            result = future.result()
            with self._lock:
                self._served += 1
            return result
        finally:
            future.cancel()
            with self._lock:
                self._waiting -= 1

    def close(self, closing: Coroutine[Any, Any, None]) -> None:
        """`closing` ends the connections."""
        wait([asyncio.run_coroutine_threadsafe(closing, self._loop)], _CLOSING_SECONDS)
        self._stop()


def _run(loop: asyncio.AbstractEventLoop) -> None:
    with asyncio.Runner(loop_factory=lambda: loop):  # which tidies up
        loop.run_forever()
