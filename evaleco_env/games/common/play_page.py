"""What a game declares so that people can play it in a browser."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from evaleco_env.engine.seat import Seat


class Column(NamedTuple):
    title: str
    cells: list[float | str]  # for each provider that takes part, in roster order


Section = Callable[[Seat, dict[str, Any], int], Iterable[str | Column]]
"""The sentences and columns that a seat is shown of a mechanism, from its fields in a round.

Fields along the P axis come by provider's name. While it gives nothing, the page shows no sign of it.
"""


class Schedule(NamedTuple):
    """Rounds to come, as a seat can tell them. None is never, in this game."""

    next_turn: int | None  # on seeing which it next decides
    next_rotation: int | None = None  # by which the oldest benchmark has been replaced


class PlayPage(NamedTuple):
    words: Path  # TOML: the form's rules, what each control does, and the quantities revealed at the end
    sections: tuple[Section, ...]
    urgent: str  # a regular expression: the news at which several rounds in a row pause
    dollars_per_unit: float | None = None  # of a funder's budget, if it observes one
    schedule: Callable[[Any, Seat, dict[str, Any], int], Schedule] | None = None
    """Of a config, a seat, its fields and the round. Without it, the game's `turns` say when it decides."""
