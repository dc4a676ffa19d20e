"""Deep copies that are quick enough to plan with: they share whatever never changes."""

from copy import deepcopy
from functools import cache, cached_property
from typing import Any, ClassVar, Self, TypeVar

import numpy as np
from gymnasium import Space

AnySpace = TypeVar("AnySpace", bound=Space)
_ATOMS = frozenset({type(None), bool, int, float, str, object})


class QuickCopy:
    """A deep copy shares the attributes in `_shared`. Any copy makes its own cached properties."""

    _shared: ClassVar[frozenset[str]] = frozenset()

    def __getstate__(self) -> dict[str, Any]:
        state = vars(self).copy()
        for name in _cached_names(type(self)):  # type: ignore[arg-type]
            state.pop(name, None)
        return state

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        twin = memo[id(self)] = object.__new__(type(self))
        state, shared = self.__getstate__(), self._shared
        for name, value in state.items():
            if name not in shared and type(value) not in _ATOMS:
                state[name] = _copied(value, memo)
        vars(twin).update(state)
        return twin


@cache
def _cached_names(kind: type) -> list[str]:
    return [name for name in dir(kind) if isinstance(getattr(kind, name, None), cached_property)]


def _copied(value: Any, memo: dict[int, Any]) -> Any:
    """`deepcopy`, without its cost for the kinds of value that an environment has most of."""
    if type(value) in _ATOMS:
        return value
    if (twin := memo.get(id(value))) is not None:
        return twin
    if type(value) is dict:
        twin = memo[id(value)] = value.copy()
        for key, each in value.items():
            twin[key] = _copied(each, memo)
        return twin
    if type(value) is np.ndarray and not value.dtype.hasobject:
        twin = copy_array(value)
    elif isinstance(value, QuickCopy):
        return value.__deepcopy__(memo)
    elif isinstance(value, Space):
        twin = copy_space(value)
    else:
        return deepcopy(value, memo)
    memo[id(value)] = twin
    return twin


def copy_array(array: np.ndarray) -> np.ndarray:
    """A shallow one. NumPy would copy records field by field, which is many times slower."""
    if not array.dtype.names or array.dtype.hasobject:
        return array.copy()
    return np.ndarray(array.shape, array.dtype, bytearray(array.tobytes()))


def separate_space(space: AnySpace) -> AnySpace:
    """A copy with bounds of its own, since wrappers edit those in place."""
    twin = copy_space(space)
    vars(twin).update({name: each.copy() for name, each in vars(space).items() if type(each) is np.ndarray})
    return twin


def copy_space(space: AnySpace) -> AnySpace:
    """With the same bounds, and a generator of its own."""
    twin = object.__new__(type(space))
    vars(twin).update(vars(space))
    if space._np_random is not None:
        twin._np_random = deepcopy(space._np_random)
    return twin
