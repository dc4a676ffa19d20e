"""Rule-based policies: the reference model's heuristics, and yardsticks to compare a policy with."""

from collections.abc import Callable, Mapping

from baselines.plans.schedule import Schedule
from baselines.plans.search import search
from baselines.plans.together import search_together
from baselines.simple import Constant, Random
from evaleco_env import Policy
from evaleco_env.games.v0.policies.heuristic import Heuristic
from evaleco_env.games.v0.policies.strategies import BenchmarkChaser, RdThenSafety, SafetyFirst, UserFollower

__all__ = ["Constant", "Heuristic", "Random", "Schedule", "search", "search_together"]

NAMED_POLICIES: Mapping[str, Callable[..., Policy]] = {
    "heuristic": Heuristic,
    "random": Random,
    "constant": Constant,
    "benchmark_chaser": BenchmarkChaser,
    "safety_first": SafetyFirst,
    "user_follower": UserFollower,
    "rd_then_safety": RdThenSafety,
}
