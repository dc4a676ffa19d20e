"""Names such as `llm:anthropic/claude-sonnet-4-6[memory=retrieval,planner=reflect]`."""

from pathlib import Path
from typing import Any

from evaleco_env import PolicyError
from evaleco_env.errors import require_name
from evaleco_env.seats.policy_names import is_import_path, is_llm, split_options
from llm_policies.parts import NAMED_PARTS
from llm_policies.policy import LLMPolicy
from llm_policies.services import MODEL_OPTIONS, TRUSTED_OPTIONS, Model

FILE_OPTIONS = ("persona", "template")
POLICY_OPTIONS = (*NAMED_PARTS, "answer", "replicate", *FILE_OPTIONS)


def llm_policy(text: str = "", **options: Any) -> LLMPolicy:
    """The policy that `llm:TEXT[OPTIONS]` names. Here a persona is always a file's path."""
    for key in options:
        require_name("option", key, (*POLICY_OPTIONS, *MODEL_OPTIONS))
    model = Model.of(text, **{key: value for key, value in options.items() if key in MODEL_OPTIONS})
    own = {key: value for key, value in options.items() if key in POLICY_OPTIONS}
    own.update({key: Path(str(own[key])) for key in FILE_OPTIONS if key in own})
    return LLMPolicy(model, **own)


def pinned_name(name: str, trusted: bool = True) -> str:
    """The name with vendor and model spelled out, so that it means the same anywhere."""
    if not is_llm(name):
        return name
    if not trusted:
        require_harmless(name)
    bare, _ = split_options(name)
    return f"llm:{Model.of(bare.partition(':')[2])}{name.strip().removeprefix(bare)}"


def require_harmless(name: str) -> None:
    """For a name from a file or a request: it may not read files, run code, or say where keys go."""
    for key, value in split_options(name)[1].items():
        if key in (*FILE_OPTIONS, *TRUSTED_OPTIONS) or (key in NAMED_PARTS and is_import_path(str(value))):
            raise PolicyError(
                f"The option {key!r} of an llm policy would import code, read a file or redirect calls, "
                "which has not been allowed here."
            )
