"""The engine: a batch of worlds in NumPy arrays, and the calls that advance and observe them."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, lru_cache, partial
from typing import Any

import numpy as np

from evaleco_env.engine.between_rounds import apply_mechanisms
from evaleco_env.engine.compiled import with_attributes
from evaleco_env.engine.config.base import GameConfig
from evaleco_env.engine.copies import QuickCopy
from evaleco_env.engine.layout import layout_for
from evaleco_env.engine.mechanisms import NamedMechanism
from evaleco_env.engine.overheads import Recycler, direct
from evaleco_env.engine.quantities import Batch, LiveArrays
from evaleco_env.engine.records import dtype_of, snapshot_of
from evaleco_env.engine.registry import game_of
from evaleco_env.engine.seat import Event, Seat, seats_of
from evaleco_env.engine.seeds import world_keys
from evaleco_env.engine.terms import DISCRETE_ROLES, NONE, ROLES
from evaleco_env.errors import require_count

LARGEST_BATCH_BYTES = 16 * 2**30
_FEW_WORLDS = 32  # up to which the Python around a kernel costs more than a copy of its result


def pack_params(config: GameConfig) -> np.ndarray:
    """An array of one record of the game's params."""
    game = game_of(config)
    records = np.zeros(1, dtype_of(game.params, game.sizes(config)))
    for name in set(records.dtype.names or ()) & type(config).model_fields.keys():
        records[name] = getattr(config, name)
    game.pack_params(with_attributes(records)[0], config)
    return records


def pack_world(config: GameConfig) -> np.ndarray:
    """An array of the one world that every episode is copied from."""
    game = game_of(config)
    records = np.zeros(1, dtype_of(game.world, game.sizes(config)))
    records["t"] = NONE
    game.pack_world(with_attributes(records)[0], config)
    return records


@lru_cache(maxsize=64)
def _packed(config: GameConfig) -> tuple[bytes, bytes]:
    return pack_params(config).tobytes(), pack_world(config).tobytes()


def as_columns(indices: list[int]) -> slice | np.ndarray:
    """An index for some seats of a role: a slice if they are a run, since that is quicker."""
    run = range(indices[0], indices[-1] + 1)
    return slice(run.start, run.stop) if indices == list(run) else np.array(indices)


