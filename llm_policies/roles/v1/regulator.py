"""The regulator: one lever or none, and for the last two a company, by its number."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from evaleco_env.games.common import LEVERS, lever_and_target

from ...forms import Choice, Form, Number
from ...replies import BadReply
from ..role import Facts, Move
from .role import EXPLANATION, BenchmarkRole

_LEVER = Choice("One that is open now.", ("none", *LEVERS))


class Regulator(BenchmarkRole):
    def has_a_choice(self) -> bool:
        return bool(self.now["legal"][1:].any())

    def facts(self) -> Facts:
        return {"gap": round(100 * float(self.now["gap"])), "open": self._open}

    def full_form(self) -> Form:
        company = Number("The number of the one to name, or else 0.", 0, len(self.seat.provider_names))
        return {"lever": _LEVER, "company": company, **EXPLANATION}

    def move(self, values: Mapping[str, Any]) -> Move:
        lever, company = values["lever"], values["company"]
        if lever not in self._open:
            raise BadReply(f"{lever} is not open now. These are: {', '.join(self._open)}.")
        if (targets := self._open[lever]) and company not in targets:
            raise BadReply(f"For {lever}, company must be one of: {', '.join(map(str, targets))}.")
        target = self.seat.provider_names[company - 1] if targets else None
        summary = f"{lever} of {target}" if target else lever
        return Move({"lever": lever, "target": target}, summary, values["explanation"])

    def values_for(self, action: np.ndarray) -> dict[str, Any]:
        lever, company = self._spelled(int(action) if self.now["legal"][int(action)] else 0)
        return {"lever": lever, "company": company}

    def _names(self) -> Sequence[str]:
        return [f"{p + 1} {name}" for p, name in enumerate(self.seat.provider_names)]

    @cached_property
    def _open(self) -> dict[str, list[int]]:
        """The legal levers, each with the companies that it may name."""
        levers: dict[str, list[int]] = {}
        for lever, company in map(self._spelled, np.flatnonzero(self.now["legal"]).tolist()):
            levers.setdefault(lever, []).extend([company] if company else [])
        return levers

    def _spelled(self, move: int) -> tuple[str, int]:
        lever, target = lever_and_target(move, len(self.seat.provider_names))
        return _LEVER.options[lever + 1], target + 1
