"""Two costs around a kernel that would be larger than its work: choosing its code, and fresh memory."""

import weakref
from collections.abc import Callable
from functools import partial

import numba
import numpy as np

_WORTH_KEEPING_BYTES = 2**17  # the allocator itself keeps smaller blocks
_MOST_KEPT = 2
_ENTRY_POINTS: dict[tuple[object, ...], Callable[..., None]] = {}


def direct(call: Callable[[], None]) -> Callable[[], None]:
    """A bound kernel for use many times, without Numba's look at the types of its arguments on each call."""
    if not (isinstance(call, partial) and hasattr(call.func, "overloads")):
        return call  # it is shared among threads, or JIT is off
    kinds = [
        (it.dtype, it.ndim, it.flags.num) if isinstance(it, np.ndarray) else type(it) for it in call.args
    ]
    key = (call.func, *kinds)
    if key not in _ENTRY_POINTS:  # Numba takes milliseconds to work out the type of a world
        _ENTRY_POINTS[key] = call.func.compile(tuple(map(numba.typeof, call.args)))  # type: ignore[attr-defined]
    return partial(_ENTRY_POINTS[key], *call.args)


class Recycler:
    """Gives new float32 arrays, in the memory of earlier ones to which nothing refers any more.

    A large block would come from the system each time, and faulting its pages in costs more than filling it.
    """

    def __init__(self) -> None:
        self._free: list[memoryview] = []

    def empty(self, rows: int, length: int) -> np.ndarray:
        size = rows * length * np.float32().itemsize
        if size < _WORTH_KEEPING_BYTES:
            return np.empty((rows, length), np.float32)
        block = self._free.pop() if self._free else None
        if block is None or block.nbytes != size:
            block = np.empty(size, np.uint8).data
        owner = np.frombuffer(block, np.float32)  # every view made from it has it as its base
        weakref.finalize(owner, self._keep, block).atexit = False
        return owner.reshape(rows, length)

    def _keep(self, block: memoryview) -> None:
        if len(self._free) < _MOST_KEPT:
            self._free.append(block)
