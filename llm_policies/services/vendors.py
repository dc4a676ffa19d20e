"""Who serves models, where, and under which variables."""

from typing import Literal, NamedTuple


class Vendor(NamedTuple):
    protocol: Literal["anthropic", "openai"]  # also the SDK's name
    default_model: str
    url: str | None = None
    url_variable: str | None = None
    key_variables: tuple[str, ...] = ()  # the first that is set counts
    model_prefix: str | None = None  # tells the vendor from a bare model name
    token_cap: str = "max_tokens"  # its name in a request
    telemetry_name: str | None = None


DEFAULT_VENDOR = "anthropic"
VENDORS = {
    "anthropic": Vendor(
        protocol="anthropic",
        default_model="claude-sonnet-4-6",
        url="https://api.anthropic.com",
        url_variable="ANTHROPIC_BASE_URL",
        key_variables=("ANTHROPIC_API_KEY",),
        model_prefix="claude-",
    ),
    "openai": Vendor(
        protocol="openai",
        default_model="gpt-6-luna",
        url="https://api.openai.com/v1",
        url_variable="OPENAI_BASE_URL",
        key_variables=("OPENAI_API_KEY",),
        model_prefix="gpt-",
        token_cap="max_completion_tokens",
    ),
    "gemini": Vendor(
        protocol="openai",
        default_model="gemini-3.8-flash",
        url="https://generativelanguage.googleapis.com/v1beta/openai",
        key_variables=("GEMINI_API_KEY", "GOOGLE_API_KEY"),
        model_prefix="gemini-",
        telemetry_name="gcp.gemini",
    ),
    "ollama": Vendor("openai", "llama3", "http://127.0.0.1:11434/v1", "OLLAMA_BASE_URL"),
    "compatible": Vendor("openai", "default", url_variable="LLM_BASE_URL"),
}
