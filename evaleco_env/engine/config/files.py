"""Parsing a world file, or another file of settings: TOML, YAML or JSON."""

import json
import os
import re
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from evaleco_env.engine.config.plain_data import DEEPEST, MOST_VALUES, TOO_DEEP, TOO_MANY, require_plain
from evaleco_env.errors import ConfigError
from evaleco_env.format_versions import require_known_version
from evaleco_env.text_files import read_text, without_repeats

FORMAT_VERSION = 1
LARGEST_FILE_BYTES = 4_000_000
_YAML_NULLS = ("", "~", "null", "Null", "NULL")
_MARKS = "\n,.[{\\"  # a parser's work grows with these, and little with the text between them
_LONGEST_COMPLAINT = 400
_KEY_PART = r"""\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]++|\\.)*+"|'[^'\n]*+')[ \t]*+"""
_DEEP_KEY = re.compile(f"(?:{_KEY_PART}){{{DEEPEST}}}")
_LONG_NUMBER = re.compile(r"(?<![\da-fA-F_])[\da-fA-F_]{4000}")


def users_path(given: str | os.PathLike[str]) -> Path:
    """With `~` expanded, as a shell would: left as it is if there is no such home."""
    if "\0" in str(given):
        raise ConfigError(f"There is no file at {given!r}: a path cannot hold a null character.")
    return Path(os.path.expanduser(given))  # noqa: PTH111


def read_world_file(path: Path) -> dict[str, Any]:
    """What the file says differs from the default world."""
    changes = read_settings_file(path, "settings", "rounds or providers")
    if "provider_configs" in changes:
        raise ConfigError(f"{path} belongs to a run, not to a world; repeat it with `evaleco rerun`.")
    return changes


def read_settings_file(
    path: Path, content: str, example_keys: str, version: int = FORMAT_VERSION
) -> dict[str, Any]:
    """The keys of any hand-written file, less its optional `format_version`, which is at most `version`."""
    parse = _PARSERS.get(path.suffix.lower())
    if parse is None:
        raise ConfigError(f"{path} must end in {', '.join(_PARSERS)}, so that its format is known.")
    text = read_text(path, LARGEST_FILE_BYTES).replace("\r\n", "\n").replace("\r", "\n")
    try:
        if sum(map(text.count, _MARKS)) > MOST_VALUES:
            raise ConfigError(TOO_MANY)
        stated = parse(text)
    except RecursionError:
        raise ConfigError(f"{path} {TOO_DEEP}") from None
    except ConfigError as error:
        raise ConfigError(f"{path} {error}") from None
    except (ValueError, OverflowError) as error:
        hint = " Write decimals with a point." if re.search(r"[=:] *-?\d+,\d", text) else ""
        complaint = str(error)[:_LONGEST_COMPLAINT]
        raise ConfigError(f"{path} is not valid {path.suffix[1:].upper()}: {complaint}.{hint}") from None
    if not isinstance(stated, dict) or not stated:
        raise ConfigError(f"{path} holds no {content}; expected keys such as {example_keys}.")
    require_plain(stated, str(path))
    require_known_version(path, stated.pop("format_version", version), version, "Upgrade evaleco.")
    return stated


def _parse_toml(text: str) -> Any:
    """tomllib's memory grows with the square of a dotted key's length, and steeply with a number's."""
    if _DEEP_KEY.search(text):
        raise RecursionError
    if _LONG_NUMBER.search(text):
        raise ConfigError("holds a number that is too large to compute with.")
    return tomllib.loads(text)


def _parse_yaml(text: str) -> Any:
    import yaml

    class Loader(yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader):  # type: ignore[misc]
        """Leaves scalars as text for the schema to read. YAML's own guesses make 010 eight and No false."""

        def construct_scalar(self, node: Any) -> Any:
            return None if not node.style and node.value in _YAML_NULLS else node.value

        def construct_mapping(self, node: Any, deep: bool = False) -> Any:
            return without_repeats(self.construct_pairs(node, deep))

    if text.count("%TAG") > DEEPEST:  # libyaml compares each with all before it
        raise ConfigError("has too many %TAG directives.")
    try:
        depth = 0
        for count, event in enumerate(yaml.parse(text, Loader)):  # before anything is built
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > DEEPEST or count > MOST_VALUES:
                raise ConfigError(TOO_DEEP if depth > DEEPEST else TOO_MANY)
        return yaml.load(text, Loader)
    except yaml.YAMLError as error:
        raise ValueError(" ".join(str(error).replace('in "<unicode string>", ', "at ").split())) from None


_PARSERS: dict[str, Callable[[str], Any]] = {
    ".toml": _parse_toml,
    ".yaml": _parse_yaml,
    ".yml": _parse_yaml,
    ".json": lambda text: json.loads(text, object_pairs_hook=without_repeats),
}
