"""What a seat's decisions cost, and how many of them its language model really made."""

from collections.abc import Iterable, Mapping
from dataclasses import astuple, dataclass

MOST_FALLBACKS = 0.1
"""A run is invalid if more than this fraction of any seat's decisions were fallbacks."""


@dataclass(frozen=True)
class Usage:
    """It adds up over decisions, seats and episodes. A replayed call counts as it did when it was made."""

    asked: int = 0  # decisions
    parsed: int = 0  # of those, with a reply that held one JSON object
    legal: int = 0  # of those, with known names, numbers in range and a permitted move
    applied: int = 0  # of those, played as given, with nothing scaled down or dropped
    calls: int = 0  # requests, retries and failed ones too
    input_tokens: int = 0
    output_tokens: int = 0  # thinking included
    seconds: float = 0.0  # summed over calls
    cost: float = 0.0  # in dollars, of the calls that have a price
    unpriced_calls: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(*(mine + theirs for mine, theirs in zip(astuple(self), astuple(other), strict=True)))

    @property
    def fallbacks(self) -> int:
        """Decisions that the model did not make."""
        return self.asked - self.legal

    @property
    def valid(self) -> bool:
        return self.fallbacks <= MOST_FALLBACKS * self.asked


def total(usages: Iterable[Usage]) -> Usage:
    return sum(usages, Usage())


def invalid_seats(by_agent: Mapping[str, Usage]) -> list[str]:
    """The agents that make a run invalid."""
    return [agent for agent, usage in by_agent.items() if not usage.valid]
