"""The key of a kernel in the compile cache: a digest of every rule and constant that it reaches."""

import hashlib
import inspect
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

_LIBRARIES = ("builtins", "math", "numba", "numpy")


def reach_digest(function: Any, *compilers_files: str) -> str:
    """It follows names as the compiler does. A rule counts by its file, and a constant by its value."""
    parts = {*map(_file_digest, compilers_files), *_reached(function, "", (), set())}
    return hashlib.sha256(repr(sorted(parts)).encode()).hexdigest()


def _reached(value: Any, name: str, attributes: tuple[str, ...], seen: set[Any]) -> Iterator[str]:
    value = getattr(value, "py_func", value) if callable(value) else value  # a user's `numba.njit`
    if isinstance(value, ModuleType):
        if value.__name__.partition(".")[0] not in _LIBRARIES and (value, attributes) not in seen:
            seen.add((value, attributes))
            for each in vars(value).keys() & attributes:
                yield from _reached(vars(value)[each], f"{name}.{each}", attributes, seen)
    elif isinstance(value, FunctionType):
        if value not in seen and str(value.__module__).partition(".")[0] not in _LIBRARIES:
            seen.add(value)
            yield from _reached_by(value, seen)
    elif isinstance(value, tuple):
        for place, each in enumerate(value):
            yield from _reached(each, f"{name}[{place}]", attributes, seen)
    elif isinstance(value, np.ndarray):
        yield f"{name} {value.dtype} {value.shape} {value.tobytes()!r}"
    elif isinstance(value, type):
        yield f"{name} {value.__qualname__} {getattr(value, '_fields', '')}"
    elif isinstance(value, int | float | complex | str | np.generic | np.dtype):
        yield f"{name} {value!r}"


def _reached_by(function: FunctionType, seen: set[Any]) -> Iterator[str]:
    """The code counts too: its file may have been edited since it was imported, or may not exist."""
    label, codes = f"{function.__module__}.{function.__qualname__}", list(_codes(function.__code__))
    yield _file_digest(function.__code__.co_filename)
    for code in codes:
        constants = [each for each in code.co_consts if not isinstance(each, CodeType | frozenset)]
        yield f"{label} {code.co_code!r} {code.co_names} {constants}"
    names = tuple(name for code in codes for name in code.co_names)
    scope = {name: function.__globals__[name] for name in names if name in function.__globals__}
    if function.__closure__:
        scope |= inspect.getclosurevars(function).nonlocals
    for name, value in {**scope, "defaults": function.__defaults__}.items():
        yield from _reached(value, f"{label} {name}", names, seen)


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)


@cache
def _file_digest(name: str) -> str:
    path = Path(name)
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else ""
