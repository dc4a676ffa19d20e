"""Language models as policies."""

from llm_policies.diary import Note
from llm_policies.forms import Choice, Number, Text
from llm_policies.policy import FallbackWarning, LLMPolicy
from llm_policies.roles.role import Move
from llm_policies.services import BudgetError, Calls, FatalCallError, Model, read_record
from llm_policies.turn import Turn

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
