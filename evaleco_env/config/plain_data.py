"""Values as people type them, and the bounds within which any later code can walk, show and store them."""

import json
import re
import sys
from collections.abc import Mapping
from typing import Any

from evaleco_env.errors import ConfigError
from evaleco_env.text_files import without_repeats

DEEPEST = 20
MOST_VALUES = 200_000  # the largest legal world has under a tenth of this
_HALF_A_CHARACTER = re.compile("[\ud800-\udfff]")
_TOO_DEEP = f"is nested more than {DEEPEST} deep."


def typed_value(text: str, what: str) -> Any:
    """JSON if it parses, and the text itself if not. `what` names it in an error."""
    try:
        value = json.loads(text, object_pairs_hook=without_repeats)
    except json.JSONDecodeError:
        return text
    except RecursionError:
        raise ConfigError(f"{what} {_TOO_DEEP}") from None
    except ValueError as error:
        raise ConfigError(f"{what}: {error}") from None
    require_plain(value, what)
    try:
        json.dumps(value, allow_nan=False)
    except ValueError:
        raise ConfigError(f"{what} must be finite, not {text}.") from None
    return value


def require_plain(stated: Any, what: str) -> None:
    """A few lines of YAML's aliases can stand for billions of values, so this stops at the limit."""
    waiting, count = [(stated, 0)], 0
    while waiting:
        value, depth = waiting.pop()
        if isinstance(value, Mapping | list | tuple):
            if (count := count + len(value)) > MOST_VALUES:
                raise ConfigError(f"{what} holds too many values; the limit is {MOST_VALUES:,}.")
            if depth == DEEPEST:
                raise ConfigError(f"{what} {_TOO_DEEP}")
            inside = (*value, *value.values()) if isinstance(value, Mapping) else value
            waiting += [(each, depth + 1) for each in inside]
        elif isinstance(value, int) and abs(value) > sys.float_info.max:
            raise ConfigError(f"{what} holds a number that is too large to compute with.")
        elif isinstance(value, str) and (half := _HALF_A_CHARACTER.search(value)):
            raise ConfigError(f"{what} holds half a character, {half[0]!r}, which UTF-8 cannot store.")
