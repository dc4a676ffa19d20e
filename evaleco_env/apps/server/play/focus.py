"""Between a direction over the skills and the focus that it stands for."""

import numpy as np

from evaleco_env.engine.seat import Seat
from evaleco_env.errors import ActionError

_STEPS, _STEP_SIZE = 40, 2.0  # a skill's part moves by well under 1 for a unit of direction, so this settles


def action_with(seat: Seat, action: np.ndarray, direction: list[float] | np.ndarray) -> np.ndarray:
    """The action, with the focus of that direction in place of its own."""
    codec = seat.layout.game.codec
    if seat.role != "provider" or codec is None or codec.focus_by_skill is None:
        raise ActionError("This seat has no focus by skill.")
    action[seat.layout.action_slices["provider"]["focus"]] = codec.focus_by_skill(seat, np.array(direction))
    return action


def mix_of(seat: Seat, direction: list[float] | np.ndarray) -> np.ndarray:
    """Each skill's part of that focus."""
    levels = seat.decode(action_with(seat, seat.encode({}), direction))["focus"]
    return np.average(seat.briefing.public_weights, 0, [*levels.values()])


def direction_for(seat: Seat, weights: list[float]) -> np.ndarray:
    """One whose mix is as near to these weights as the benchmarks allow."""
    wanted, direction = np.abs(weights) / (np.abs(weights).sum() or 1), np.zeros(len(weights))
    for _ in range(_STEPS):
        direction = (direction + _STEP_SIZE * (wanted - mix_of(seat, direction))).clip(-1, 1)
    return direction.round(2)
