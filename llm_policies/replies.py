"""Finding the one JSON object in a model's reply."""

import json
import re
from typing import Any

from evaleco_env.text_files import without_repeats

_OBJECT_START = re.compile(r'\{\s*["}]')
_DECODER = json.JSONDecoder(object_pairs_hook=without_repeats, strict=False)  # strings may hold line breaks


class BadReply(ValueError):
    """A reply that cannot be used. The message is written for the model, which gets another try."""


def parse_object(text: str) -> dict[str, Any]:
    """Fences and prose around the object are fine. Nothing is guessed: two that differ are a `BadReply`."""
    found: list[dict[str, Any]] = []
    end = 0
    while start := _OBJECT_START.search(text, end):
        try:
            value, end = _DECODER.raw_decode(text, start.start())
        except (ValueError, RecursionError) as error:
            # Reading on could mistake a part of the broken object, or an earlier draft, for the answer.
            raise BadReply(f"Its JSON is broken: {error}") from None
        found.append(value)
    if not found:
        raise BadReply("It holds no JSON object.")
    if any(other != found[0] for other in found[1:]):
        raise BadReply("It holds more than one JSON object, and they differ.")
    return found[0]
