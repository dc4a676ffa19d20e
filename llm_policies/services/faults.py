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

_TRANSIENT_STATUSES = (408, 409, 429)  # and all from 500
_OUT_OF_MONEY = ("insufficient_quota", "spend_limit", "usage_limit", "credit_balance")
_DAILY_QUOTA = re.compile(r'"quotaId":\s*"[^"]*PerDay')
_RETRY_DELAY = re.compile(r'"retryDelay":\s*"([\d.]+)s"')
_ABOUT_THE_FORMAT = re.compile(
    r"response.?format|json.?(schema|object|mode)|structured.?output|output_config(?!\.effort)", re.IGNORECASE
)
_FORMAT_STATUSES = (400, 422, 500, 501)  # some servers answer 500 to a request that fails their validation
_LONGEST_MESSAGE = 500


class PromptCutWarning(FatalCallError, UserWarning):
    """A server has cut a prompt short. It is always raised, whatever the warning filters say."""


class OtherServerWarning(FatalCallError, UserWarning):
    """Recorded replies came from another server or model. It is always raised, likewise."""


@dataclass(frozen=True)
class Fault:
    """A request that brought no reply."""

    kind: str  # an HTTP status, "timeout", "unreachable", "connection" or "malformed"
    message: str
    transient: bool = True
    retry_after: float | None = None  # seconds
    refuses_format: bool = False  # the server does not offer this way of asking for JSON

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
    error = _error_in(body)
    codes = str([error.get(name) for name in ("code", "type", "details")])
    exhausted = any(code in codes for code in _OUT_OF_MONEY) or _DAILY_QUOTA.search(body) is not None
    return Fault(
        str(status),
        str(error.get("message") or body or "No message."),
        transient=(status in _TRANSIENT_STATUSES or status >= 500) and not exhausted,
        retry_after=_retry_after(headers, body),
        refuses_format=status in _FORMAT_STATUSES and _ABOUT_THE_FORMAT.search(body) is not None,
    )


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
    said = headers.get("retry-after") or (in_body[1] if in_body else "")
    try:
        seconds = float(said)
    except ValueError:
        try:
            seconds = parsedate_to_datetime(said).timestamp() - time.time()
        except (ValueError, OverflowError):
            return None
    return None if math.isnan(seconds) else max(seconds, 0.0)
