"""Sweeps: conditions × parameter values × policies × seeds, into one table."""

from evaleco_env.experiments.sweep.runner import sweep

__all__ = ["sweep"]
