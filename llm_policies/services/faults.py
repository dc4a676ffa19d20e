"""What can go wrong with a request, and whether it is worth another try."""

import json
import math
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from importlib import import_module
from typing import Any

from evaleco_env.errors import MissingExtraError
from evaleco_env.runs.llm import FatalCallError

_TRANSIENT_STATUSES = (408, 409)  # and rate limits, and all from 500
_OUT_OF_MONEY = re.compile("insufficient_quota|spend_limit|usage_limit|credit_balance|billing_")  # in a code
_NO_PREPAYMENT = "credits are depleted"  # Gemini gives this the code of a rate limit
_DAILY_QUOTA = re.compile(r'"quotaId":\s*"[^"]*PerDay')
_RETRY_DELAY = re.compile(r'"retryDelay":\s*"([\d.]+)s"')
_ABOUT = {
    "format": r"response.?format|json.?(schema|object|mode)|structured.?output|output_config(?!\.effort)",
    "cache": r"prompt_cache_(options|breakpoint)",
    "cap": r"maximum context length|max_\w*tokens\W* (is too large|must be <=)",
}
"""The parts of a request that we can do without, as a refusal names them."""
_REFUSING_STATUSES = (400, 422, 500, 501)  # some servers answer 500 to a request that fails their validation
_NO_SUCH_MODEL = re.compile(
    "model_not_found|valid model|model.*(retired|decommissioned|no longer)", re.IGNORECASE
)
_LONGEST_MESSAGE = 500


class PromptCutWarning(FatalCallError, UserWarning):
    """A server has cut a prompt short. It is always raised, whatever the warning filters say."""


class OtherServerWarning(FatalCallError, UserWarning):
    """Recorded replies came from another server or model. It is always raised, likewise."""


@dataclass(frozen=True)
class Fault:
    """A request that brought no reply."""

    kind: str  # an HTTP status, "timeout", "unreachable", "connection", "malformed" or "raised"
    message: str
    transient: bool = True
    retry_after: float | None = None  # seconds
    is_rate_limit: bool = False
    is_refusal: bool = False  # of this prompt, by a moderator
    objects_to: str = ""  # a part of the request: "format", "cache" or "cap"
    is_mended: bool = False  # the client will leave that part out
    advice: str = ""
    cause: Exception | None = None

    def __str__(self) -> str:
        message = "".join(c if c.isprintable() else "?" for c in " ".join(self.message.split()))
        if len(message) > _LONGEST_MESSAGE:
            message = message[:_LONGEST_MESSAGE] + "…"
        return f"HTTP {self.kind}: {message}" if self.kind.isdigit() else message


def optional(module: str, purpose: str = "Calling a language model") -> Any:
    """A module of the `llm` extra, or the line that installs it."""
    try:
        return import_module(module)
    except ImportError:
        raise MissingExtraError.of("llm", purpose) from None


def fault_of_response(status: int, headers: Mapping[str, str], body: str) -> Fault:
    if 300 <= status < 400:
        return Fault(str(status), "The server redirects, and a key is never sent on.", transient=False)
    return _fault(status, headers, _error_in(body), body)


def fault_within(reply: Any, headers: Mapping[str, str], body: str) -> Fault | None:
    """OpenRouter has sent its status 200 by the time that a model fails."""
    choice = (reply.get("choices") or [{}])[0]
    error = reply.get("error") or choice.get("error")
    if not error and choice.get("finish_reason") != "error":
        return None
    error = error if isinstance(error, dict) else {"message": error or "The reply ended in an error."}
    code = str(error.get("code"))
    return _fault(int(code) if re.fullmatch(r"[45]\d\d", code) else 502, headers, error, body)


def _fault(status: int, headers: Mapping[str, str], error: Mapping[str, Any], body: str) -> Fault:
    more = error["metadata"] if isinstance(error.get("metadata"), dict) else {}  # OpenRouter's
    message = " ".join(str(part) for part in (error.get("message") or body, more.get("raw")) if part)
    codes = str([error.get(name) for name in ("code", "type", "details")])
    exhausted = _OUT_OF_MONEY.search(codes) or _DAILY_QUOTA.search(body) or _NO_PREPAYMENT in message
    wait = _retry_after(headers, body)
    # OpenRouter holds money back for the requests in flight.
    is_rate_limit = status == 429 or (status == 402 and (wait is not None or "in_flight_budget" in body))
    usual = is_rate_limit or status in _TRANSIENT_STATUSES or status >= 500
    told = headers.get("x-should-retry")
    about = (part for part, named in _ABOUT.items() if re.search(named, body, re.IGNORECASE))
    return Fault(
        str(status),
        message or "No message.",
        transient=(told == "true" or usual) and told != "false" and not exhausted,
        retry_after=wait,
        is_rate_limit=is_rate_limit,
        is_refusal=status in (400, 403)
        and ("flagged_input" in more or error.get("code") == "content_filter"),
        objects_to=next(about, "") if status in _REFUSING_STATUSES else "",
        advice=_advice(status, body),
    )


def _advice(status: int, body: str) -> str:
    if "anthropic-workspace-id" in body:
        return "Set ANTHROPIC_WORKSPACE_ID beside the key."
    if status in (404, 410) or _NO_SUCH_MODEL.search(body[:_LONGEST_MESSAGE]):
        return "If the model is retired or misspelt, name another with --model, llm:VENDOR/NAME or LLM_MODEL."
    return ""


def _error_in(body: str) -> dict[str, Any]:
    try:
        found = json.loads(body)
    except (ValueError, RecursionError):
        return {}
    if isinstance(found, list) and found:  # Gemini's way
        found = found[0]
    if isinstance(found, dict):
        found = found.get("error", found)
    if isinstance(found, str):  # Ollama's
        found = {"message": found}
    return found if isinstance(found, dict) else {}


def _retry_after(headers: Mapping[str, str], body: str) -> float | None:
    in_body = _RETRY_DELAY.search(body)
    in_milliseconds = headers.get("retry-after-ms")
    said = in_milliseconds or headers.get("retry-after") or (in_body[1] if in_body else "")
    try:
        seconds = float(said) / (1000 if in_milliseconds else 1)
    except ValueError:
        try:
            seconds = parsedate_to_datetime(said).timestamp() - time.time()
        except (ValueError, OverflowError):
            return None
    return None if math.isnan(seconds) else max(seconds, 0.0)
