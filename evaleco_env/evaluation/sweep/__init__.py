"""Sweeps: conditions × parameter values × policies × seeds, into one table."""

from evaleco_env.evaluation.sweep.runner import sweep

__all__ = ["sweep"]
