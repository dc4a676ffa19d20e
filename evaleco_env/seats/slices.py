"""A flat float32 vector with named, bounded slices. Compiled code sees the same memory as a record."""

import math
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np
from gymnasium.spaces import Box

from evaleco_env.errors import require_name
from evaleco_env.rules.compiled import rule
from evaleco_env.rules.records import Record, Sizes, require_free_name

MONEY = 0.0
"""In place of a unit: an amount x without bound, stored as x / (1 + x)."""


class Slice(NamedTuple):
    """One named part of a vector."""

    axes: str
    description: str
    low: float
    high: float  # both bounds are of the stored value
    unit: float  # the stored value times this is the real one; a power of two, so that counts stay exact
    only_with: str = ""  # the setting that appends it; without that it has no entries
    start: int = 0
    shape: tuple[int, ...] = ()

    @property
    def stop(self) -> int:
        return self.start + math.prod(self.shape)


def part(
    axes: str, description: str, low: float = 0.0, high: float = 1.0, unit: float = 1.0, only_with: str = ""
) -> Any:
    """Declares a field of an observation record. `low` and `high` are in real units."""
    return Slice(axes, description, low / (unit or 1), high / (unit or 1), unit, only_with)


@rule
def squash(amount: float) -> float:
    return amount / (1.0 + amount)


class Vector:
    """The layout of one role's observation, or of the state."""

    def __init__(self, record: type[Record], sizes: Sizes, extras: frozenset[str] = frozenset()) -> None:
        slices: dict[str, Slice] = {}
        self.length = 0
        for base in reversed(record.__mro__):
            for name, declared in vars(base).items():
                if isinstance(declared, Slice):
                    require_free_name(name)
                    is_on = not declared.only_with or declared.only_with in extras
                    shape = sizes.shape(declared.axes) if is_on else (0,)
                    slices[name] = declared._replace(start=self.length, shape=shape)
                    self.length = slices[name].stop
        self.slices: Mapping[str, Slice] = MappingProxyType(
            {name: each for name, each in slices.items() if each.stop > each.start}
        )
        self.dtype = np.dtype([(name, np.float32, each.shape) for name, each in slices.items()], align=True)

    def space(self) -> Box:
        lengths = [each.stop - each.start for each in self.slices.values()]
        low = np.repeat([each.low for each in self.slices.values()], lengths).astype(np.float32)
        high = np.repeat([each.high for each in self.slices.values()], lengths).astype(np.float32)
        return Box(low, high, dtype=np.float32)

    def as_records(self, vectors: np.ndarray) -> np.ndarray:
        """Contiguous [rows, entries] as [rows] records, without a copy."""
        return np.ndarray(len(vectors), self.dtype, vectors)

    def read(self, vectors: np.ndarray, name: str) -> np.ndarray:
        """A field of one vector or of many, in real units and its own shape."""
        if name not in self.slices:
            require_name("observation field", name, self.slices)
        field = self.slices[name]
        values = vectors[..., field.start : field.stop].astype(np.float64)
        values = values.reshape(vectors.shape[:-1] + field.shape)
        if field.unit == MONEY:
            return values / np.maximum(1 - values, np.finfo(np.float32).epsneg)
        return values * field.unit

    def unpack(self, vectors: np.ndarray) -> dict[str, np.ndarray]:
        """Every field, as `read` gives it."""
        return {name: self.read(vectors, name) for name in self.slices}
