"""A server on 127.0.0.1 that speaks Anthropic's and OpenAI's protocols, and says what it is told to.

    with Scripted() as server, Calls(base_url=server.url):
        server.queue(Fault.rate_limit(), "not JSON", Says("{", "cut_off"))

A response is a dict (sent as JSON text), a str, a `Says`, a `Fault`, or None for a valid object built from
the request's schema. Queued responses go first; after them `answer(request)` decides; `vendors.py` has
some that behave as real servers do.
"""

import json
import random
import re
import socket
import sys
import threading
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

CHARACTERS_PER_TOKEN = 4
QUIET_CHOICES = ("same", "none")
LISTED_LIMITS = re.compile(r"^- ([\w, ]+): .*(?:One of: (.+)|number from (\d+) to (\d+))\.$", re.MULTILINE)
STOP_REASONS = {
    "anthropic": {"finished": "end_turn", "cut_off": "max_tokens", "refused": "refusal"},
    "openai": {"finished": "stop", "cut_off": "length", "refused": "stop"},
}


@dataclass(frozen=True)
class Received:
    path: str
    headers: dict  # names in lower case
    body: dict

    @property
    def protocol(self):
        return "anthropic" if self.path.endswith("/messages") else "openai"

    @property
    def key(self):
        return self.headers.get("x-api-key") or self.headers.get("authorization", "").removeprefix("Bearer ")

    @property
    def model(self):
        return self.body["model"]

    @property
    def system(self):
        turns = [m["content"] for m in self.body["messages"] if m["role"] == "system"]
        system = self.body.get("system") or (turns[0] if turns else "")
        return system if isinstance(system, str) else "".join(block["text"] for block in system)

    @property
    def cap(self):
        return self.body.get("max_tokens") or self.body.get("max_completion_tokens")

    @property
    def messages(self):
        """Without the system part."""
        return [message for message in self.body["messages"] if message["role"] != "system"]

    @property
    def prompt(self):
        """Everything that the model reads, but for the schema."""
        return "\n".join([self.system, *(message["content"] for message in self.messages)])

    @property
    def schema(self):
        if self.protocol == "anthropic":
            return self.body["output_config"]["format"]["schema"]
        return self.body["response_format"]["json_schema"]["schema"]

    @property
    def form(self):
        """The schema, with the choices and ranges that only the prompt lists."""
        properties = dict(self.schema["properties"])
        for keys, words, low, high in LISTED_LIMITS.findall(self.prompt):
            for key in properties.keys() & set(keys.split(", ")):
                choices = words.split(", ") if words else list(range(int(low), int(high) + 1))
                properties[key] = {"enum": choices} | properties[key]
        return self.schema | {"properties": properties}


@dataclass(frozen=True)
class Says:
    """A reply with status 200. Tokens are counted from the text unless they are given."""

    text: str | None
    ending: str = "finished"  # or "cut_off" or "refused"
    input_tokens: int | None = None
    output_tokens: int | None = None
    thinking_tokens: int = 0
    cache_read: int = 0  # of the input tokens
    cache_write: int = 0


@dataclass(frozen=True)
class Fault:
    """An error in the protocol's own form, or with `body` any response at all. Status 0 hangs up."""

    status: int
    message: str = "Scripted fault."
    code: str = "api_error"
    headers: dict = field(default_factory=dict)
    body: object = None  # bytes, or what becomes JSON

    @classmethod
    def bad_key(cls):
        return cls(401, "Invalid API key.", "authentication_error")

    @classmethod
    def bad_model(cls):
        return cls(404, "No such model.", "not_found_error")

    @classmethod
    def no_quota(cls):
        return cls(429, "You exceeded your current quota.", "insufficient_quota")

    @classmethod
    def rate_limit(cls, retry_after=0):
        return cls(429, "Slow down.", "rate_limit_error", {"Retry-After": str(retry_after)})

    @classmethod
    def overloaded(cls, retry_after=0):
        """The default wait of 0 keeps a test fast when every call fails."""
        return cls(529, "Overloaded.", "overloaded_error", {"Retry-After": str(retry_after)})


