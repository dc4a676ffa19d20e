"""Explaining one episode of a policy on a task."""

from evaleco_env.evaluation.grading.report import grade, grade_trace, graded_quantities

__all__ = ["grade", "grade_trace", "graded_quantities"]
