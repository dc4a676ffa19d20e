"""What fixes the shape of a world."""

from typing import NamedTuple

from evaleco_env.engine.lanes import LANES
from evaleco_env.games.common.terms import AREAS, CATEGORIES, DIMENSIONS, LEVERS, SANCTION

SKILLS = len(DIMENSIONS)  # the length of a D axis


class Sizes(NamedTuple):
    """Each distinct value compiles once."""

    providers: int
    benchmarks: int = 0
    segments: int = 0
    funders: int = 0

    def shape(self, axes: str) -> tuple[int, ...]:
        """The shape that axis letters or plain numbers stand for, as in "P B 3"."""
        lengths = {
            "P": self.providers,
            "B": self.benchmarks,
            "padded_B": -(-self.benchmarks // LANES) * LANES,
            "S": self.segments,
            "padded_S": -(-self.segments // LANES) * LANES,
            "F": self.funders,
            "R": self.providers + 1,
            "D": len(DIMENSIONS),
            "A": len(AREAS),
            "L": len(LEVERS),
            "C": len(CATEGORIES),
            "regulator_moves": 1 + SANCTION + (len(LEVERS) - SANCTION) * self.providers,
            "evaluator_moves": 1 + 2 * self.benchmarks,
        }
        return tuple(lengths[axis] if axis in lengths else int(axis) for axis in axes.split())
