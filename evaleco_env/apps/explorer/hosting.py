"""Serving a site to this computer alone."""

import sys
from functools import partial
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from evaleco_env.errors import ConfigError

HOST = "127.0.0.1"
USUAL_PORT = 8050
ANY_PORT = 0

_OWN_NAMES = (HOST, "localhost")
# Some systems' own tables call JavaScript plain text, which a browser will not run as a module.
_TYPES = {".js": "text/javascript", ".css": "text/css", ".json": "application/json", ".svg": "image/svg+xml"}


class _Files(SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"  # one connection for many files
    disable_nagle_algorithm = True
    extensions_map = SimpleHTTPRequestHandler.extensions_map | _TYPES

    def send_head(self) -> Any:
        # Another site can point its own name at this address, and would then be able to read the runs.
        if self.headers.get("Host", "").partition(":")[0].lower() not in _OWN_NAMES:
            return self.send_error(HTTPStatus.FORBIDDEN, f"Open this site as {' or '.join(_OWN_NAMES)}")
        path = unquote(self.path.partition("?")[0])
        if "/." in f"/{path}" or "\0" in path:
            return self.send_error(HTTPStatus.NOT_FOUND)
        return super().send_head()

    def list_directory(self, path: Any) -> None:
        self.send_error(HTTPStatus.NOT_FOUND)

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-store")  # the next site at this address may be another tree's
        self.send_header("X-Content-Type-Options", "nosniff")
        super().end_headers()

    def log_message(self, format: str, *args: Any) -> None:
        """Requests are not worth a line each."""


class SiteServer(ThreadingHTTPServer):
    allow_reuse_address = sys.platform != "win32"  # there it would share a port that is in use
    request_queue_size = 64  # a page asks for all its modules at once

    @property
    def url(self) -> str:
        return f"http://{HOST}:{self.server_port}/"

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # a reader who left the page
            super().handle_error(request, client_address)


def site_server(site: Path, port: int | None = None) -> SiteServer:
    """Listening, but not yet serving. Without a port it takes the usual one, or else any that is free."""
    try:
        return SiteServer((HOST, USUAL_PORT if port is None else port), partial(_Files, directory=str(site)))
    except OSError as error:
        if port is None:
            return site_server(site, ANY_PORT)
        raise ConfigError(f"Cannot serve on port {port}: {error.strerror}. Choose another --port.") from error
