"""The three parts of a policy that can be swapped. Each is a function of a `Turn`, and keeps no state.

A memory returns the notes to show, a tool adds sections to the prompt, and a planner returns the move.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ..diary import Note
from ..roles.role import Move
from ..turn import Turn
from . import memory, planning, tools

Memory = Callable[[Turn], Sequence[Note]]
Tools = Callable[[Turn], object]
Planner = Callable[[Turn], Move]

NAMED_PARTS: Mapping[str, Mapping[str, Callable[[Turn], Any]]] = {
    "memory": {"recent": memory.recent, "retrieval": memory.retrieval},
    "planner": {"direct": planning.direct, "reflect": planning.reflect},
    "tools": {"none": tools.none, "history": tools.history},
}
