"""The pool of threads that share a large batch. Results never depend on how many there are."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from itertools import pairwise
from typing import Any

from evaleco_env.errors import require_count

THREADS_VARIABLE = "EVALECO_THREADS"
_MOST_THREADS = 256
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
    function: Callable[..., None], rows: int, most_slices: int, arguments: tuple[Any, ...]
) -> None:
    """Call `function(start, stop, *arguments)` on equal slices of `range(rows)`, the first on this thread."""
    slices = min(most_slices, _chosen or _default_threads())
    first, *others = pairwise(rows * index // slices for index in range(slices + 1))
    futures = [_pool().submit(function, *bounds, *arguments) for bounds in others]
    try:
        function(*first, *arguments)
    finally:
        wait(futures)
    for future in futures:
        future.result()
