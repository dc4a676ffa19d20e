"""The seats that the caller plays: what they observe, and how their actions are checked and handed in."""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from operator import length_hint
from typing import Any

import numpy as np
from gymnasium.spaces import Box, Discrete

from evaleco_env.engine import validation
from evaleco_env.engine.copies import QuickCopy
from evaleco_env.engine.engine import Engine, as_columns
from evaleco_env.engine.seat import Seat
from evaleco_env.engine.terms import DISCRETE_ROLES
from evaleco_env.envs import focus_by_skill
from evaleco_env.envs.spec import SimulationSpec


class CallerSeats(QuickCopy):
    """The caller's seats of one role, in every world. Arrays are [W, seats, ...]."""

    _shared = frozenset(
        {"agents", "index_of", "columns", "shape", "action_shape", "world_of", "seat_of", "absent"}
    )

    def __init__(self, engine: Engine, seats: list[Seat], spec: SimulationSpec) -> None:
        self._engine, self.role = engine, seats[0].role
        self.agents = [seat.agent for seat in seats]
        self.index_of = {seat.agent: seat.index for seat in seats}
        indices = list(self.index_of.values())
        self.columns = as_columns(indices)
        self.shape = (len(engine.worlds), len(seats))
        self.world_of = np.repeat(np.arange(len(engine.worlds)), len(seats))
        self.seat_of = np.tile(indices, len(engine.worlds))
        present = np.array([[agent in seats for agent in self.agents] for seats in engine.seats_by_config])
        self.absent = None if present.all() else ~present[engine.config_of]  # in a mix
        self.is_discrete = self.role in DISCRETE_ROLES and not spec.continuous_actions
        self.by_skill = self.role == "provider" and spec.focus_by_skill
        self._action_size = focus_by_skill.SIZE if self.by_skill else engine.layout.action_sizes[self.role]
        self.action_shape = () if self.is_discrete else (self._action_size,)

    def action_space(self) -> Box | Discrete:
        """A new one, of one seat in one world."""
        if self.by_skill:
            return Box(-1, 1, self.action_shape, np.float32)
        return self._engine.layout.action_space(self.role, continuous=not self.is_discrete)

    def take(self, values: np.ndarray) -> np.ndarray:
        """A new array from one with a column for every seat of the role, or with none."""
        taken = (
            values[:, None].repeat(self.shape[1], 1) if values.ndim == 1 else values[:, self.columns].copy()
        )
        return self.blank_absent(taken)

    def blank_absent(self, values: np.ndarray) -> np.ndarray:
        if self.absent is not None:
            values[self.absent] = 0
        return values

    @cached_property
    def observe_rows(self) -> Callable[[], np.ndarray]:
        """Gives new observations, [W × seats, entries]."""
        return self._engine.observer(self.role, self.world_of, self.seat_of)

    def observe(self) -> np.ndarray:
        return self.blank_absent(self.observe_rows().reshape(*self.shape, -1))

    def action_masks(self, observations: np.ndarray | None = None) -> np.ndarray:
        """As int8, read off the observations, which are made again unless given."""
        legal = self._engine.layout.observations[self.role].entries("legal")
        masks = (self.observe() if observations is None else observations)[..., legal].astype(np.int8)
        masks[..., 0] = 1  # also where the seat is absent
        return masks

    def hand_in(self, actions: np.ndarray) -> None:
        """Put actions of the right shape among the engine's."""
        self._engine.actions[self.role][:, self.columns] = self.playable(actions)

    def playable(self, actions: np.ndarray) -> np.ndarray:
        """The game's own actions for these, or an `ActionError`."""
        if self.is_discrete:
            validation.require_moves(actions, self._action_size, self._blame)
            return actions
        validation.require_finite(actions, self._blame)
        if self.role in DISCRETE_ROLES:  # the all-Box form: the best-scoring legal entry
            return np.where(self.action_masks(), validation.clipped(actions), -np.inf).argmax(axis=-1)
        if self.by_skill:
            a_seat = [next(iter(seats.values())) for seats in self._engine.seats_by_config]
            return focus_by_skill.in_full(actions, a_seat, self._engine.config_of)
        return actions if actions.dtype == np.float32 else validation.clipped(actions)  # so none overflows

    def _blame(self, index: tuple[int, ...]) -> str:
        w, column = index
        return self.agents[column] + (f" in world {w}" if self.shape[0] > 1 else "")

    def hand_in_by_agent(self, actions: Mapping[str, Any]) -> None:
        """In a game of one world: an action, not yet checked, for each of its agents."""
        if self.by_skill:
            for agent, index in self.index_of.items():
                self._engine.actions[self.role][0, index] = self.native(
                    self._engine.seats[agent], actions[agent]
                )
        elif not self._hand_in_exact(actions):
            rows = [validation.as_numbers(actions[agent], self.action_shape, agent) for agent in self.agents]
            self.hand_in(np.array([rows]))

    def native(self, seat: Seat, action: Any) -> np.ndarray:
        """The action that a game of one world would play for this one, or an `ActionError`."""
        if self.role in DISCRETE_ROLES and not self.is_discrete:
            return self.playable(validation.as_numbers(action, self.action_shape, seat.agent)[None, None])[
                0, 0
            ]
        if (
            self.by_skill and length_hint(action) != seat.layout.action_sizes[self.role]
        ):  # as policies give it
            entries = validation.as_numbers(action, self.action_shape, seat.agent)
            validation.require_finite(entries, lambda _: seat.agent)
            return focus_by_skill.in_full(entries[None], [seat])[0]
        return seat.checked(action)

    def in_own_form(self, actions: np.ndarray) -> Iterable[Any]:
        """Copies of the game's own actions [rows, ...], as this role's space wants each."""
        if self.role not in DISCRETE_ROLES:
            return actions.astype(np.float32)
        if self.is_discrete:
            return map(int, actions.tolist())
        return np.where(np.arange(self._action_size) == actions[:, None], 1, -1).astype(np.float32)

    def is_move(self, action: Any) -> bool:
        """Whether it is one of a Discrete role's moves, and of a type that needs no other check."""
        return type(action) in (int, np.int64) and 0 <= action < self._action_size

    @cached_property
    def _hand_in_exact(self) -> Callable[[Mapping[str, Any]], bool]:
        """A short way, which succeeds if the actions are sound and exactly of their space's type."""
        target = self._engine.actions[self.role][0]
        if self.is_discrete:
            (agent,) = self.agents

            def hand_in_move(actions: Mapping[str, Any]) -> bool:
                move = actions[agent]
                if is_sound := self.is_move(move):
                    target[0] = move
                return is_sound

            return hand_in_move
        if target.shape[1:] != self.action_shape:
            return lambda actions: False
        entries = target if target.dtype == np.float32 else np.zeros(target.shape, np.float32)
        # Unlike an array, a memoryview takes nothing but its own type and shape.
        slots = [(agent, entries[index].data) for agent, index in self.index_of.items()]

        def hand_in_entries(actions: Mapping[str, Any]) -> bool:
            try:
                for agent, slot in slots:
                    slot[:] = actions[agent]
            except (TypeError, ValueError, BufferError):
                return False
            if entries is not target:
                target[:] = entries
            return validation.is_finite(entries)

        return hand_in_entries
