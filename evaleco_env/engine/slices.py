"""A flat float32 vector with named, bounded slices. Compiled code sees the same memory as a record."""

import math
from collections.abc import Iterable, Mapping
from functools import cached_property
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np
from gymnasium.spaces import Box

from evaleco_env.engine.compiled import rule
from evaleco_env.engine.copies import separate_space
from evaleco_env.engine.records import Axes, Record, require_free_name
from evaleco_env.errors import ConfigError, require_name

MONEY = 0.0
"""In place of a unit: an amount x without bound, stored as x / (1 + x)."""


class Slice(NamedTuple):
    """One named part of a vector."""

    axes: str
    description: str
    low: float
    high: float  # both bounds are of the stored value
    unit: float  # the stored value times this is the real one; a power of two, so that counts stay exact
    only_with: str = ""  # the mechanism that appends it
    start: int = 0
    shape: tuple[int, ...] = ()

    @property
    def stop(self) -> int:
        return self.start + math.prod(self.shape)


def part(axes: str, description: str, low: float = 0.0, high: float = 1.0, unit: float = 1.0) -> Any:
    """Declares a field of an observation record. `low` and `high` are in real units."""
    return Slice(axes, description, low / (unit or 1), high / (unit or 1), unit)


@rule
def squash(amount: float) -> float:
    return amount / (1.0 + amount)


class Vector:
    """The layout of one role's observation, or of the state."""

    def __init__(
        self, record: type[Record], sizes: Axes, appended: Mapping[str, Slice] | None = None
    ) -> None:
        declared = {
            name: each
            for base in reversed(record.__mro__)
            for name, each in vars(base).items()
            if isinstance(each, Slice)
        }
        for name in declared.keys() & (appended or {}).keys():
            raise ConfigError(f"An observation already has a field called {name!r}.")
        slices: dict[str, Slice] = {}
        self.length = 0
        for name, each in {**declared, **(appended or {})}.items():
            if name in declared:
                require_free_name(name)
            slices[name] = each._replace(start=self.length, shape=sizes.shape(each.axes))
            self.length = slices[name].stop
        self.slices: Mapping[str, Slice] = MappingProxyType(slices)
        self.dtype = np.dtype([(name, np.float32, slices[name].shape) for name in declared], align=True)
        self.record_length = max(slices[name].stop for name in declared)  # the appended slices follow

    def entries(self, name: str) -> slice:
        return slice(self.slices[name].start, self.slices[name].stop)

    def columns(self, names: Iterable[str]) -> np.ndarray:
        """The indices of the entries of some slices."""
        return np.array(
            [i for name in names for i in range(self.slices[name].start, self.slices[name].stop)], int
        )

    def space(self) -> Box:
        return separate_space(self._space)

    @cached_property
    def _space(self) -> Box:
        lengths = [each.stop - each.start for each in self.slices.values()]
        low = np.repeat([each.low for each in self.slices.values()], lengths).astype(np.float32)
        high = np.repeat([each.high for each in self.slices.values()], lengths).astype(np.float32)
        return Box(low, high, dtype=np.float32)

    def as_records(self, vectors: np.ndarray) -> np.ndarray:
        """Contiguous [rows, entries] as [rows] records. It is a copy only if it drops appended slices."""
        if vectors.shape[1] > self.record_length:
            vectors = np.ascontiguousarray(vectors[:, : self.record_length])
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
        return values if field.unit == 1 and values.ndim else values * field.unit

    def unpack(self, vectors: np.ndarray) -> dict[str, np.ndarray]:
        """Every field, as `read` gives it."""
        return {name: self.read(vectors, name) for name in self.slices}
