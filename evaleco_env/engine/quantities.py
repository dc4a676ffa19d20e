"""The true quantities of a batch of worlds, by name: what rewards read and what traces record."""

from collections.abc import Mapping
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from evaleco_env.engine.records import Axes
from evaleco_env.errors import unknown_name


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

    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        for name, values in arrays.items():
            vars(self)[name] = frozen = values.view()
            frozen.flags.writeable = False

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(unknown_name("quantity", name, vars(self)))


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
