"""Calling language models: vendors, retries, limits, the record and its replay."""

from llm_policies.services.calls import Calls, current_calls
from llm_policies.services.faults import BudgetError, FatalCallError, OtherServerWarning, PromptCutWarning
from llm_policies.services.messages import Asker, Message, Reply, Request
from llm_policies.services.model import Model
from llm_policies.services.record import RecordedCall, read_record
from llm_policies.services.retries import Retries

__all__ = [
    "Asker",
    "BudgetError",
    "Calls",
    "FatalCallError",
    "Message",
    "Model",
    "OtherServerWarning",
    "PromptCutWarning",
    "RecordedCall",
    "Reply",
    "Request",
    "Retries",
    "current_calls",
    "read_record",
]
