"""The two wire formats: what a request's body holds, and how a reply's is read."""

import json
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from .caching import caches_system, pays_for_unasked_writes
from .messages import Ending, Request
from .model import MOST_TOKENS, Model
from .vendors import VENDORS

FORMATS = {"anthropic": ("json_schema", "text"), "openai": ("json_schema", "json_object", "text")}
"""The ways of asking for JSON, best first. The prompt lists the keys, and every reply is checked, in all."""
_CUT_OFF = ("max_tokens", "model_context_window_exceeded", "length", "model_length", "abort")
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
    format: str = ""  # of FORMATS: the one that was asked for
    cap: int = 0  # on its tokens, if one was sent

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


def anthropic_arguments(
    model: Model, request: Request, format: str, refused: Collection[str]
) -> dict[str, Any]:
    turns = chat(request)
    arguments: dict[str, Any] = {"model": model.name, "max_tokens": model.max_tokens}
    if format == "json_schema":
        arguments["output_config"] = {"format": {"type": format, "schema": dict(request.schema)}}
    if request.system:
        system = turns.pop(0)["content"]
        cached = [{"type": "text", "text": system, "cache_control": {"type": "ephemeral"}}]
        arguments["system"] = cached if caches_system(model, request) else system
    if model.effort:
        arguments.setdefault("output_config", {})["effort"] = model.effort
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


def openai_arguments(model: Model, request: Request, format: str, refused: Collection[str]) -> dict[str, Any]:
    schema = {"name": "reply", "strict": True, "schema": dict(request.schema)}
    arguments: dict[str, Any] = {"model": model.name, "messages": chat(request)}
    if "cap" not in refused:  # it is refused where less than that is left of the context, which then caps it
        arguments[VENDORS[model.vendor].token_cap] = model.max_tokens
    if "cache" not in refused and pays_for_unasked_writes(model):
        arguments["prompt_cache_options"] = {"mode": "explicit"}
        if caches_system(model, request):
            system, mark = arguments["messages"][0], {"prompt_cache_breakpoint": {"mode": "explicit"}}
            system["content"] = [{"type": "text", "text": system["content"], **mark}]
    if format != "text":
        arguments["response_format"] = {"type": format} | (
            {format: schema} if format == "json_schema" else {}
        )
    if model.effort:
        arguments["reasoning_effort"] = model.effort
    if model.temperature is not None:
        arguments["temperature"] = model.temperature
    return arguments


def openai_completion(body: Mapping[str, Any]) -> Completion:
    choice, usage = body["choices"][0], body.get("usage") or {}
    message, details = choice.get("message") or {}, usage.get("prompt_tokens_details") or {}
    read = _count(usage, "prompt_tokens")
    text = _text(message.get("refusal") or message.get("content"))
    return Completion(
        text=text if text.strip() else _misplaced_answer(message) or text,
        stop_reason="refusal" if message.get("refusal") else str(choice.get("finish_reason") or ""),
        served_by=str(body.get("model") or ""),
        input_tokens=read,
        # Gemini may count thinking in the total alone.
        output_tokens=max(_count(usage, "completion_tokens"), _count(usage, "total_tokens") - read),
        cache_read=min(_count(details, "cached_tokens"), read),
        cache_write=_count(details, "cache_write_tokens"),
    )


def _misplaced_answer(message: Mapping[str, Any]) -> str:
    """Some servers file the whole reply as reasoning. With any word beside it, an object there is a draft."""
    reasoning = message.get("reasoning_content") or message.get("reasoning")
    try:
        bare = re.sub(r"\A```(json)?|```\Z", "", reasoning.strip() if isinstance(reasoning, str) else "")
        return str(reasoning) if isinstance(json.loads(bare, strict=False), dict) else ""
    except (ValueError, RecursionError):
        return ""


def _text(content: str | list[Mapping[str, Any] | str] | None) -> str:
    if content is None or isinstance(content, str):
        return content or ""
    if not isinstance(content, list):
        raise TypeError("content is text, or a list of parts")
    parts = [{"type": "text", "text": part} if isinstance(part, str) else part for part in content]
    said = [part for part in parts if part.get("type") in ("text", "output_text") and not part.get("thought")]
    return "".join(part["text"] for part in said)


def _count(usage: Mapping[str, Any], name: str) -> int:
    """One that no model could reach is none, and so is estimated."""
    count = int(usage.get(name) or 0)
    return count if 0 <= count <= MOST_TOKENS else 0