class Engine(QuickCopy):
    """World `w` plays `configs[w % len(configs)]`. Fill `actions`, then call `step`."""

    _shared = frozenset(
        {
            "layout",
            "game",
            "configs",
            "config_of",
            "seats_by_config",
            "seats",
            "last_round",
            "_templates",
            "_present",
        }
    )

    def __init__(
        self,
        configs: Sequence[Any],
        num_worlds: int,
        mechanisms: Sequence[NamedMechanism] = (),
        team: Sequence[str] = (),
    ) -> None:
        self.layout = layout = layout_for(configs, mechanisms)
        self.game, sizes = layout.game, layout.sizes
        world_dtype = dtype_of(self.game.world, sizes)
        users_dtype = np.dtype(
            [(name, float, sizes.shape(each.axes)) for name, each in layout.fields.items()]
        )
        most_worlds = LARGEST_BATCH_BYTES // (world_dtype.itemsize + users_dtype.itemsize)
        num_worlds = require_count("The number of worlds", num_worlds, len(configs), most_worlds)

        self.configs, self.mechanisms = tuple(configs), tuple(mechanisms)
        self.config_of = np.arange(num_worlds) % len(configs)  # [W]
        self.seats_by_config = tuple(seats_of(config, layout, team) for config in configs)
        everyone = {agent: seat for seats in reversed(self.seats_by_config) for agent, seat in seats.items()}
        self.seats: dict[str, Seat] = dict(  # whoever takes part in at least one world
            sorted(everyone.items(), key=lambda item: (ROLES.index(item[1].role), item[1].index))
        )

        params, templates = (bytearray().join(part) for part in zip(*map(_packed, configs), strict=True))
        self.params = np.frombuffer(params, dtype_of(self.game.params, sizes)).copy()
        np.frombuffer(templates, world_dtype)["params_index"] = np.arange(len(configs))
        self._templates = np.frombuffer(templates, np.uint8).reshape(len(configs), -1)
        self.worlds = np.zeros(num_worlds, world_dtype)
        self._users = np.zeros(num_worlds, users_dtype)  # the fields of the users' mechanisms
        self.last_round = np.array([config.rounds - 1 for config in configs])[self.config_of]  # [W]
        self.actions = {  # [W, seats] or [W, seats, entries]
            role: np.zeros(
                (num_worlds, count, *layout.action_shape(role)),
                np.int64 if role in DISCRETE_ROLES else self.game.action_dtype,
            )
            for role, count in layout.seat_counts.items()
        }
        roster = range(layout.seat_counts.get("provider", 0))
        present = [[f"provider_{p}" in seats for p in roster] for seats in self.seats_by_config]
        self._present = np.array(present, bool)[self.config_of]
        self.messages: list[tuple[int, str, str]] = []  # world, agent and text, until that world moves
        self.version = 0  # rises whenever any world changes

    @cached_property
    def _bytes(self) -> np.ndarray:
        """NumPy copies nested records field by field, which is many times slower than as bytes."""
        return self.worlds.view(np.uint8).reshape(len(self.worlds), -1)

    @cached_property
    def _live(self) -> LiveArrays:
        ready = {name: self._users[name] for name in self.layout.fields}
        ready |= {"round": self.worlds["t"], "present": self._present}
        return LiveArrays(
            self.game.quantities, self.layout.sizes, self.worlds, self.params, self.config_of, ready
        )

    @cached_property
    def batch(self) -> Batch:
        return Batch(self._live)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        # Kernels are found by dtype, which is quick only for the very same object.
        sizes = self.layout.sizes
        self.worlds = np.require(self.worlds, requirements="W").view(dtype_of(self.game.world, sizes))
        self.params = np.require(self.params, requirements="W").view(dtype_of(self.game.params, sizes))
        self._users = self._users.copy()

    def reset(self, seeds: np.ndarray, worlds: np.ndarray) -> None:
        """Start an episode in each of `worlds`, given as indices, and play its round 0."""
        by_config = [worlds[self.config_of[worlds] == index] for index in range(len(self.configs))]
        for rows, template in zip(by_config, self._templates, strict=True):
            self._bytes[rows] = template
        self.worlds["seed"][worlds] = seeds
        self.worlds["key"][worlds] = world_keys(seeds)
        for rows, config in zip(by_config, self.configs, strict=True):
            self.game.deal(self.worlds, rows, config)
        moving, advance = self._advance_some
        moving[:], moving[worlds] = False, True
        self.version += 1
        self.messages = [message for message in self.messages if not moving[message[0]]]
        advance()
        if self.mechanisms:
            self._users[worlds] = 0
            self._apply_mechanisms(worlds)

    def step(self) -> None:
        self.version += 1
        self.messages = []
        if not self.mechanisms:
            return self._advance_all()
        unfinished = np.flatnonzero(self.batch.round < self.last_round)
        self._advance_all()
        self._apply_mechanisms(unfinished)

    def _apply_mechanisms(self, rows: np.ndarray) -> None:
        if len(rows):
            apply_mechanisms(self.mechanisms, self._live, self.layout.quantities, self.worlds["seed"], rows)

    def _advance(self, moving: np.ndarray) -> Callable[[], None]:
        step = self.game.step
        actions = (self.actions[name.partition("_")[0]] for name in step.parameters[3:])
        return direct(step.bound(self.worlds, self.params, moving, *actions))

    @cached_property
    def _advance_all(self) -> Callable[[], None]:
        return self._advance(np.ones(len(self.worlds), bool))

    @cached_property
    def _advance_some(self) -> tuple[np.ndarray, Callable[[], None]]:
        """Which worlds are to move, and the call that moves them."""
        moving = np.zeros(len(self.worlds), bool)
        return moving, self._advance(moving)

    def checkpoint(self) -> Callable[[], None]:
        """A call that takes the worlds back to where they are now, until the next checkpoint is made."""
        self._saved[:] = self._bytes
        return partial(self._restore, self.version, self.messages, self._users.copy())

    def _restore(self, version: int, messages: list[tuple[int, str, str]], users: np.ndarray) -> None:
        self._bytes[:], self._users[:] = self._saved, users
        self.version, self.messages = version, messages

    @cached_property
    def _saved(self) -> np.ndarray:
        return np.empty_like(self._bytes)

    def reconfigure(self, config: GameConfig) -> None:
        """Play on under another config of the same sizes, in an engine of only one."""
        self.configs, self.params[:] = (config,), pack_params(config)

    def change_luck(self, seeds: np.ndarray) -> None:
        """From now on, each world meets the luck of its new seed."""
        self.worlds["seed"], self.worlds["key"] = seeds, world_keys(seeds)

    def observe(
        self, view: str, world_of: np.ndarray, seat_of: np.ndarray, recycler: Recycler | None = None
    ) -> np.ndarray:
        """New vectors, [rows, entries], of a role or of another of the layout's views."""
        vector = self.layout.views[view]
        shape = len(world_of), vector.record_length
        vectors = recycler.empty(*shape) if recycler else np.empty(shape, np.float32)
        self.game.views[view].observer(
            vector.as_records(vectors), self.worlds, self.params, world_of, seat_of
        )
        if vector.length == vector.record_length:
            return vectors
        return np.hstack([vectors, *self._added(view, world_of, seat_of)])

    def observer(self, view: str, world_of: np.ndarray, seat_of: np.ndarray) -> Callable[[], np.ndarray]:
        """`observe` with these arguments, prepared for many calls."""
        prepared = self.observer_in_place(view, world_of, seat_of)
        if prepared is None:
            return partial(self.observe, view, world_of, seat_of, Recycler())
        vectors, write = prepared

        def observe() -> np.ndarray:
            write()
            return vectors.copy()

        vars(observe)["latest"] = vectors  # what it gave last, which `Players` compares with
        return observe

    def observer_in_place(
        self, view: str, world_of: np.ndarray, seat_of: np.ndarray
    ) -> tuple[np.ndarray, Callable[[], None]] | None:
        """Vectors, and a quick call that rewrites them. None for many worlds, or if slices are appended."""
        vector = self.layout.views[view]
        if len(self.worlds) > _FEW_WORLDS or vector.length > vector.record_length:
            return None
        vectors = np.empty((len(world_of), vector.length), np.float32)
        arguments = (vector.as_records(vectors), self.worlds, self.params, world_of, seat_of)
        return vectors, direct(self.game.views[view].observer.bound(*arguments))

    def _added(self, view: str, world_of: np.ndarray, seat_of: np.ndarray) -> Iterator[np.ndarray]:
        """What follows a view's record. A provider comes first on its own P axes, which are a ring."""
        layout, is_provider = self.layout, (self.game.views[view].role or view) == "provider"
        first_of = seat_of if is_provider else np.zeros_like(seat_of)
        if self.game.extras and layout.extra and len(layout.extra_columns[view]):
            vectors = np.empty((len(world_of), layout.extra.length), np.float32)
            self.game.extras.view.observer(
                layout.extra.as_records(vectors), self.worlds, self.params, world_of, first_of
            )
            yield vectors.take(layout.extra_columns[view], axis=1)
        for name in layout.users_fields[view]:
            values = self._users[name][world_of]
            for axis, letter in enumerate(layout.fields[name].axes.split(), 1):
                if letter == "P" and is_provider:
                    ring = (first_of[:, None] + np.arange(values.shape[axis])) % values.shape[axis]
                    places = np.expand_dims(ring, [each for each in range(1, values.ndim) if each != axis])
                    values = np.take_along_axis(values, places, axis)
            yield values.reshape(len(values), -1).astype(np.float32)

    def events(self, seat: Seat, w: int) -> list[Event]:
        told = [Event("message", text) for *to, text in self.messages if to == [w, seat.agent]]
        return self.game.events(seat, self.snapshot(w), self.config(w)) + told

    def snapshot(self, w: int) -> Any:
        """A copy of one world, whose fields are attributes."""
        return snapshot_of(np.ndarray(1, self.worlds.dtype, self._bytes[w].copy())[0])

    def config(self, w: int) -> Any:
        return self.configs[self.config_of[w]]
