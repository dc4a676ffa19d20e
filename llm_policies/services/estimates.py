"""What a call would use, without making it, and a stand-in for its reply."""

import json
import math
import threading
from collections.abc import Mapping
from typing import Any

from evaleco_env import Usage

from .caching import CHARACTERS_PER_TOKEN, caches_system
from .messages import Reply, Request
from .model import Model

_QUIET_CHOICES = ("same", "none")
# As long as a model's explanation, since notes come back in later prompts and count there too.
_FILLER = " ".join(["This text stands in for a reply that a dry run did not ask for."] * 5)
_PLAIN_VALUES = {"string": _FILLER, "integer": 0, "number": 0, "boolean": False, "array": [], "null": None}


def tokens_in(text: str) -> int:
    return math.ceil(len(text) / CHARACTERS_PER_TOKEN)


def input_tokens(request: Request) -> int:
    """Hosted vendors bill the schema as input."""
    texts = request.system, *(content for _, content in request.messages), json.dumps(dict(request.schema))
    return sum(map(tokens_in, texts))


def one_call(
    model: Model, read: int = 0, written: int = 0, cache_read: int = 0, cache_write: int = 0
) -> Usage:
    cost = model.cost(read, written, cache_read, cache_write)
    return Usage(
        calls=1, input_tokens=read, output_tokens=written, cost=cost, unpriced_calls=int(not model.priced)
    )


class DryRun:
    """Adds up the calls that were not made. A cached system part is written once, and read from then on."""

    def __init__(self) -> None:
        self.usage = Usage()
        self.cache_read = self.cache_write = 0  # tokens
        self._cached: set[int] = set()
        self._lock = threading.Lock()

    def placeholder(self, model: Model, request: Request) -> Reply:
        plainest = _plainest(request.schema)
        text = json.dumps(plainest | dict(request.stand_ins) if request.stand_ins else plainest)
        written = min(tokens_in(text), model.max_tokens)
        read = write = 0
        with self._lock:
            if caches_system(model, request):
                prefix = hash((str(model), request.system, json.dumps(dict(request.schema))))
                tokens = tokens_in(request.system)
                read, write = (tokens, 0) if prefix in self._cached else (0, tokens)
                self._cached.add(prefix)
            usage = one_call(model, input_tokens(request), written, read, write)
            self.usage += usage
            self.cache_read += read
            self.cache_write += write
        return Reply(text, "finished", "dry_run", usage)


def _plainest(schema: Mapping[str, Any]) -> Any:
    if choices := schema.get("enum"):
        usual = choices[0 if isinstance(choices[0], str) else len(choices) // 2]
        return next((choice for choice in choices if choice in _QUIET_CHOICES), usual)
    if "anyOf" in schema:
        return _plainest(schema["anyOf"][0])
    kind = schema.get("type", "string")
    if kind == "object":
        return {name: _plainest(part) for name, part in schema.get("properties", {}).items()}
    return _PLAIN_VALUES[kind if isinstance(kind, str) else kind[0]]
