"""Language models as policies, and the games as text environments."""

from .diary import Note
from .forms import Choice, Number, Text
from .policy import FallbackWarning, LLMPolicy
from .roles.role import Move
from .services import BudgetError, Calls, FatalCallError, Model, read_record
from .text import batched_text_env, parallel_text_env, text_env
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
    "batched_text_env",
    "parallel_text_env",
    "read_record",
    "text_env",
]
