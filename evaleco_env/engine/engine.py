"""The engine: a batch of worlds in NumPy arrays, and the calls that advance and observe them."""

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache, partial
from typing import Any

import numpy as np

from evaleco_env.engine.compiled import with_attributes
from evaleco_env.engine.layout import DISCRETE_ROLES, layout_for
from evaleco_env.engine.quantities import Batch
from evaleco_env.engine.records import dtype_of
from evaleco_env.engine.seat import Seat, seats_of
from evaleco_env.engine.seeds import world_keys
from evaleco_env.errors import require_count
from evaleco_env.games.common.terms import ROLES
from evaleco_env.games.v0.config.schema import Config
from evaleco_env.games.v0.news.events import Event, events_for
from evaleco_env.games.v0.rules.params import Params, pack_params
from evaleco_env.games.v0.rules.state import World
from evaleco_env.games.v0.rules.step import advance
from evaleco_env.games.v0.rules.template import pack_world, privacy_codes
from evaleco_env.games.v0.views.extra_fields import observe_appendices
from evaleco_env.games.v0.views.observe import OBSERVERS

LARGEST_BATCH_BYTES = 16 * 2**30


@lru_cache(maxsize=64)
def _packed(config: Config) -> tuple[bytes, bytes]:
    return pack_params(config).tobytes(), pack_world(config).tobytes()


def _as_bytes(records: np.ndarray) -> np.ndarray:
    """[records, bytes]. NumPy copies nested records field by field, which is many times slower."""
    return records.view(np.uint8).reshape(len(records), -1)


def as_columns(indices: list[int]) -> slice | np.ndarray:
    """An index for some seats of a role: a slice if they are a run, since that is quicker."""
    run = range(indices[0], indices[-1] + 1)
    return slice(run.start, run.stop) if indices == list(run) else np.array(indices)


