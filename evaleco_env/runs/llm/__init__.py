"""What experiments need when a language model plays: its names, its calls and their account."""

from evaleco_env.runs.llm.calling import (
    CAP_VARIABLE,
    DEFAULT_CONCURRENCY,
    DEFAULT_MAX_CALLS,
    RECORD,
    BudgetError,
    Calling,
    FatalCallError,
)

__all__ = [
    "CAP_VARIABLE",
    "DEFAULT_CONCURRENCY",
    "DEFAULT_MAX_CALLS",
    "RECORD",
    "BudgetError",
    "Calling",
    "FatalCallError",
]
