"""Policies that are compiled rules. The engine fuses one with observing, and then stores no observation."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numba.core import cgutils, types
from numba.extending import lower_builtin, type_callable

from evaleco_env.engine.compiled import Kernel, rule
from evaleco_env.engine.overheads import direct
from evaleco_env.engine.policy import Observations, Policy, Seats
from evaleco_env.engine.terms import DISCRETE_ROLES

Rule = Callable[..., Any]
_ROWS_PER_THREAD = 2048


@rule
def _always(world: Any, params: Any, seat: int) -> bool:
    return True


class Decider:
    """One role's rule `decide(view, memory, known, action)`, which sets every entry of the action.

    `write` is the rule of that role's view. Unless `is_due(world, params, seat)`, the seat's action must not
    count and the rule must leave its memory alone.
    """

    def __init__(self, decide: Rule, write: Rule, is_due: Rule = _always) -> None:
        def from_views(
            start: int, stop: int, views: Any, memories: Any, known: Any, known_of: Any, actions: Any
        ) -> None:
            for row in range(start, stop):
                decide(views[row], memories[row], known[known_of[row]], actions[row])

        def from_worlds(
            start: int,
            stop: int,
            memories: Any,
            worlds: Any,
            all_params: Any,
            world_of: Any,
            seat_of: Any,
            views: Any,  # only their type counts
            known: Any,
            known_of: Any,
            actions: Any,  # [W, seats, entries]
        ) -> None:
            for row in range(start, stop):
                world, seat = worlds[world_of[row]], seat_of[row]
                params, action = all_params[world.params_index], actions[world_of[row], seat]
                if is_due(world, params, seat):
                    view = _blank(views)
                    write(view, world, params, seat)
                    decide(view, memories[row], known[known_of[row]], action)
                else:
                    for entry in range(len(action)):
                        action[entry] = 0

        self.from_views = Kernel(from_views, _ROWS_PER_THREAD)
        self.from_worlds = Kernel(from_worlds, _ROWS_PER_THREAD)


class CompiledPolicy(Policy):
    """Its memory is a record for each row. Its rules must give finite entries and existing moves."""

    deciders: Mapping[str, Decider]  # by role

    def known(self, seats: Seats) -> np.ndarray:
        """A record for each of `seats.distinct`, of what it knows before the game."""
        raise NotImplementedError

    def act(self, observations: Observations, memory: np.ndarray) -> np.ndarray:
        actions, decide = self.bound(observations.records, memory, observations.seats)
        decide()
        return actions

    def bound(self, records: np.ndarray, memory: Any, seats: Seats) -> tuple[np.ndarray, Callable[[], None]]:
        """Actions, and a call that rewrites them from whatever these records and this memory then hold."""
        shape, is_discrete = seats.layout.action_shape(seats.role), seats.role in DISCRETE_ROLES
        actions = np.zeros((len(seats), *(shape or (1,))), np.int64 if is_discrete else np.float32)
        decide = self.deciders[seats.role].from_views
        call = direct(decide.bound(records, memory, self.known(seats), seats.seat_of, actions))
        return actions[:, 0] if is_discrete else actions, call


def _blank(records: np.ndarray) -> Any:
    """A record of zeros on the stack. The compiler then drops the work for fields that nobody reads."""
    return np.zeros(1, records.dtype).view(np.recarray)[0]


@type_callable(_blank)
def _type_blank(context: Any) -> Callable[[Any], Any]:
    return lambda records: records.dtype


@lower_builtin(_blank, types.Array)
def _lower_blank(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    record = cgutils.alloca_once(builder, context.get_data_type(signature.return_type))
    record.align = signature.return_type.dtype.alignment
    cgutils.memset(builder, record, context.get_constant(types.intp, signature.return_type.size), 0)
    return record