class Engine:
    """World `w` plays `configs[w % len(configs)]`. Fill `actions`, then call `step`."""

    def __init__(self, configs: Sequence[Config], num_worlds: int) -> None:
        self.layout = layout_for(configs)
        sizes = self.layout.sizes
        world_dtype = dtype_of(World, sizes)
        most_worlds = LARGEST_BATCH_BYTES // world_dtype.itemsize
        num_worlds = require_count("The number of worlds", num_worlds, len(configs), most_worlds)

        self.configs = tuple(configs)
        self.config_of = np.arange(num_worlds) % len(configs)  # [W]
        self.casts = tuple(seats_of(config, self.layout) for config in configs)
        everyone = {agent: seat for cast in reversed(self.casts) for agent, seat in cast.items()}
        self.seats: dict[str, Seat] = dict(  # whoever takes part in at least one world
            sorted(everyone.items(), key=lambda item: (ROLES.index(item[1].role), item[1].index))
        )

        params, templates = (bytearray().join(part) for part in zip(*map(_packed, configs), strict=True))
        self.params = np.frombuffer(params, dtype_of(Params, sizes)).copy()
        self._templates = np.frombuffer(templates, world_dtype)
        self._templates["params_index"] = np.arange(len(configs))
        self.worlds = np.zeros(num_worlds, world_dtype)
        self.last_round = self.params["rounds"][self.config_of] - 1  # [W]
        self.actions = {  # [W, seats] or [W, seats, entries]
            role: np.zeros(
                (num_worlds, self.layout.seat_counts[role], *self.layout.action_shape(role)),
                np.int64 if role in DISCRETE_ROLES else np.float64,
            )
            for role in ROLES
        }
        self.messages: list[tuple[int, str, str]] = []  # world, agent and text, until that world moves
        self.version = 0  # rises whenever any world changes
        self._bind()

    def _bind(self) -> None:
        present = self.params["present"][self.config_of].astype(bool)
        present.flags.writeable = False
        self.batch = Batch(self.worlds, present)

    def __getstate__(self) -> dict[str, Any]:
        derived = ("batch", "_advance_all", "_saved")
        return {name: value for name, value in vars(self).items() if name not in derived}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        # Kernels are found by dtype, which is quick only for the very same object.
        self.worlds = np.require(self.worlds, requirements="W").view(dtype_of(World, self.layout.sizes))
        self.params = np.require(self.params, requirements="W").view(dtype_of(Params, self.layout.sizes))
        self._bind()

    def reset(self, seeds: np.ndarray, worlds: np.ndarray) -> None:
        """Start an episode in each of `worlds`, given as indices, and play its round 0."""
        for index, config in enumerate(self.configs):
            chosen = self.config_of[worlds] == index
            _as_bytes(self.worlds)[worlds[chosen]] = _as_bytes(self._templates)[index]
            if config.privacy == "baseline_randomized" and chosen.any():
                drawn = [privacy_codes(config, seed) for seed in seeds[chosen].tolist()]
                self.worlds["evaluator"]["privacy"][worlds[chosen]] = drawn
        self.worlds["seed"][worlds] = seeds
        self.worlds["key"][worlds] = world_keys(seeds)
        moving = np.zeros(len(self.worlds), bool)
        moving[worlds] = True
        self.version += 1
        self.messages = [message for message in self.messages if not moving[message[0]]]
        advance(self.worlds, self.params, moving, *self.actions.values())

    def step(self) -> None:
        self.version += 1
        self.messages = []
        self._advance_all()

    def checkpoint(self) -> Callable[[], None]:
        """A call that takes the worlds back to where they are now, until the next checkpoint is made."""
        self._saved[:] = _as_bytes(self.worlds)
        return partial(self._restore, self.version, self.messages)

    def _restore(self, version: int, messages: list[tuple[int, str, str]]) -> None:
        _as_bytes(self.worlds)[:] = self._saved
        self.version, self.messages = version, messages

    @cached_property
    def _saved(self) -> np.ndarray:
        return np.empty_like(_as_bytes(self.worlds))

    @cached_property
    def _advance_all(self) -> Callable[[], None]:
        everywhere = np.ones(len(self.worlds), bool)
        return advance.bound(self.worlds, self.params, everywhere, *self.actions.values())

    def change_luck(self, seeds: np.ndarray) -> None:
        """From now on, each world meets the luck of its new seed."""
        self.worlds["seed"], self.worlds["key"] = seeds, world_keys(seeds)

    def observe(self, view: str, world_of: np.ndarray, seat_of: np.ndarray) -> np.ndarray:
        """New vectors, [rows, entries], of a role or of another of the layout's views."""
        vector = self.layout.views[view]
        vectors = np.empty((len(world_of), vector.record_length), np.float32)
        OBSERVERS[view](vector.as_records(vectors), self.worlds, self.params, world_of, seat_of)
        if vector.length == vector.record_length:
            return vectors
        return np.hstack([vectors, self._appended(view, world_of, seat_of)])

    def observer(self, view: str, world_of: np.ndarray, seat_of: np.ndarray) -> Callable[[], np.ndarray]:
        """`observe` with these arguments, prepared so that it is quicker for a few rows."""
        vector = self.layout.views[view]
        if vector.length > vector.record_length:
            return partial(self.observe, view, world_of, seat_of)
        vectors = np.empty((len(world_of), vector.length), np.float32)
        write = OBSERVERS[view].bound(vector.as_records(vectors), self.worlds, self.params, world_of, seat_of)

        def observe() -> np.ndarray:
            write()
            return vectors.copy()

        return observe

    def _appended(self, view: str, world_of: np.ndarray, seat_of: np.ndarray) -> np.ndarray:
        appendix = self.layout.appendix
        vectors = np.empty((len(world_of), appendix.length), np.float32)
        first_of = seat_of if view.startswith("provider") else np.zeros_like(seat_of)
        observe_appendices(appendix.as_records(vectors), self.worlds, self.params, world_of, first_of)
        return vectors.take(self.layout.appendix_columns[view], axis=1)

    def events(self, seat: Seat, w: int) -> list[Event]:
        told = [Event("message", text) for *to, text in self.messages if to == [w, seat.agent]]
        return events_for(seat, self.snapshot(w), self.config(w)) + told

    def snapshot(self, w: int) -> World:
        """A copy of one world, whose fields are attributes."""
        return with_attributes(_as_bytes(self.worlds)[w].copy().view(self.worlds.dtype))[0]

    def config(self, w: int) -> Config:
        return self.configs[self.config_of[w]]
