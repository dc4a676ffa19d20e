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


class PlayPage(NamedTuple):
    words: Path  # TOML: the form's rules, and the names of tasks and players
    sections: tuple[Section, ...]
    dollars_per_unit: float  # of a budget
