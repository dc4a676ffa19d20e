"""The true quantities of a batch of worlds, by name: what rewards read and what traces record."""

from collections.abc import Iterator, Mapping
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from evaleco_env.engine.records import Axes
from evaleco_env.errors import unknown_name

_OF_PARAMS = "params."


class Quantity(NamedTuple):
    path: str  # in the world's record, as in "market.share"
    axes: str
    description: str
    timing: str = "round"
    """"closing" if it is decided as the round closes, and "move" if also -1 in the last, which never does.
    "episode" if it never changes."""
    by_default: bool = True  # whether a rollout records it unasked
    writable: tuple[float, float] | None = None  # the range within which a user's mechanism may write it
    sums_to_one: bool = False  # along its first axis

    def of(self, worlds: np.ndarray, sizes: Axes) -> np.ndarray:
        """A live view, [W, ...], without any padding."""
        values = reduce(lambda record, name: record[name], self.path.split("."), worlds)
        return values[(slice(None), *map(slice, sizes.shape(self.axes)))]


class Batch:
    """Read-only, live views of the worlds' quantities, each with a leading world axis.

    `batch.market_share` is [W, P]. Beside the game's own there are `round` [W] and `present` [W, P].
    """

    _arrays: Mapping[str, np.ndarray] = {}

    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self._arrays = arrays

    def __getattr__(self, name: str) -> Any:
        if name not in self._arrays:
            raise AttributeError(unknown_name("quantity", name, self._arrays))
        vars(self)[name] = frozen = self._arrays[name].view()
        frozen.flags.writeable = False
        return frozen

    def __dir__(self) -> list[str]:
        return list(self._arrays)

    def __reduce__(self) -> tuple[Any, ...]:
        return Batch, (dict(self._arrays),)


class LiveArrays(Mapping[str, np.ndarray]):
    """Writable views, [W, ...], each made when first asked for, since most copies of a game read only a few.

    A quantity whose path begins with "params." is the same in every world of a config.
    """

    def __init__(
        self,
        quantities: Mapping[str, Quantity],
        sizes: Axes,
        worlds: np.ndarray,
        params: np.ndarray,
        config_of: np.ndarray,
        ready: dict[str, np.ndarray],
    ) -> None:
        self._quantities, self._sizes, self._ready = quantities, sizes, ready
        self._worlds, self._params, self._config_of = worlds, params, config_of

    def __getitem__(self, name: str) -> np.ndarray:
        if name not in self._ready:
            self._ready[name] = self._values_of(self._quantities[name])
        return self._ready[name]

    def _values_of(self, quantity: Quantity) -> np.ndarray:
        if not quantity.path.startswith(_OF_PARAMS):
            return quantity.of(self._worlds, self._sizes)
        values = quantity._replace(path=quantity.path[len(_OF_PARAMS) :]).of(self._params, self._sizes)
        if len(values) > 1:
            return values[self._config_of]
        return np.broadcast_to(values, (len(self._worlds), *values.shape[1:]))

    def __iter__(self) -> Iterator[str]:
        return iter({**self._quantities, **self._ready})

    def __len__(self) -> int:
        return len({*self})


def benchmark_gaps(
    capability: np.ndarray,  # [..., P, D]
    score: np.ndarray,  # [..., P, B]
    scored: np.ndarray,  # [..., B]
    public_weights: np.ndarray,  # [..., B, D]
    needs: np.ndarray,  # [..., D, S]
    fraction: np.ndarray,  # [..., S]
) -> np.ndarray:
    """Published score less the satisfaction of the segments that a benchmark speaks for: [..., P, B].

    A segment counts by its size and by how well its needs match the public weights. Incidents and price
    are left out. It is NaN where the benchmark has no scores, or speaks for nobody.
    """
    needs = needs / needs.sum(axis=-2, keepdims=True)
    relevance = (public_weights @ needs) * fraction[..., None, :]  # [..., B, S]
    with np.errstate(invalid="ignore"):
        matched_needs = (
            needs @ relevance.swapaxes(-1, -2) / relevance.sum(axis=-1)[..., None, :]
        )  # [..., D, B]
    return np.where(scored[..., None, :], score - capability @ matched_needs, np.nan)
