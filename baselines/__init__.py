"""Rule-based policies: the reference model's heuristics, and yardsticks to compare a policy with."""

from collections.abc import Callable, Mapping

from evaleco_env import Policy

from .plans.schedule import Schedule
from .plans.search import search
from .plans.together import search_together
from .simple import Constant, Heuristic, Random

__all__ = ["Constant", "Heuristic", "Random", "Schedule", "search", "search_together"]

NAMED_POLICIES: Mapping[str, Callable[..., Policy]] = {
    "random": Random,
    "constant": Constant,
}
"""Those that play any game. Each game has more of its own."""
