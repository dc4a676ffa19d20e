"""Provider strategies that differ in kind. Their numbers state an idea, and were not tuned."""

from evaleco_env.games.v0.policies.strategies.named import (
    BenchmarkChaser,
    RdThenSafety,
    SafetyFirst,
    UserFollower,
)

__all__ = ["BenchmarkChaser", "RdThenSafety", "SafetyFirst", "UserFollower"]
