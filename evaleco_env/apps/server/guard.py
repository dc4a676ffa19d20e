"""What every request passes first: who may call, and what a body may be."""

import os
from fnmatch import fnmatchcase
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocket

from evaleco_env.apps.server import wire
from evaleco_env.apps.server.refusals import Refusal
from evaleco_env.apps.server.settings import Settings

LOCAL_NAMES = ("localhost", "127.0.0.1", "::1")
HOSTS_VARIABLE = "EVALECO_ALLOWED_HOSTS"
_SPACE_VARIABLE = "SPACE_HOST"  # a Hugging Face Space's own names
_CONTENT_POLICY = (
    "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
_SAFE_HEADERS = {
    "Content-Security-Policy": _CONTENT_POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_POLICY_VIOLATION = 1008


class Guard:
    """ASGI middleware, for HTTP and WebSocket alike."""

    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        space = os.environ.get(_SPACE_VARIABLE, "")
        listed = f"{os.environ.get(HOSTS_VARIABLE, '')} {space}".replace(",", " ").split()
        allowed = (_split(n if "//" in n else f"//{n}")[0] for n in (*settings.allowed_hosts, *listed))
        self._names = {*LOCAL_NAMES, settings.host.lower(), *filter(None, allowed)}
        self._is_public = settings.host not in LOCAL_NAMES
        self._most_bytes = settings.limits.max_body_bytes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        send, headers = _with_headers(send, _SAFE_HEADERS), Headers(scope=scope)
        try:
            self._require_own_host(headers)
            _require_own_page(headers)
            if scope["type"] == "http":
                receive = _giving(await self._body(Request(scope, receive)), receive)
        except ClientDisconnect:
            return None
        except Refusal as refusal:
            if scope["type"] == "websocket":
                return await WebSocket(scope, receive, send).close(_POLICY_VIOLATION)  # a 403
            return await wire.Reply.refusing(refusal)(scope, receive, send)
        return await self._app(scope, receive, send)

    def _require_own_host(self, headers: Headers) -> None:
        """Another site can point its own name at this machine, which no check of the origin would notice."""
        name = _split(f"//{headers.get('host', '')}")[0]
        if not any(fnmatchcase(name, each) for each in self._names) and not (
            self._is_public and _is_address(name)
        ):
            raise Refusal(
                "forbidden_host",
                f"This server does not answer to the name {name!r}. Its operator can add it with "
                f"--allow-host or {HOSTS_VARIABLE}.",
            )

    async def _body(self, request: Request) -> bytes:
        body = bytearray()
        async for chunk in request.stream():
            body += chunk
            require_small(len(body), self._most_bytes)
        if body:
            if (
                request.headers.get("content-type", "").partition(";")[0].strip().lower()
                != "application/json"
            ):
                raise Refusal("not_json", "Send the body as JSON, with Content-Type: application/json.")
            wire.parse(bytes(body))
        return bytes(body)


def require_small(size: int, most_bytes: int) -> None:
    if size > most_bytes:
        raise Refusal("body_too_large", f"The body is larger than the limit of {most_bytes:,} bytes.")


def _require_own_page(headers: Headers) -> None:
    """Browsers say which page is calling; other clients say nothing. Links from elsewhere still work."""
    origin = headers.get("origin")
    is_foreign = origin is not None and _split(origin)[1] != headers.get("host", "").lower()
    is_embedded = (
        headers.get("sec-fetch-site") in ("cross-site", "same-site")
        and headers.get("sec-fetch-dest") != "document"
    )
    if is_foreign or is_embedded:
        raise Refusal("forbidden_origin", "A page of another site may not use this server.")


def _split(url: str) -> tuple[str, str]:
    """The host's name, alone and with its port."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return "", ""
    return parts.hostname or "", parts.netloc.lower()


def _is_address(name: str) -> bool:
    try:
        ip_address(name)
    except ValueError:
        return False
    return True


def _giving(body: bytes, receive: Receive) -> Receive:
    """Hands on a body that has been read already."""
    waiting: list[Message] = [{"type": "http.request", "body": body}]

    async def receive_again() -> Message:
        return waiting.pop() if waiting else await receive()

    return receive_again


def _with_headers(send: Send, added: dict[str, str]) -> Send:
    async def send_safely(message: Message) -> None:
        if message["type"] == "http.response.start":
            headers = MutableHeaders(scope=message)
            for name, value in added.items():
                headers.setdefault(name, value)
        await send(message)

    return send_safely
