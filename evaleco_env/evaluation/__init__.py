"""Measuring and comparing policies."""

from evaleco_env.evaluation.objective import ALL_PROVIDERS, Objective

__all__ = ["ALL_PROVIDERS", "Objective"]
