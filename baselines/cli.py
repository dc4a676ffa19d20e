"""The commands of this package: `evaleco search` and `evaleco levers`."""

from .plans.levers_command import levers
from .plans.search_command import search

__all__ = ["levers", "search"]
