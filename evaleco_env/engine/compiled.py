"""How plain Python functions become the compiled, cached and threaded engine.

A `rule` is ordinary Python when Python calls it, and part of a kernel when compiled code does. A `Kernel` is
an entry point: it loops over a range of rows, and is the only thing that is cached on disk. Compiled code
runs without Numba's memory manager, so a rule that allocates does not compile; use `scratch`.
"""

import hashlib
import inspect
from collections.abc import Callable
from functools import partial
from pickle import UnpicklingError
from types import FunctionType
from typing import Any, TypeVar

import numba
import numpy as np
from numba.core import cgutils, types
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import lower_builtin, register_jitable, type_callable

from evaleco_env.engine import pipeline
from evaleco_env.engine.reach import reach_digest
from evaleco_env.engine.threads import run_in_slices

Function = TypeVar("Function", bound=Callable[..., Any])
Dtypes = tuple[np.dtype, np.dtype]

_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_KERNEL_OPTIONS = {**_OPTIONS, "nogil": True, "pipeline_class": pipeline.KernelCompiler}


def rule(function: Function) -> Function:
    """Let compiled code call `function`. It is inlined, so that its loops know their lengths.

    A phase, which takes only `world` and `params` and returns nothing, is not: it has nothing to learn from
    its caller, and LLVM takes three times as long over one huge function as over its parts.
    """
    signature = inspect.signature(function)
    is_phase = signature.parameters.keys() <= {"world", "params"} and signature.return_annotation is None
    register_jitable(forceinline=not is_phase, pipeline_class=pipeline.RuleCompiler, **_OPTIONS)(function)
    return function


def scratch(like: np.ndarray | int) -> np.ndarray:
    """Zeros shaped like a record's array field, or a constant number of floats, on the calling rule's stack.

    The compiler knows that nothing else points there, so it keeps a few in registers and takes many at once.
    """
    return np.zeros(like) if isinstance(like, int) else np.zeros_like(like)


@type_callable(scratch)
def _type_scratch(context: Any) -> Callable[[Any], Any]:
    def result_type(like: Any) -> Any:
        if isinstance(like, types.IntegerLiteral):
            return types.NestedArray(types.float64, (like.literal_value,))
        return like if isinstance(like, types.NestedArray) else None

    return result_type


@lower_builtin(scratch, types.NestedArray)
@lower_builtin(scratch, types.IntegerLiteral)
def _lower_scratch(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    kind = signature.return_type
    data = cgutils.alloca_once(builder, context.get_data_type(kind.dtype), size=kind.nitems)
    cgutils.memset(builder, data, cgutils.intp_t(kind.size * kind.nitems), 0)
    return pipeline.array_at(context, builder, kind, data)


class Kernel:
    """Runs `function(start, stop, rows, ...)` over all of `rows`, on several threads if there are many.

    It is compiled once for each pair of dtypes of its first two arrays, which must determine the rest.
    """

    def __init__(self, function: Callable[..., None], rows_per_thread: int) -> None:
        self._function = function
        self.parameters = tuple(inspect.signature(function).parameters)[2:]  # after `start` and `stop`
        self._rows_per_thread = rows_per_thread
        self._variants: dict[Dtypes, Callable[..., None]] = {}

    def __call__(self, *arguments: Any) -> None:
        self.bound(*arguments)()

    def bound(self, *arguments: Any) -> Callable[[], None]:
        """The call with these arrays, to be made any number of times."""
        dtypes, rows = (arguments[0].dtype, arguments[1].dtype), len(arguments[0])
        variant = self._variants.get(dtypes) or self._prepare(dtypes, arguments)
        if rows < 2 * self._rows_per_thread:
            return partial(variant, 0, rows, *arguments)
        return partial(run_in_slices, variant, rows, rows // self._rows_per_thread, arguments)

    def _prepare(self, dtypes: Dtypes, arguments: tuple[Any, ...]) -> Callable[..., None]:
        with global_compiler_lock:
            if dtypes not in self._variants:
                variant = self._interpret if numba.config.DISABLE_JIT else self._compile(dtypes, arguments)
                self._variants[dtypes] = variant
            return self._variants[dtypes]

    def _compile(self, dtypes: Dtypes, arguments: tuple[Any, ...]) -> Callable[..., None]:
        # Numba's cache watches only the kernel's own file, and is named after the function. A name that
        # holds a digest of all that it reaches makes an edit to any of its rules a cache miss.
        source = self._function
        digest = reach_digest(source, __file__, pipeline.__file__)
        identity = f"{digest} {dtypes} {numba.config.BOUNDSCHECK}"
        name = f"{source.__name__}_{hashlib.sha256(identity.encode()).hexdigest()[:16]}"
        named = FunctionType(source.__code__, source.__globals__, name, None, source.__closure__)
        named.__qualname__ = name
        try:
            compiled = numba.njit(cache=True, **_KERNEL_OPTIONS)(named)
            try:
                compiled(0, 0, *arguments)  # an empty range: compiles, or loads from the cache
            except (EOFError, UnpicklingError):
                compiled.recompile()  # empties the damaged cache
                compiled(0, 0, *arguments)
        except (RuntimeError, OSError):  # no folder to keep a cache in, or no room there
            compiled = numba.njit(**_KERNEL_OPTIONS)(named)
            compiled(0, 0, *arguments)
        return compiled

    def _interpret(self, *arguments: Any) -> None:
        with np.errstate(over="ignore"):  # the random numbers rely on integers that wrap round
            self._function(*map(with_attributes, arguments))


def kernel(rows_per_thread: int) -> Callable[[Callable[..., None]], Kernel]:
    """Make a `Kernel`. A thread costs about 50 µs, so it should get rows worth a few times that."""
    return lambda function: Kernel(function, rows_per_thread)


def observer(write: Callable[..., None], rows_per_thread: int = 512) -> Kernel:
    """The kernel that fills observations by the rule `write(view, world, params, seat)`."""

    def observe(
        start: int, stop: int, views: Any, worlds: Any, params: Any, world_of: Any, seat_of: Any
    ) -> None:
        for row in range(start, stop):
            world = worlds[world_of[row]]
            write(views[row], world, params[world.params_index], seat_of[row])

    return Kernel(observe, rows_per_thread)


def with_attributes(value: Any) -> Any:
    """A view of a record array whose fields plain Python can reach as attributes, as compiled code does."""
    return value.view(np.recarray) if isinstance(value, np.ndarray) and value.dtype.names else value
