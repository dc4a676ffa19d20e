"""The evaluator: it introduces a benchmark or retires one, by its number, or waits."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ...forms import Choice, Form, Number
from ...replies import BadReply
from ..role import Facts, Move
from .role import EXPLANATION, BenchmarkRole

_MOVE = Choice("What you do.", ("none", "introduce", "retire"))


class Evaluator(BenchmarkRole):
    def has_a_choice(self) -> bool:
        return bool(self.now["deciding"])

    def facts(self) -> Facts:
        now, seat = self.now, self.seat
        fits = zip(seat.benchmark_names, now.fields.percent["benchmark_fit"], strict=True)
        pool = [(b + 1, name, fit) for b, (name, fit) in enumerate(fits)]
        listed = [pool[round(b)] for b in now["listed"].tolist()]
        return {
            "needs": now.fields.percent["consumer_signal"],
            "suite": listed,
            "pool": [each for each in pool if each not in listed],
        }

    def full_form(self) -> Form:
        benchmark = Number("Its number, or 0 for none.", 0, len(self.seat.benchmark_names))
        return {"move": _MOVE, "benchmark": benchmark, **EXPLANATION}

    def move(self, values: Mapping[str, Any]) -> Move:
        move, number = values["move"], values["benchmark"]
        if move == "none":
            return Move({}, move, values["explanation"])
        name = self.seat.benchmark_names[number - 1]
        decision = {"move": move, "benchmark": name}
        if not number or not self.now["legal"][self.seat.encode(decision)]:
            kind = "listed" if move == "retire" else "unlisted"
            raise BadReply(f"To {move} a benchmark, give the number of one that is {kind}, not {number}.")
        return Move(decision, f"{move} {name}", values["explanation"])

    def values_for(self, action: np.ndarray) -> dict[str, Any]:
        move, name = self.seat.decode(action if self.now["legal"][int(action)] else 0).values()
        return {"move": move, "benchmark": 0 if name is None else self.seat.benchmark_names.index(name) + 1}
