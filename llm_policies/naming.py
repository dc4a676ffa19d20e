"""Names such as `llm:anthropic/claude-sonnet-4-6[memory=retrieval,planner=reflect]`."""

from typing import Any

from evaleco_env import ConfigError, PolicyError
from evaleco_env.engine import is_import_path, split_options, users_path
from evaleco_env.errors import require_name
from evaleco_env.storage import PROMPT_FILES

from .parts import NAMED_PARTS
from .policy import LLMPolicy
from .services.model import MODEL_OPTIONS, TRUSTED_OPTIONS, Model

POLICY_OPTIONS = (*NAMED_PARTS, "answer", "decide_every", "explain", "attempts", "replicate", *PROMPT_FILES)


def llm_policy(text: str = "", **options: Any) -> LLMPolicy:
    """The policy that `llm:TEXT[OPTIONS]` names. Here a persona is always a file's path."""
    for key in options:
        require_name("option", key, (*POLICY_OPTIONS, *MODEL_OPTIONS))
    model = Model.of(text, **{key: value for key, value in options.items() if key in MODEL_OPTIONS})
    own = {key: value for key, value in options.items() if key in POLICY_OPTIONS}
    for key in PROMPT_FILES & own.keys():
        if not isinstance(own[key], str):
            raise ConfigError(f"{key} takes a file's path, not {own[key]!r}. Begin it with ./ if it is one.")
        own[key] = users_path(own[key])
    return LLMPolicy(model, **own)


def require_harmless(name: str) -> None:
    """For a name from a file or a request: it may not read files, run code, or say where keys go."""
    for key, value in split_options(name)[1].items():
        if key in (*PROMPT_FILES, *TRUSTED_OPTIONS) or (key in NAMED_PARTS and is_import_path(str(value))):
            raise PolicyError(
                f"The option {key!r} of an llm policy would import code, read a file or redirect calls, "
                "which has not been allowed here."
            )
