"""The pool of threads that share a large batch. Results never depend on how many there are."""

import os
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import cache
from itertools import pairwise
from queue import SimpleQueue
from typing import Any

from evaleco_env.errors import require_count

THREADS_VARIABLE = "EVALECO_THREADS"
_MOST_THREADS = 256
_SLICES_PER_SHARE = 4  # a share is the least work that is worth a thread
_MOST_SLICES_PER_THREAD = 16
_chosen: int | None = None


def set_threads(count: int | None) -> None:
    """Use at most `count` threads for a batch. `None` means `EVALECO_THREADS`, or else every core."""
    global _chosen
    _chosen = None if count is None else require_count("The number of threads", count, 1, _MOST_THREADS)


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def _default_threads() -> int:
    text = os.environ.get(THREADS_VARIABLE, "").strip()
    if not text:
        return min(available_cores(), _MOST_THREADS)
    return require_count(THREADS_VARIABLE, int(text) if text.isdecimal() else text, 1, _MOST_THREADS)


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(_MOST_THREADS, thread_name_prefix="evaleco")  # starts threads as needed


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)  # a child inherits the pool but not its threads


def run_in_slices(
    function: Callable[..., None], rows: int, most_threads: int, arguments: tuple[Any, ...]
) -> None:
    """Call `function(start, stop, *arguments)` on slices of `range(rows)`, here and on other threads.

    Each takes the next slice when it is free, so a thread that wakes late or runs slowly holds nobody up.
    """
    threads = min(most_threads, _chosen or _default_threads())
    if threads == 1:
        return function(0, rows, *arguments)
    count = min(most_threads * _SLICES_PER_SHARE, threads * _MOST_SLICES_PER_THREAD)
    slices: SimpleQueue[tuple[int, int] | None] = SimpleQueue()
    for bounds in (*pairwise(rows * index // count for index in range(count + 1)), *[None] * threads):
        slices.put(bounds)

    def work() -> None:
        for start, stop in iter(slices.get, None):
            function(start, stop, *arguments)

    futures: list[Future[None]] = []
    try:
        with suppress(RuntimeError):  # no thread can be had, as when Python is shutting down
            for _ in range(threads - 1):
                futures.append(_pool().submit(work))
        work()
    finally:
        started = [future for future in futures if not future.cancel()]
        wait(started)
    for future in started:
        future.result()
