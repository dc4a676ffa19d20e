"""Values as people type them, and the bounds within which any later code can walk, show and store them."""

import json
import re
import sys
from collections.abc import Mapping, Set
from typing import Any

from evaleco_env.errors import ConfigError
from evaleco_env.text_files import without_repeats

DEEPEST = 20
MOST_VALUES = 100_000  # the largest legal world has under a fifth of this
MOST_CHARACTERS = 4_000_000
LONGEST_KEY = 1000
_HALF_A_CHARACTER = re.compile("[\ud800-\udfff]")
TOO_DEEP = f"is nested more than {DEEPEST} deep."
TOO_MANY = f"holds too many values; the limit is {MOST_VALUES:,}."


def typed_value(text: str, what: str) -> Any:
    """JSON if it parses, and the text itself if not. `what` names it in an error."""
    try:
        value = json.loads(text, object_pairs_hook=without_repeats)
    except json.JSONDecodeError:
        return text
    except RecursionError:
        raise ConfigError(f"{what} {TOO_DEEP}") from None
    except ValueError as error:
        raise ConfigError(f"{what}: {error}") from None
    require_plain(value, what)
    try:
        json.dumps(value, allow_nan=False)
    except ValueError:
        raise ConfigError(f"{what} must be finite, not {text}.") from None
    return value


def require_plain(stated: Any, what: str, most_entries: int = MOST_VALUES) -> None:
    """A few lines of YAML's aliases can stand for billions of values, so this stops at the limit."""
    waiting, count, characters = [(stated, 0, "")], 0, 0
    while waiting:
        value, depth, where = waiting.pop()
        if isinstance(value, Mapping | list | tuple | range | Set):
            if (count := count + len(value)) > MOST_VALUES:
                raise ConfigError(f"{what} {TOO_MANY}")
            if len(value) > most_entries:
                raise ConfigError(f"{where or what}: {len(value):,} entries are far more than there can be.")
            if depth == DEEPEST:
                raise ConfigError(f"{what} {TOO_DEEP}")
            waiting += [(each, depth + 1, where) for each in value]
            for key, each in value.items() if isinstance(value, Mapping) else ():
                if isinstance(key, str) and len(key) > LONGEST_KEY:
                    raise ConfigError(f"{what} has a key of {len(key):,} characters: {key[:40]!r}…")
                waiting.append((each, depth + 1, key))
        elif isinstance(value, int) and abs(value) > sys.float_info.max:
            raise ConfigError(f"{what} holds a number that is too large to compute with.")
        elif isinstance(value, str):
            if (characters := characters + len(value)) > MOST_CHARACTERS:
                raise ConfigError(f"{what} holds over {MOST_CHARACTERS:,} characters of text.")
            if half := _HALF_A_CHARACTER.search(value):
                raise ConfigError(f"{what} holds half a character, {half[0]!r}, which UTF-8 cannot store.")
