"""Running users' mechanisms: the arrays that they are handed, and the checks on what they wrote."""

import zlib
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from evaleco_env.engine.mechanisms import NamedMechanism
from evaleco_env.engine.quantities import Quantity
from evaleco_env.engine.seeds import mechanism_keys, uniform_draws
from evaleco_env.errors import ConfigError, MechanismError, unknown_name

_SUM_TOLERANCE = 0.025  # as for the weights in a config


class Worlds:
    """Copies of some worlds' named arrays, each [worlds, ...]. Those that may be written are written back."""

    def __init__(
        self,
        live: Mapping[str, np.ndarray],
        rows: np.ndarray,
        writable: Mapping[str, Quantity],
        keys: Callable[[], np.ndarray],
    ) -> None:
        vars(self).update(_live=live, _rows=rows, _writable=writable, _keys=keys, _draws=0)

    def __len__(self) -> int:
        return len(self._rows)

    def __getattr__(self, name: str) -> Any:
        if name not in self._live:
            raise AttributeError(unknown_name("quantity", name, self._live))
        values = vars(self)[name] = self._live[name][self._rows]
        values.flags.writeable = name in self._writable
        return values

    def __setattr__(self, name: str, values: Any) -> None:
        if name not in self._writable:
            hint = "" if name in self._live else " Declare an array of your own in `fields`."
            raise AttributeError(f"{name!r} cannot be written. These can: {', '.join(self._writable)}.{hint}")
        getattr(self, name)[...] = values

    def uniform(self, *shape: int) -> np.ndarray:
        """[worlds, *shape] in (0, 1), keyed by seed, mechanism, round, and how many calls came before."""
        if not all(isinstance(length, int | np.integer) and length > 0 for length in shape):
            raise ValueError(f"A draw takes the lengths of its axes, as in uniform(6, 3), not {shape}.")
        vars(self)["_draws"] += 1
        draws = uniform_draws(
            self._keys(),
            self.round.astype(np.uint64) << np.uint64(32) | np.uint64(self._draws),
            int(np.prod(shape)),
        )
        return draws.reshape(len(self), *shape)

    def normal(self, *shape: int) -> np.ndarray:
        radius, angle = np.sqrt(-2 * np.log(self.uniform(*shape))), 2 * np.pi * self.uniform(*shape)
        return radius * np.cos(angle)


def apply_mechanisms(
    mechanisms: tuple[NamedMechanism, ...],
    live: Mapping[str, np.ndarray],
    quantities: Mapping[str, Quantity],
    seeds: np.ndarray,
    rows: np.ndarray,
) -> None:
    """To these rows of the live arrays. A mechanism's luck follows its class's name, not its place."""
    writable = {name: each for name, each in quantities.items() if each.writable}
    kinds = [type(each.mechanism).__name__ for each in mechanisms]
    for place, (name, mechanism) in enumerate(mechanisms):
        number = zlib.crc32(f"{kinds[place]} {kinds[:place].count(kinds[place])}".encode())
        worlds = Worlds(live, rows, writable, lambda number=number: mechanism_keys(seeds[rows], number))  # type: ignore[misc]
        try:
            if isinstance(mechanism.apply(worlds), Mapping):  # type: ignore[func-returns-value]
                raise TypeError("what apply returns is not used. Write to worlds.budget_change and the like.")
            for key in writable.keys() & vars(worlds).keys():
                _require_in_range(key, vars(worlds)[key], writable[key])
                live[key][rows] = vars(worlds)[key]
        except Exception as error:
            hint = f". It may write {', '.join(writable)}" if "read-only" in str(error) else ""
            raise MechanismError(
                f"The mechanism {name} failed in round {worlds.round[0]}: "
                f"{type(error).__name__}: {error}{hint}"
            ) from error


def _require_in_range(name: str, values: np.ndarray, quantity: Quantity) -> None:
    assert quantity.writable
    low, high = quantity.writable
    if not (is_fine := np.isfinite(values) & (values >= low) & (values <= high)).all():
        raise ConfigError(
            f"{name} must stay finite and from {low:g} to {high:g}, and has {values[~is_fine][0]:g}."
        )
    if quantity.sums_to_one and (np.abs(values.sum(axis=1) - 1) > _SUM_TOLERANCE).any():
        raise ConfigError(f"{name} must sum to 1 along axis 1.")
