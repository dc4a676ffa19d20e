"""What experiments need when a language model plays: its names, its calls and their account."""

from typing import Any

from evaleco_env import plugins


def services() -> Any:
    """`llm_policies.services`, a layer above this one. This is the one way up, taken only for a model."""
    return plugins.llm_policies.services
