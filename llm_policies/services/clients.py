"""One request through a vendor's SDK. Nothing that leaves this module holds the key."""

import ssl
from dataclasses import replace
from typing import Any
from urllib.parse import urlsplit

from . import protocols
from .endpoints import Endpoint
from .faults import Fault, fault_of_response, optional
from .messages import Request
from .model import Model
from .protocols import Completion

_CONNECT_SECONDS = 10.0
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
        self._http = sdk.DefaultHttpxClient(
            follow_redirects=False,
            trust_env=not is_local,  # a proxy cannot reach it
            # Loading certificates is slow. Where none is needed, a context that trusts nobody will do.
            verify=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if is_local and address.scheme == "http" else True,
            event_hooks={"request": [] if endpoint.sdk_headers else [self._keep_plain_headers]},
        )
        shared = {"base_url": endpoint.url, "api_key": endpoint.key, "max_retries": 0}
        if endpoint.protocol == "anthropic":
            resource = sdk.Anthropic(**shared, http_client=self._http, open_telemetry=False).messages
            self._arguments, self._read = protocols.anthropic_arguments, protocols.anthropic_completion
        else:
            resource = sdk.OpenAI(**shared, http_client=self._http).chat.completions
            self._arguments, self._read = protocols.openai_arguments, protocols.openai_completion
        self._create = resource.with_raw_response.create  # the SDKs' own parsing lets any 200 through
        self._refused: set[tuple[str, str]] = set()  # models, each with a format that it lacks here

    def send(self, model: Model, request: Request) -> Completion | Fault:
        sdk, redacted = self._sdk, self.endpoint.redacted
        timeout = sdk.Timeout(model.timeout, connect=min(model.timeout, _CONNECT_SECONDS))
        formats = protocols.FORMATS[self.endpoint.protocol]
        format = next(each for each in formats if (model.name, each) not in self._refused)
        try:
            response = self._create(**self._arguments(model, request, format), timeout=timeout).http_response
        except sdk.APIStatusError as error:
            fault = fault_of_response(error.status_code, error.response.headers, error.response.text)
            if steps_down := fault.refuses_format and format != formats[-1]:
                self._refused.add((model.name, format))
            return replace(fault, message=redacted(fault.message), refuses_format=steps_down)
        except sdk.APIConnectionError as error:
            cause = error.__cause__ or error
            if type(cause).__name__ in ("ConnectError", "ConnectTimeout"):
                return Fault("unreachable", redacted(f"Cannot connect: {cause}."))
            if isinstance(error, sdk.APITimeoutError):
                return Fault("timeout", f"No reply within {model.timeout:g} s.")
            return Fault("connection", redacted(f"The connection broke: {cause}"))
        try:
            read = self._read(response.json())
        except _UNREADABLE:
            return Fault("malformed", redacted(f"The server's answer is no model's reply: {response.text}"))
        texts: dict[str, Any] = {name: getattr(read, name) for name in ("text", "stop_reason", "served_by")}
        texts = {name: protocols.sendable(redacted(text)) for name, text in texts.items()}
        return replace(read, **texts, format=format)

    def close(self) -> None:
        self._http.close()

    def _keep_plain_headers(self, request: Any) -> None:
        """The SDKs add headers from the vendor's variables, which are not meant for another server."""
        for name in list(request.headers):
            if not name.startswith(_PLAIN_HEADERS):
                del request.headers[name]
        if self.endpoint.vendors_own and self.endpoint.protocol == "anthropic":
            request.headers["x-api-key"] = self.endpoint.key
        else:
            request.headers["authorization"] = f"Bearer {self.endpoint.key}"
