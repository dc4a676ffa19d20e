"""JSON as it is read from clients and written to them."""

import json
from typing import Any

from pydantic_core import PydanticSerializationError, to_json
from starlette.responses import JSONResponse

from evaleco_env.apps.server.refusals import Refusal
from evaleco_env.text_files import without_repeats

DEEPEST = 12  # levels of lists and objects
MOST_ENTRIES = 500  # of one list or object
LARGEST_INTEGER = 2**64


def parse(content: bytes | str) -> Any:
    """Refuses what would trouble the code behind it. NaN gets through, for an error that names its place."""
    try:
        value = json.loads(content, object_pairs_hook=without_repeats)
        _require_plain(value, DEEPEST)
    except RecursionError:
        raise Refusal("bad_json", f"The JSON is nested over {DEEPEST} levels deep.") from None
    except UnicodeError:
        raise Refusal("bad_json", "The JSON is not valid Unicode. Send it as UTF-8.") from None
    except ValueError as error:
        raise Refusal("bad_json", f"Cannot read the JSON: {str(error).rstrip('.')}.") from None
    return value


def _require_plain(value: Any, levels_left: int, is_action: bool = False) -> None:
    if isinstance(value, str) and not is_action:  # any text is a reply
        value.encode()  # half a character raises
    elif isinstance(value, int) and abs(value) > LARGEST_INTEGER:
        raise ValueError("a whole number is too large")
    elif isinstance(value, list | dict):
        if not levels_left:
            raise RecursionError
        if len(value) > MOST_ENTRIES:
            raise ValueError(f"a list or an object has over {MOST_ENTRIES} entries")
        for key, entry in value.items() if isinstance(value, dict) else enumerate(value):
            _require_plain(key, 0)
            _require_plain(entry, levels_left - 1, is_action or key == "action")


def dump(value: Any) -> str:
    """Pydantic writes numbers several times faster than the standard library, and as exactly."""
    try:
        return to_json(value, inf_nan_mode="null").decode()
    except PydanticSerializationError:  # half a character, as a model may write
        return json.dumps(value, allow_nan=False)


class Reply(JSONResponse):
    """Routes return one themselves, which spares FastAPI's slow walk over every number."""

    def render(self, content: Any) -> bytes:
        return dump(content).encode()

    @classmethod
    def refusing(cls, refusal: Refusal) -> "Reply":
        return cls(refusal.as_json(), refusal.status)
