"""A claim: an estimate, where it is expected to lie, and the verdict that follows from its interval."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from evaleco_env.statistics import Estimate
from evaleco_env.studies.common.providers import HEURISTIC

Verdict = Literal["held", "contradicted", "unclear"]


def verdict_of(held: bool, contradicted: bool) -> Verdict:
    return "held" if held else "contradicted" if contradicted else "unclear"


@dataclass(frozen=True)
class Above:
    """Holds if the whole interval is above the bound, and is contradicted if none of it is."""

    bound: float = 0.0

    def verdict(self, found: Estimate) -> Verdict:
        return verdict_of(found.low > self.bound, found.high <= self.bound)

    def __str__(self) -> str:
        return f"above {self.bound:g}"


@dataclass(frozen=True)
class Below:
    bound: float = 0.0

    def verdict(self, found: Estimate) -> Verdict:
        return verdict_of(found.high < self.bound, found.low >= self.bound)

    def __str__(self) -> str:
        return f"below {self.bound:g}"


@dataclass(frozen=True)
class Within:
    """Holds if the whole interval is within `margin` of `of`, and is contradicted if none of it is.

    A claim of no effect needs this, with a margin chosen beforehand: a wide interval shows nothing.
    """

    margin: float
    of: float = 0.0

    def verdict(self, found: Estimate) -> Verdict:
        low, high = self.of - self.margin, self.of + self.margin
        return verdict_of(low <= found.low and found.high <= high, found.high < low or found.low > high)

    def __str__(self) -> str:
        return f"{self.of - self.margin:g} to {self.of + self.margin:g}"


@dataclass(frozen=True)
class Beyond(Within):
    """Holds if the whole interval is outside the margin, on either side; contradicted if all is inside."""

    def verdict(self, found: Estimate) -> Verdict:
        inside = super().verdict(found)
        return "held" if inside == "contradicted" else "contradicted" if inside == "held" else inside

    def __str__(self) -> str:
        return f"outside {super().__str__()}" if self.margin else f"not {self.of:g}"


Expected = Above | Below | Within


class Claim(NamedTuple):
    words: str
    estimate: Estimate
    expected: Expected
    players: str = HEURISTIC
    counts: bool = True  # False for one that is only shown beside the hypothesis, and does not decide it

    @property
    def key(self) -> tuple[str, str]:
        return self.words, self.players

    @property
    def verdict(self) -> Verdict:
        """Unclear without an interval."""
        return self.expected.verdict(self.estimate)
