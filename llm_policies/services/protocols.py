"""The two wire formats: what a request's body holds, and how a reply's is read."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from llm_policies.services.messages import Ending, Request
from llm_policies.services.model import MOST_TOKENS, Model
from llm_policies.services.vendors import VENDORS

_CUT_OFF = ("max_tokens", "model_context_window_exceeded", "length")
_REFUSED = ("refusal", "schema_enforcement_failed", "content_filter")


@dataclass(frozen=True)
class Completion:
    """One reply. The counts are 0 where a server gives none."""

    text: str
    stop_reason: str
    served_by: str  # the model's name in the reply, which may be more exact than the one asked for
    input_tokens: int  # the cached ones too
    output_tokens: int  # thinking too
    cache_read: int = 0
    cache_write: int = 0

    @property
    def ending(self) -> Ending:
        if self.stop_reason.lower().startswith(_REFUSED):
            return "refused"
        if self.stop_reason.lower() in _CUT_OFF:
            return "cut_off"
        return "finished" if self.text.strip() else "empty"


def chat(request: Request) -> list[dict[str, str]]:
    """The request as a list of turns, the system part first."""
    turns = [("system", request.system)] if request.system else []
    return [{"role": role, "content": sendable(content)} for role, content in (*turns, *request.messages)]


def sendable(text: str) -> str:
    """JSON can carry half a surrogate pair, which UTF-8 cannot."""
    return text.encode("utf-8", "replace").decode("utf-8")


def anthropic_arguments(model: Model, request: Request) -> dict[str, Any]:
    turns = chat(request)
    arguments: dict[str, Any] = {
        "model": model.name,
        "max_tokens": model.max_tokens,
        "output_config": {"format": {"type": "json_schema", "schema": dict(request.schema)}},
    }
    if request.system:
        system = turns.pop(0)["content"]
        cached = [{"type": "text", "text": system, "cache_control": {"type": "ephemeral"}}]
        arguments["system"] = cached if model.cache else system
    if model.effort:
        arguments["output_config"]["effort"] = model.effort
    if model.temperature is not None:
        arguments["extra_body"] = {"temperature": model.temperature}  # the SDK has no such argument
    return arguments | {"messages": turns}


def anthropic_completion(body: Mapping[str, Any]) -> Completion:
    usage = body.get("usage") or {}
    read, written = (_count(usage, f"cache_{use}_input_tokens") for use in ("read", "creation"))
    stop_reason = str(body.get("stop_reason") or "")
    if stop_reason == "refusal" and (category := (body.get("stop_details") or {}).get("category")):
        stop_reason += f": {category}"
    return Completion(
        text=_text(body["content"]),
        stop_reason=stop_reason,
        served_by=str(body.get("model") or ""),
        input_tokens=_count(usage, "input_tokens") + read + written,
        output_tokens=_count(usage, "output_tokens"),
        cache_read=read,
        cache_write=written,
    )


def openai_arguments(model: Model, request: Request) -> dict[str, Any]:
    schema = {"name": "reply", "strict": True, "schema": dict(request.schema)}
    arguments: dict[str, Any] = {
        "model": model.name,
        "messages": chat(request),
        VENDORS[model.vendor].token_cap: model.max_tokens,
        "response_format": {"type": "json_schema", "json_schema": schema},
    }
    if model.effort:
        arguments["reasoning_effort"] = model.effort
    if model.temperature is not None:
        arguments["temperature"] = model.temperature
    return arguments


def openai_completion(body: Mapping[str, Any]) -> Completion:
    choice, usage = body["choices"][0], body.get("usage") or {}
    message, details = choice.get("message") or {}, usage.get("prompt_tokens_details") or {}
    read = _count(usage, "prompt_tokens")
    return Completion(
        text=_text(message.get("refusal") or message.get("content")),
        stop_reason="refusal" if message.get("refusal") else str(choice.get("finish_reason") or ""),
        served_by=str(body.get("model") or ""),
        input_tokens=read,
        # Gemini may count thinking in the total alone.
        output_tokens=max(_count(usage, "completion_tokens"), _count(usage, "total_tokens") - read),
        cache_read=min(_count(details, "cached_tokens"), read),
        cache_write=_count(details, "cache_write_tokens"),
    )


def _text(content: str | list[Mapping[str, Any]] | None) -> str:
    if content is None or isinstance(content, str):
        return content or ""
    return "".join(block["text"] for block in content if block.get("type") == "text")


def _count(usage: Mapping[str, Any], name: str) -> int:
    """One that no model could reach is none, and so is estimated."""
    count = int(usage.get(name) or 0)
    return count if 0 <= count <= MOST_TOKENS else 0
