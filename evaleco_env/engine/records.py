"""Declaring NumPy record types as annotated classes, so that mypy checks the rules' field names.

One letter names each axis throughout the project:

    P providers    B pool benchmarks    S consumer segments    F funders    D skill dimensions
    A budget areas    L regulator's levers    C incident categories    W worlds
    R recipients of funding: the providers, then the evaluator
"""

from functools import cache
from typing import Annotated, Any, NamedTuple, get_args, get_origin, get_type_hints

import numpy as np
from numpy.typing import NDArray

from evaleco_env.games.common.terms import AREAS, CATEGORIES, DIMENSIONS, LEVERS, SANCTION

SKILLS = len(DIMENSIONS)  # the length of a D axis

Floats = NDArray[np.float64]
Ints = NDArray[np.int32]
Small = NDArray[np.int8]  # flags, and codes below 128; Numba has no boolean array fields

_STORED_AS = {
    float: np.float64,
    int: np.int64,
    bool: np.bool_,
    np.uint64: np.uint64,
    Floats: np.float64,
    Ints: np.int32,
    Small: np.int8,
}


class Sizes(NamedTuple):
    """What fixes the shape of a world. Each distinct value compiles once."""

    providers: int
    benchmarks: int
    segments: int
    funders: int

    def shape(self, axes: str) -> tuple[int, ...]:
        """The shape that axis letters or plain numbers stand for, as in "P B 3"."""
        lengths = {
            "P": self.providers,
            "B": self.benchmarks,
            "S": self.segments,
            "F": self.funders,
            "R": self.providers + 1,
            "D": len(DIMENSIONS),
            "A": len(AREAS),
            "L": len(LEVERS),
            "C": len(CATEGORIES),
            "regulator_moves": 1 + SANCTION + (len(LEVERS) - SANCTION) * self.providers,
            "evaluator_moves": 1 + 2 * self.benchmarks,
        }
        return tuple(lengths[axis] if axis in lengths else int(axis) for axis in axes.split())


class Record:
    """The base of a record declaration. It is never instantiated: NumPy holds the data."""


@cache
def dtype_of(record: type[Record], sizes: Sizes) -> np.dtype:
    fields: list[Any] = []
    for name, hint in get_type_hints(record, include_extras=True).items():
        require_free_name(name)
        if get_origin(hint) is Annotated:
            kind, axes = get_args(hint)
            fields.append((name, _STORED_AS[kind], sizes.shape(axes)))
        else:
            fields.append((name, _STORED_AS.get(hint) or dtype_of(hint, sizes)))
    return np.dtype(fields, align=True)


def require_free_name(name: str) -> None:
    if hasattr(np.record, name):
        raise TypeError(f"A field named {name!r} would be hidden by NumPy's attribute when JIT is off.")
