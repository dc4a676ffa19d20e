"""Keeping the folders of the user's computer out of a site."""

import json
import re

from evaleco_env.engine.imports import split_options
from evaleco_env.engine.policy_names import is_llm
from evaleco_env.storage.identity import path_of

_PART = r"""[^\s/\\<>"'|,;:()\[\]]+"""
_ROOT = r"(?:(?<![\w./\\<:])|(?<=\w:)(?!//))(?:file://|[A-Za-z]:|~\w*|\.\.)?[/\\]+"
_FOLDERS = re.compile(rf"{_ROOT}{_PART}[/\\]+(?:{_PART}(?: {_PART}){{,3}}[/\\]+)*(?={_PART})")
_JSON_TEXT = re.compile(r'"(?:[^"\\]|\\.)*"')


def without_folders(document: str) -> str:
    """JSON in whose texts, such as a note or an error, each path from a root is cut to its last part."""

    def cut(text: re.Match[str]) -> str:
        has_path = "/" in text[0] or "\\\\" in text[0]
        return json.dumps(_FOLDERS.sub("", json.loads(text[0]))) if has_path else text[0]

    return _JSON_TEXT.sub(cut, document)


def public_policy(name: str) -> str:
    """A policy's name, with each path or address in it cut to its last part."""
    bare, options = split_options(name)
    family, _, argument = bare.partition(":")
    if is_llm(name) and "/" in argument:
        vendor, _, model = argument.partition("/")
        bare = f"{family}:{vendor}/{public_model(model)}"
    elif path_of(name):
        bare = f"{family}:{_last_part(argument)}"
    shown = ",".join(
        f"{key}={_last_part(value) if isinstance(value, str) else json.dumps(value)}"
        for key, value in options.items()
        if key != "base_url"
    )
    return f"{bare}[{shown}]" if shown else bare


def public_model(models: str) -> str:
    """A local server may name a model by its file. `publisher/model` is no path."""
    is_path = re.compile(r"^[/~.]|\\|/.*/|\.gguf$").search
    return "+".join(_last_part(model) if is_path(model) else model for model in models.split("+"))


def _last_part(path: str) -> str:
    return re.split(r"[/\\]", path.rstrip("/\\"))[-1]
