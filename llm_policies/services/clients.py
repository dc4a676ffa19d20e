"""One request through a vendor's SDK. Nothing that leaves this module holds the key."""

import ssl
from dataclasses import replace
from typing import Any
from urllib.parse import urlsplit

from . import protocols
from .endpoints import Endpoint
from .faults import Fault, fault_of_response, fault_within, optional
from .messages import Request
from .model import Model
from .protocols import Completion
from .timeouts import Queue
from .vendors import VENDORS

_CONNECT_SECONDS = 10.0
_ABOUT_THE_KEY = ("401", "403")
_THIS_MACHINE = ("127.0.0.1", "localhost", "::1")
_PLAIN_HEADERS = (
    "host",
    "accept",
    "content-",
    "connection",
    "user-agent",
    "anthropic-version",
    "x-stainless-",
)
_UNREADABLE = (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError)


class Client:
    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self._sdk = sdk = optional(endpoint.protocol)
        address = urlsplit(endpoint.url)
        is_local = address.hostname in _THIS_MACHINE
        self._http = sdk.DefaultAsyncHttpxClient(
            follow_redirects=False,
            trust_env=not is_local,  # a proxy cannot reach it
            # Loading certificates is slow. Where none is needed, a context that trusts nobody will do.
            verify=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if is_local and address.scheme == "http" else True,
            event_hooks={"request": [] if endpoint.sdk_headers else [self._keep_plain_headers]},
        )
        shared = {"base_url": endpoint.url, "api_key": endpoint.key, "max_retries": 0}
        if endpoint.protocol == "anthropic":
            resource = sdk.AsyncAnthropic(**shared, http_client=self._http, open_telemetry=False).messages
            self._arguments, self._read = protocols.anthropic_arguments, protocols.anthropic_completion
        else:
            resource = sdk.AsyncOpenAI(**shared, http_client=self._http).chat.completions
            self._arguments, self._read = protocols.openai_arguments, protocols.openai_completion
        self._create = resource.with_raw_response.create  # the SDKs' own parsing lets any 200 through
        self._headers = {"anthropic-workspace-id": endpoint.workspace} if endpoint.workspace else {}
        self._refused: dict[str, set[str]] = {}  # by model: the formats and other parts that it lacks here
        self._queue = Queue()

    def send(self, model: Model, request: Request) -> Completion | Fault:
        if not VENDORS[model.vendor].key_variables and self.endpoint.url.startswith("http:"):
            request = request.in_full()  # a server of the user's own, and no gateway to a hosted vendor
        refused = self._refused.setdefault(model.name, set())
        lacking = frozenset(refused)
        format, arguments = self._asking(model, request, lacking)
        result = self._exchange(arguments, model.timeout)
        if isinstance(result, Completion):
            texts: dict[str, Any] = {
                name: protocols.sendable(self.endpoint.redacted(getattr(result, name)))
                for name in ("text", "stop_reason", "served_by")
            }
            return replace(result, **texts, format=format, cap=0 if "cap" in lacking else model.max_tokens)
        part = format if result.objects_to == "format" else result.objects_to
        is_mended = part != "text" and arguments != self._asking(model, request, lacking | {part})[1]
        if is_mended:
            refused.add(part)
        elif part == "cap":  # the prompt alone is too long
            refused.discard(part)
        advice = result.advice or (self.endpoint.key_origin if result.kind in _ABOUT_THE_KEY else "")
        message = self.endpoint.redacted(result.message)
        return replace(result, message=message, is_mended=is_mended, advice=advice)

    def _asking(self, model: Model, request: Request, lacking: frozenset[str]) -> tuple[str, dict[str, Any]]:
        format = next(each for each in protocols.FORMATS[self.endpoint.protocol] if each not in lacking)
        return format, self._arguments(model, request, format, lacking)

    def _exchange(self, arguments: dict[str, Any], timeout: float) -> Completion | Fault:
        sdk = self._sdk
        limits = sdk.Timeout(None, connect=_CONNECT_SECONDS)  # the queue times the rest
        create = self._create(**arguments, extra_headers=self._headers, timeout=limits)
        try:
            response = self._queue.result_of(create, timeout).http_response
        except TimeoutError:
            return Fault("timeout", f"No reply within {timeout:g} s.")
        except sdk.APIStatusError as error:
            return fault_of_response(error.status_code, error.response.headers, error.response.text)
        except sdk.APIConnectionError as error:
            cause = error.__cause__ or error
            if type(cause).__name__ in ("ConnectError", "ConnectTimeout"):
                return Fault("unreachable", f"Cannot connect: {cause}.")
            return Fault("connection", f"The connection broke: {cause}")
        try:
            reply = response.json()
            return fault_within(reply, response.headers, response.text) or self._read(reply)
        except _UNREADABLE:
            return Fault("malformed", f"The server's answer is no model's reply: {response.text}")

    def close(self) -> None:
        self._queue.close(self._http.aclose())

    async def _keep_plain_headers(self, request: Any) -> None:
        """The SDKs add headers from the vendor's variables, which are not meant for another server."""
        for name in list(request.headers):
            if not name.startswith(_PLAIN_HEADERS):
                del request.headers[name]
        request.headers.update(self._headers)
        if self.endpoint.vendors_own and self.endpoint.protocol == "anthropic":
            request.headers["x-api-key"] = self.endpoint.key
        else:
            request.headers["authorization"] = f"Bearer {self.endpoint.key}"
