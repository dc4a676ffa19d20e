"""Episode seeds, and the keys that derive from them."""

import secrets
from collections.abc import Iterable, Sized
from itertools import islice
from typing import Any

import numpy as np

from evaleco_env.engine import luck
from evaleco_env.engine.compiled import kernel
from evaleco_env.engine.terms import ROLES
from evaleco_env.errors import ConfigError, require_count

LARGEST_SEED = 2**63 - 1
LARGEST_TRAINING_SEED = 2**32 - 1  # trainers hand it to NumPy's legacy generator
MOST_SEEDS = 10**7
FIRST_DERIVED_SEED = 2**62
"""Seeds that nobody chose are at least this, so they never coincide with a smaller, held-out one."""
_ROUND = np.dtype([("key", np.uint64), ("t", np.int64)])  # all of a world that its draws depend on


def is_many(seeds: object) -> bool:
    """Whether this is a collection of seeds. Text and an array without axes are not."""
    return (
        isinstance(seeds, Iterable) and not isinstance(seeds, str | bytes) and getattr(seeds, "ndim", 1) > 0
    )


def as_seeds(seeds: int | Iterable[int]) -> np.ndarray:
    listed: Any = seeds if is_many(seeds) else [seeds]
    if isinstance(listed, range):
        listed = listed[: MOST_SEEDS + 1]  # `len` overflows on a longer one
    elif not isinstance(listed, Sized):
        listed = list(islice(listed, MOST_SEEDS + 1))
    if len(listed) > MOST_SEEDS:
        raise ConfigError(f"There are too many seeds: the limit is {MOST_SEEDS:,}.")
    if not len(listed):
        raise ConfigError("There are no seeds; expected at least one, as in seeds=range(100).")
    if isinstance(listed, range):
        first, last = (require_count("A seed", seed, 0, LARGEST_SEED) for seed in (listed[0], listed[-1]))
        return (first + np.arange(len(listed)) * (listed.step if first != last else 0)).astype(np.uint64)
    is_whole = listed.dtype.kind in "iu" and listed.ndim == 1 if isinstance(listed, np.ndarray) else False
    if is_whole or set(map(type, listed)) == {int}:
        for seed in (listed.min(), listed.max()) if is_whole else (min(listed), max(listed)):
            require_count("A seed", int(seed), 0, LARGEST_SEED)
        return listed.astype(np.uint64) if is_whole else np.fromiter(listed, np.uint64, len(listed))
    return np.array([require_count("A seed", seed, 0, LARGEST_SEED) for seed in listed], np.uint64)


def fresh_seeds(count: int) -> np.ndarray:
    return following_seeds(_branch(np.full(count, secrets.randbits(64), np.uint64), np.arange(count)))


def following_seeds(seeds: np.ndarray) -> np.ndarray:
    """The seed of the episode after each of these, when `reset` is given none."""
    return _branch(world_keys(seeds), luck.NEXT_EPISODE) >> np.uint64(2) | np.uint64(FIRST_DERIVED_SEED)


def world_keys(seeds: np.ndarray) -> np.ndarray:
    return _branch(seeds, 0)


def policy_keys(seeds: np.ndarray, role: str, indices: np.ndarray) -> np.ndarray:
    keys = np.empty(len(seeds), np.uint64)
    _derive_keys(keys, seeds, ROLES.index(role), indices)
    return keys


@kernel(rows_per_thread=2**16)
def _derive_keys(start: int, stop: int, keys: Any, seeds: Any, role: int, indices: Any) -> None:
    for row in range(start, stop):
        of_policies = luck.branch(luck.branch(seeds[row], 0), luck.POLICY_KEY)
        keys[row] = luck.branch(luck.branch(of_policies, role), indices[row])


def mechanism_keys(seeds: np.ndarray, number: int) -> np.ndarray:
    return _branch(_branch(world_keys(seeds), luck.USERS_MECHANISM), number)


def uniform_draws(keys: np.ndarray, counter: int | np.ndarray, count: int) -> np.ndarray:
    """`count` numbers in (0, 1) for each of a policy's keys: [rows, count].

    The same key and counter always give the same numbers, so use the round as the counter.
    """
    streams = _branch(keys, np.asarray(counter, np.uint64))
    bits = _branch(streams[:, None], np.arange(count))
    return ((bits >> np.uint64(12)) + 0.5) * 2.0**-52


def round_draws(world: Any, mechanism: int, actors: int) -> list[float]:
    """For plain Python: each actor's first draw for a mechanism, in the world's present round."""
    draws = np.empty(actors)
    _draw_all(draws, np.array([(world.key, world.t)], _ROUND), mechanism)
    return draws.tolist()


@kernel(rows_per_thread=2**16)
def _draw_all(start: int, stop: int, draws: Any, rounds: Any, mechanism: int) -> None:
    for actor in range(start, stop):
        draws[actor] = luck.uniform(luck.stream(rounds[0], mechanism, actor), 0)


def _branch(keys: np.ndarray, index: int | np.ndarray) -> np.ndarray:
    with np.errstate(over="ignore"):
        return luck.branch(keys, index)  # type: ignore[arg-type, return-value]
