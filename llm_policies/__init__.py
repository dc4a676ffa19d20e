"""Language models as policies."""

from .diary import Note
from .forms import Choice, Number, Text
from .policy import FallbackWarning, LLMPolicy
from .roles.role import Move
from .services import BudgetError, Calls, FatalCallError, Model, read_record
from .turn import Turn

__all__ = [
    "BudgetError",
    "Calls",
    "Choice",
    "FallbackWarning",
    "FatalCallError",
    "LLMPolicy",
    "Model",
    "Move",
    "Note",
    "Number",
    "Text",
    "Turn",
    "read_record",
]
