"""The commands of this package: `evaleco search` and `evaleco levers`."""

from baselines.plans.levers_command import levers
from baselines.plans.search_command import search

__all__ = ["levers", "search"]
