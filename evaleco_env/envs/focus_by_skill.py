"""A provider's action with a direction over the skills in place of a focus level for each benchmark."""

from collections.abc import Sequence

import numpy as np

from evaleco_env.engine.game import Game
from evaleco_env.engine.seat import Seat
from evaleco_env.engine.validation import clipped
from evaleco_env.games.common.actions import FOCUS_AT, ORIENTATION_AT
from evaleco_env.games.common.terms import DIMENSIONS

SIZE = FOCUS_AT + len(DIMENSIONS)
SLICES = {
    "portfolio": slice(0, ORIENTATION_AT),
    "orientation": slice(ORIENTATION_AT, FOCUS_AT),
    "focus_by_skill": slice(FOCUS_AT, SIZE),
}


def is_offered(game: Game) -> bool:
    """It needs benchmarks whose weights are known to all."""
    return game.codec is not None and game.codec.focus_by_skill is not None


def in_full(actions: np.ndarray, seats: Sequence[Seat], seat_of: np.ndarray | None = None) -> np.ndarray:
    """The game's own actions for these [rows, ..., SIZE]. With several seats, `seat_of` has each row's."""
    layout, actions = seats[0].layout, clipped(actions).astype(np.float32, copy=False)
    assert layout.game.codec is not None and layout.game.codec.focus_by_skill is not None
    full = np.empty((*actions.shape[:-1], layout.action_sizes["provider"]), np.float32)
    full[..., :FOCUS_AT] = actions[..., :FOCUS_AT]
    is_one_pool = all(seat.briefing is seats[0].briefing for seat in seats)
    for place, seat in enumerate(seats[:1] if is_one_pool else seats):
        rows = slice(None) if is_one_pool else seat_of == place
        full[rows, ..., FOCUS_AT:] = layout.game.codec.focus_by_skill(seat, actions[rows, ..., FOCUS_AT:])
    return full