def valid_object(schema, luck=None):
    """What a schema allows: the quietest choice, or with `luck` (a `random.Random`) any of them."""
    if "enum" in schema:
        choices = schema["enum"]
        if luck:
            return luck.choice(choices)
        quiet = [choice for choice in choices if choice in QUIET_CHOICES]
        return quiet[0] if quiet else choices[0 if isinstance(choices[0], str) else len(choices) // 2]
    if "anyOf" in schema:
        return valid_object(schema["anyOf"][0], luck)
    kind = schema.get("type", "string")
    kind = kind[0] if isinstance(kind, list) else kind
    if kind == "object":
        return {name: valid_object(part, luck) for name, part in schema.get("properties", {}).items()}
    if kind == "string":
        return f"Scripted note {luck.randrange(10**6)}." if luck else "Scripted note."
    return {"integer": 1, "number": 1.0, "boolean": False, "array": [], "null": None}[kind]


def by_prompt(request):
    """An `answer` that varies with the prompt and with nothing else, so that two runs can be compared."""
    return valid_object(request.form, random.Random(request.prompt))


def at_random(request):
    """An `answer` that is a fresh sample every time, as a real model's is."""
    return valid_object(request.form, random.Random())


class Scripted:
    def __init__(self, answer=None, delay=0.0):
        self.answer, self.delay = answer, delay
        self.requests = []
        self.peak_concurrency = 0
        self.exports = []  # the bodies posted to /v1/traces
        self._queued = deque()
        self._in_flight = 0
        self._lock = threading.Lock()

    def queue(self, *responses):
        self._queued.extend(responses)

    def __enter__(self):
        self._server = _Server(self)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def respond(self, request):
        with self._lock:
            self.requests.append(request)
            self._in_flight += 1
            self.peak_concurrency = max(self.peak_concurrency, self._in_flight)
            queued = [self._queued.popleft()] if self._queued else []
        try:
            time.sleep(self.delay)
            response = queued[0] if queued else self.answer and self.answer(request)
        finally:
            with self._lock:
                self._in_flight -= 1
        if isinstance(response, Fault):
            body = _error(request, response) if response.body is None else response.body
            return response.status, response.headers, body
        if not isinstance(response, Says):
            response = valid_object(request.form) if response is None else response
            response = Says(response if isinstance(response, str) else json.dumps(response))
        return 200, {}, _completion(request, response)


def _error(request, fault):
    if request.protocol == "anthropic":
        return {"type": "error", "error": {"type": fault.code, "message": fault.message}}
    return {"error": {"message": fault.message, "type": fault.code, "param": None, "code": fault.code}}


def _tokens(given, text):
    return -(-len(text or "") // CHARACTERS_PER_TOKEN) if given is None else given


def _completion(request, says):
    read = _tokens(says.input_tokens, request.prompt)
    written = _tokens(says.output_tokens, says.text) + says.thinking_tokens
    stop_reason = STOP_REASONS[request.protocol].get(says.ending, says.ending)
    if request.protocol == "anthropic":
        thinking = [{"type": "thinking", "thinking": "Hm.", "signature": "s"}] if says.thinking_tokens else []
        return {
            "id": "msg_scripted",
            "type": "message",
            "role": "assistant",
            "model": request.model,
            "content": thinking + ([{"type": "text", "text": says.text}] if says.text else []),
            "stop_reason": stop_reason,
            "stop_sequence": None,
            "usage": {
                "input_tokens": read - says.cache_read - says.cache_write,
                "cache_read_input_tokens": says.cache_read,
                "cache_creation_input_tokens": says.cache_write,
                "output_tokens": written,
            },
        }
    message = {"role": "assistant", "content": says.text}
    if says.ending == "refused":
        message |= {"content": None, "refusal": says.text or "Refused."}
    return {
        "id": "chatcmpl-scripted",
        "object": "chat.completion",
        "created": 0,
        "model": request.model,
        "choices": [{"index": 0, "message": message, "finish_reason": stop_reason}],
        "usage": {
            "prompt_tokens": read,
            "completion_tokens": written,
            "total_tokens": read + written,
            "prompt_tokens_details": {
                "cached_tokens": says.cache_read,
                "cache_write_tokens": says.cache_write,
            },
            "completion_tokens_details": {"reasoning_tokens": says.thinking_tokens},
        },
    }


class _Server(ThreadingHTTPServer):
    request_queue_size = 256  # with the default of 5, a burst of connections waits a second for the kernel

    def __init__(self, script):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script = script
        self.connections = set()

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), ConnectionError):  # clients time out and get killed on purpose
            super().handle_error(request, client_address)

    def server_close(self):
        super().server_close()
        for connection in list(self.connections):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        self.server.connections.add(self.connection)
        try:
            super().handle()
        finally:
            self.server.connections.discard(self.connection)

    def do_POST(self):
        length = int(self.headers["Content-Length"])
        content = self.rfile.read(length)
        if len(content) < length:
            self.close_connection = True
        elif self.path == "/v1/traces":
            self.server.script.exports.append(content)
            self._send(200, {"Content-Type": "application/x-protobuf"}, b"")
        elif self.path.endswith(("/v1/messages", "/chat/completions")) and "/v1/v1/" not in self.path:
            headers = {name.lower(): value for name, value in self.headers.items()}
            self._send(*self.server.script.respond(Received(self.path, headers, json.loads(content))))
        else:
            self._send(404, {}, {"error": {"message": f"Nothing is served at {self.path}."}})

    def _send(self, status, headers, body):
        if status == 0:
            self.close_connection = True
            return
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **headers}.items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass
