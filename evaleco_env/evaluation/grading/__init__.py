"""Explaining one episode of a policy on a task."""

from evaleco_env.evaluation.grading.episode import GRADE_QUANTITIES
from evaleco_env.evaluation.grading.report import grade, grade_trace

__all__ = ["GRADE_QUANTITIES", "grade", "grade_trace"]
