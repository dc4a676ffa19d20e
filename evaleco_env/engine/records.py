"""Declaring NumPy record types as annotated classes, so that mypy checks the rules' field names.

One letter names each axis throughout the project:

    P providers    B pool benchmarks    S consumer segments    F funders    D skill dimensions
    A budget areas    L regulator's levers    C incident categories    W worlds
    R recipients of funding: the providers, then the evaluator
"""

from collections.abc import Callable
from functools import cache
from typing import Annotated, Any, Protocol, get_args, get_origin, get_type_hints

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Singles = NDArray[np.float32]
Ints = NDArray[np.int32]
Small = NDArray[np.int8]  # flags, and codes below 128; Numba has no boolean array fields

_STORED_AS = {
    float: np.float64,
    int: np.int64,
    bool: np.bool_,
    np.uint64: np.uint64,
    np.float32: np.float32,
    Floats: np.float64,
    Singles: np.float32,
    Ints: np.int32,
    Small: np.int8,
}


class Axes(Protocol):
    """The lengths of a world's axes. It is hashable."""

    def shape(self, axes: str) -> tuple[int, ...]:
        """The shape that axis letters or plain numbers stand for, as in "P B 3"."""


class Record:
    """The base of a record declaration. It is never instantiated: NumPy holds the data."""


class BaseWorld(Record):
    """What every game's world begins with. The engine fills it in, and the step kernel counts the rounds."""

    seed: np.uint64
    key: np.uint64  # of its random numbers
    params_index: int
    t: int  # the round, from 0; NONE until that has been played


class Snapshot:
    """One record, with its fields as attributes. It is many times quicker than NumPy's `record`."""

    def __init__(self, record: np.void) -> None:
        self._record = record

    def __getitem__(self, name: str) -> Any:
        return self._record[name]

    def __reduce__(self) -> tuple[Any, ...]:
        return snapshot_of, (self._record,)


class _Field:
    """Reads a snapshot's field once, and leaves it there as an ordinary attribute."""

    def __init__(self, name: str, dtype: np.dtype) -> None:
        self._name, self._nested = name, _snapshot_type(dtype) if dtype.names else None

    def __get__(self, snapshot: Snapshot, _: type) -> Any:
        value = snapshot._record[self._name]
        snapshot.__dict__[self._name] = value = self._nested(value) if self._nested else value
        return value


@cache
def _snapshot_type(dtype: np.dtype) -> type[Snapshot]:
    return type("Snapshot", (Snapshot,), {name: _Field(name, dtype[name]) for name in dtype.names or ()})


def snapshot_of(record: np.void) -> Any:
    return _snapshot_type(record.dtype)(record)


def _dtype_of(record: type[Record], sizes: Axes) -> np.dtype:
    fields: list[Any] = []
    for name, hint in get_type_hints(record, include_extras=True).items():
        require_free_name(name)
        if get_origin(hint) is Annotated:
            kind, axes = get_args(hint)
            fields.append((name, _STORED_AS[kind], sizes.shape(axes)))
        else:
            fields.append((name, _STORED_AS.get(hint) or dtype_of(hint, sizes)))
    return np.dtype(fields, align=True)


dtype_of: Callable[[type[Record], Axes], np.dtype] = cache(_dtype_of)  # type: ignore[assignment]


def require_free_name(name: str) -> None:
    if hasattr(np.record, name):
        raise TypeError(f"A field named {name!r} would be hidden by NumPy's attribute when JIT is off.")
