"""Names such as `package.module:attribute[key=value]`, by which a user's own code reaches every command."""

import inspect
import re
from collections.abc import Callable
from functools import reduce
from importlib import import_module
from typing import Any

from evaleco_env.engine.config.plain_data import typed_value
from evaleco_env.errors import ConfigError, EvalEcoError, PolicyError, unknown_name

_WITH_OPTIONS = re.compile(r"(?P<name>.+?)\[(?P<options>[^\[\]=]*=[^\[\]]*)\]")
_OF_THE_WORLD = ("game", "measure", "mechanism", "reward function", "task")
_IMPORT_PATH = re.compile(r"[^\W\d][\w.]*:[^\W\d][\w.]*")


def is_import_path(name: str) -> bool:
    return _IMPORT_PATH.fullmatch(name) is not None


def import_named(name: str, kind: str = "policy", allowed: bool = True, expected: Any = object) -> Any:
    """What `package.module:attribute` names. A name from a file or a request needs the user's leave."""
    failure = ConfigError if kind in _OF_THE_WORLD else PolicyError
    if not allowed:
        raise failure(f"The {kind} {name!r} would import code, which has not been allowed here.")
    module, _, attributes = name.partition(":")
    try:
        found = reduce(getattr, attributes.split("."), import_module(module))
    except Exception as error:
        raise failure(f"Cannot load the {kind} {name!r}: {type(error).__name__}: {error}") from error
    if not isinstance(found, expected):
        raise ConfigError(f"{name!r} is a {type(found).__name__}, not a {kind}.")
    return found


def split_options(text: str) -> tuple[str, dict[str, Any]]:
    """`name[key=value,...]` as the name and its options. A value is JSON if it parses, and text if not."""
    match = _WITH_OPTIONS.fullmatch(text.strip())
    if match is None:
        return text.strip(), {}
    options: dict[str, Any] = {}
    for option in match["options"].split(","):
        key, equals, value = (part.strip() for part in option.partition("="))
        if not (equals and key.isidentifier()) or key in options:
            raise ConfigError(f"In {text!r}: expected each option once, as key=value, not {option!r}.")
        options[key] = typed_value(value, f"The option {key} of {match['name']!r}")
    return match["name"], options


def build(factory: Callable[..., Any], what: str, options: dict[str, Any], *arguments: str) -> Any:
    """Call it with a name's options. `what` is as in "the policy 'constant'"."""
    signature = _signature(factory, what)
    parameters = list(signature.parameters.values())[len(arguments) :]
    try:
        signature.bind(*arguments, **options)
    except TypeError as error:
        known = [each.name for each in parameters if each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL)]
        unknown = [key for key in options if key not in known]
        reason = unknown_name("option", unknown[0], known) if unknown else f"{error}."
        raise ConfigError(f"Cannot make {what}: {reason}") from None
    try:
        return factory(*arguments, **options)
    except EvalEcoError:
        raise
    except Exception as error:
        raise PolicyError(f"Cannot make {what}: {type(error).__name__}: {error}") from error


def _signature(factory: Any, what: str) -> inspect.Signature:
    if not callable(factory):
        raise ConfigError(f"Cannot make {what}: it is not a class or a function, so it takes no options.")
    # A protocol lends its subclasses a constructor that seems to accept anything.
    own = (vars(base).get("__init__") for base in getattr(factory, "__mro__", ()))
    if inspect.isclass(factory) and not any(
        getattr(each, "__module__", "typing") != "typing" for each in own
    ):
        return inspect.Signature()
    return inspect.signature(factory)
