"""Parsing a world file, or another file of settings: TOML, YAML or JSON."""

import json
import os
import re
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from evaleco_env.config.plain_data import require_plain
from evaleco_env.errors import ConfigError
from evaleco_env.text_files import read_text, without_repeats

FORMAT_VERSION = 1
LARGEST_FILE_BYTES = 4_000_000
_YAML_NULLS = ("", "~", "null", "Null", "NULL")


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
    """The keys of any hand-written file, less its optional `format_version`, which must be `version`."""
    parse = _PARSERS.get(path.suffix.lower())
    if parse is None:
        raise ConfigError(f"{path} must end in {', '.join(_PARSERS)}, so that its format is known.")
    text = read_text(path, LARGEST_FILE_BYTES).replace("\r\n", "\n").replace("\r", "\n")
    try:
        stated = parse(text)
    except (ValueError, OverflowError, RecursionError) as error:
        hint = " Write decimals with a point." if re.search(r"[=:] *-?\d+,\d", text) else ""
        raise ConfigError(f"{path} is not valid {path.suffix[1:].upper()}: {error}.{hint}") from None
    if not isinstance(stated, dict) or not stated:
        raise ConfigError(f"{path} holds no {content}; expected keys such as {example_keys}.")
    require_plain(stated, str(path))
    if str(found := stated.pop("format_version", version)) != str(version):
        raise ConfigError(f"{path} has format version {found}; this evaleco reads {version}.")
    return stated


def _parse_yaml(text: str) -> Any:
    import yaml

    class Loader(yaml.BaseLoader):
        """Leaves scalars as text for the schema to read. YAML's own guesses make 010 eight and No false."""

        def construct_scalar(self, node: Any) -> Any:
            return None if node.style is None and node.value in _YAML_NULLS else node.value

        def construct_mapping(self, node: Any, deep: bool = False) -> Any:
            return without_repeats(self.construct_pairs(node, deep))

    try:
        return yaml.load(text, Loader)
    except yaml.YAMLError as error:
        raise ValueError(" ".join(str(error).replace('in "<unicode string>", ', "at ").split())) from None


_PARSERS: dict[str, Callable[[str], Any]] = {
    ".toml": tomllib.loads,
    ".yaml": _parse_yaml,
    ".yml": _parse_yaml,
    ".json": lambda text: json.loads(text, object_pairs_hook=without_repeats),
}
