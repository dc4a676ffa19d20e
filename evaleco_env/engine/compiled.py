"""How plain Python functions become the compiled, cached and threaded engine.

A `rule` is ordinary Python when Python calls it, and is inlined when compiled code does. A `Kernel` is an
entry point: it loops over a range of rows, and is the only thing that is cached on disk. Compiled code runs
without Numba's memory manager, so a rule that allocates does not compile; use `scratch`.
"""

import hashlib
import inspect
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from pickle import UnpicklingError
from types import FunctionType
from typing import Any, TypeVar

import numba
import numpy as np
from llvmlite.binding import parse_assembly
from numba.core import cgutils, event, types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import lower_builtin, register_jitable, type_callable
from numba.np.arrayobj import populate_array

from evaleco_env.engine.reach import reach_digest
from evaleco_env.engine.threads import run_in_slices

Function = TypeVar("Function", bound=Callable[..., Any])
Dtypes = tuple[np.dtype, np.dtype]


class _RuleLibrary(JITCodeLibrary):
    """Stops at optimised LLVM code, which is all that inlining needs.

    Numba would go on to make machine code that nothing calls, for each rule with all that it has inlined.
    Only the pointers to the rules' environments are emitted, since `print` needs them.
    """

    def _finalize_final_module(self) -> None:
        code: Any = self._final_module  # type: ignore[has-type]
        pointers = (str(each) for each in code.global_variables if "NumbaEnv" in each.name)
        self._final_module = parse_assembly("\n".join(pointers))
        super()._finalize_final_module()
        self._final_module = code


class _RuleCompiler(Compiler):
    def __init__(self, typing: Any, target: Any, _: Any, *others: Any) -> None:
        super().__init__(typing, target, _RuleLibrary(target.codegen(), "rule"), *others)


_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_RULE_OPTIONS = {**_OPTIONS, "forceinline": True, "pipeline_class": _RuleCompiler}


def rule(function: Function) -> Function:
    """Let compiled code call `function`."""
    # Inlining also keeps cached kernels apart: Numba names a function after a per-process counter of
    # record types, so the same name can mean different code in two cache files.
    register_jitable(**_RULE_OPTIONS)(function)
    return function


def spliced(function: Function) -> Function:
    """A rule that is pasted into its caller before either is optimised.

    A loop over a row, as in `dot`, then knows its length and is unrolled. Keep it for short rules: it is
    compiled again for each call, and whatever it calls is compiled twice.
    """
    register_jitable(inline="always", **_RULE_OPTIONS)(function)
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
    def constant(value: int) -> Any:
        return context.get_constant(types.intp, value)

    kind = signature.return_type
    item = context.get_data_type(kind.dtype)
    item_bytes = context.get_abi_sizeof(item)
    data = cgutils.alloca_once(builder, item, size=kind.nitems)
    cgutils.memset(builder, data, constant(item_bytes * kind.nitems), 0)
    array = context.make_array(kind)(context, builder)
    shape, strides = ([constant(each) for each in values] for values in (kind.shape, kind.strides))
    populate_array(array, data=data, shape=shape, strides=strides, itemsize=item_bytes, meminfo=None)
    return array._getvalue()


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
        with global_compiler_lock, event.install_listener("numba:compile", _NOTICE):
            if dtypes not in self._variants:
                variant = self._interpret if numba.config.DISABLE_JIT else self._compile(dtypes, arguments)
                self._variants[dtypes] = variant
            return self._variants[dtypes]

    def _compile(self, dtypes: Dtypes, arguments: tuple[Any, ...]) -> Callable[..., None]:
        # Numba's cache watches only the kernel's own file, and is named after the function. A name that
        # holds a digest of all that it reaches makes an edit to any of its rules a cache miss.
        source = self._function
        digest = reach_digest(source, Path(__file__))
        identity = f"{digest} {dtypes} {numba.config.BOUNDSCHECK}"
        name = f"{source.__name__}_{hashlib.sha256(identity.encode()).hexdigest()[:16]}"
        named = FunctionType(source.__code__, source.__globals__, name, None, source.__closure__)
        named.__qualname__ = name
        try:
            compiled = numba.njit(nogil=True, cache=True, **_OPTIONS)(named)
            try:
                compiled(0, 0, *arguments)  # an empty range: compiles, or loads from the cache
            except (EOFError, UnpicklingError):
                compiled.recompile()  # empties the damaged cache
                compiled(0, 0, *arguments)
        except (RuntimeError, OSError):  # no folder to keep a cache in, or no room there
            compiled = numba.njit(nogil=True, **_OPTIONS)(named)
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


class _CompileNotice(event.Listener):
    """Says, once, why the first use is slow. A kernel that loads from the cache raises no event."""

    given = False

    def on_start(self, _: Any) -> None:
        if not self.given:
            self.given = True
            print(
                "evaleco: compiling the engine (under a minute; later starts reuse it)...",
                file=sys.stderr,
                flush=True,
            )

    def on_end(self, _: Any) -> None:
        pass


_NOTICE = _CompileNotice()
