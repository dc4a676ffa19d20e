"""Run folders: writing one episode to disk, reading it back, and repeating it."""

from evaleco_env.runs.paths import safe_name
from evaleco_env.runs.reader import Explanation, Run, reporting_damage
from evaleco_env.runs.registry import find_runs

__all__ = ["Explanation", "Run", "find_runs", "reporting_damage", "safe_name"]
