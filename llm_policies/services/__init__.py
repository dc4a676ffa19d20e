"""Calling language models: vendors, retries, limits, the record and its replay."""

from evaleco_env.runs.llm import BudgetError, FatalCallError

from .calls import Calls, current_calls
from .faults import OtherServerWarning, PromptCutWarning
from .messages import Asker, Message, Reply, Request
from .model import ChatFunction, Model
from .record import RecordedCall, read_record
from .retries import Retries

__all__ = [
    "Asker",
    "BudgetError",
    "Calls",
    "ChatFunction",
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
