"""Checking actions before they touch a world."""

import reprlib
from collections.abc import Callable
from typing import Any

import numpy as np

from evaleco_env.errors import ActionError

Blame = Callable[[tuple[int, ...]], str]
"""Names who gave the action at an index of a batch; the empty index stands for the whole batch."""

_BRIEFLY = reprlib.Repr()
_BRIEFLY.maxlevel = 1


def from_tensor(value: Any) -> Any:
    """NumPy refuses a torch tensor that has a gradient, is on a GPU or holds bfloat16."""
    if not hasattr(value, "detach"):
        return value
    tensor = value.detach().cpu()
    return (tensor.double() if tensor.is_floating_point() else tensor).numpy()


def as_numbers(value: object, shape: tuple[int, ...], who: str) -> np.ndarray:
    """`value` as a numeric array of exactly this shape."""
    try:
        array = np.asarray(from_tensor(value))
    except (TypeError, ValueError, RuntimeError):
        array = np.asarray(None)
    if array.dtype.kind not in "fiu":
        raise ActionError(f"The action of {who} must be {_describe(shape)}, not {_BRIEFLY.repr(value)}.")
    if array.shape != shape:
        raise ActionError(f"The action of {who} must be {_describe(shape)}, but has shape {array.shape}.")
    return array


def is_finite(entries: np.ndarray) -> bool:
    return 0 not in np.isfinite(entries).tobytes()  # several times quicker than `all` on a small array


def clipped(entries: np.ndarray) -> np.ndarray:
    """To the range of a Box action, in half the time of `clip` on a small array."""
    return np.minimum(np.maximum(entries, -1.0), 1.0)


def require_playable(actions: np.ndarray, choices: int | None, blame: Blame) -> None:
    """Moves among so many choices, or else Box actions."""
    if choices is None:
        require_finite(actions, blame)
    else:
        require_moves(actions, choices, blame)


def require_finite(entries: np.ndarray, blame: Blame) -> None:
    """For Box actions, [..., entries]."""
    if not is_finite(entries):
        *row, entry = first = tuple(int(each) for each in np.argwhere(~np.isfinite(entries))[0])
        raise ActionError(
            f"The action of {blame(tuple(row))} has {entries[first]} at index {entry}; "
            "expected finite numbers from -1 to 1."
        )


def require_moves(moves: np.ndarray, choices: int, blame: Blame) -> None:
    """For Discrete actions."""
    if moves.size == 1 and (move := moves.item()) >= 0 and move < choices and move == int(move):
        return  # a single environment's move, without the cost of array arithmetic
    valid = (moves >= 0) & (moves < choices) & (moves == np.floor(moves))
    if not valid.all():
        row = tuple(int(each) for each in np.argwhere(~valid)[0])
        raise ActionError(
            f"The action of {blame(row)} must be a whole number from 0 to {choices - 1}, not {moves[row]:g}."
        )


def _describe(shape: tuple[int, ...]) -> str:
    return f"an array of numbers with shape {shape}" if shape else "a single whole number"
