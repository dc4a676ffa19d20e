"""Policies by name: `heuristic`, `constant[rd=0.7,safety=0.2]`, `rl:PATH` or `package.module:attribute`."""

import inspect
import re
from collections.abc import Callable, Mapping
from functools import reduce
from importlib import import_module
from typing import Any

from evaleco_env import plugins
from evaleco_env.engine.config.plain_data import typed_value
from evaleco_env.engine.policy import FunctionPolicy, Policy, PolicyLike
from evaleco_env.errors import ConfigError, EvalEcoError, PolicyError, unknown_name

DEFAULT_POLICY = "heuristic"
FAMILIES = {
    "rl": "training.shipped:trained_policy",
    "schedule": "baselines.plans.schedule:load_schedule",
    "llm": "llm_policies.naming:llm_policy",
}
"""Prefixes, and the function that takes whatever follows the colon."""

_WITH_OPTIONS = re.compile(r"(?P<name>.+?)\[(?P<options>[^\[\]=]*=[^\[\]]*)\]")
_IMPORT_PATH = re.compile(r"[^\W\d][\w.]*:[^\W\d][\w.]*")


def named_policies() -> Mapping[str, Callable[..., Policy]]:
    return plugins.load("baselines:NAMED_POLICIES")


def make_policy(policy: PolicyLike, *, allow_import: bool = True) -> Policy:
    """A `Policy` from a name, a function of one observation, a policy class or a policy.

    Pass `allow_import=False` for a name that came from a file or a request: it then never runs other code.
    """
    if isinstance(policy, str):
        return _from_name(policy, allow_import)
    if inspect.isclass(policy) and hasattr(policy, "act"):
        policy = _build(policy, policy.__name__, {})
    if isinstance(policy, Policy):
        return policy
    if hasattr(policy, "act"):
        raise ConfigError(
            f"{policy!r} has `act` but no `reset`. Add one, or inherit from evaleco_env.Policy."
        )
    if callable(policy):
        return FunctionPolicy(policy)
    raise ConfigError(f"A policy is a name, a function of one observation or a Policy, not {policy!r}.")


def split_options(text: str) -> tuple[str, dict[str, Any]]:
    """`name[key=value,...]` as the name and its options. A value is JSON if it parses, and text if not."""
    match = _WITH_OPTIONS.fullmatch(text.strip())
    if match is None:
        return text.strip(), {}
    options: dict[str, Any] = {}
    for option in match["options"].split(","):
        key, equals, value = (part.strip() for part in option.partition("="))
        if not (equals and key.isidentifier()) or key in options:
            raise ConfigError(
                f"In the policy {text!r}: expected each option once, as key=value, not {option!r}."
            )
        options[key] = typed_value(value, f"The option {key} of the policy {match['name']!r}")
    return match["name"], options


def is_llm(name: str) -> bool:
    """Whether a name is `llm` or `llm:MODEL`, with or without options."""
    return split_options(name)[0].partition(":")[0] == "llm"


def is_import_path(name: str) -> bool:
    return _IMPORT_PATH.fullmatch(name) is not None


def _from_name(text: str, allow_import: bool) -> Policy:
    name, options = split_options(text)
    family, colon, argument = name.partition(":")
    if is_llm(text) and not allow_import:
        plugins.load("llm_policies.naming:require_harmless")(text)
    if is_llm(text) or (colon and family in FAMILIES):
        return _build(plugins.load(FAMILIES[family]), name, options, argument)
    if is_import_path(name):
        if not allow_import:
            raise PolicyError(f"The policy {name!r} would import code, which has not been allowed here.")
        found = import_named(name)
        return make_policy(_build(found, name, options) if options else found, allow_import=False)
    named = named_policies()
    if name not in named:
        forms = ["rl:PATH", "schedule:PATH", "llm:VENDOR/MODEL", "package.module:attribute"]
        raise ConfigError(unknown_name("policy", name, [*named, *forms]))
    return _build(named[name], name, options)


def _build(factory: Callable[..., Any], name: str, options: dict[str, Any], *arguments: str) -> Policy:
    signature = _signature(factory, name)
    parameters = list(signature.parameters.values())[len(arguments) :]
    try:
        signature.bind(*arguments, **options)
    except TypeError as error:
        known = [each.name for each in parameters if each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL)]
        unknown = [key for key in options if key not in known]
        reason = unknown_name("option", unknown[0], known) if unknown else f"{error}."
        raise ConfigError(f"Cannot make the policy {name!r}: {reason}") from None
    try:
        return factory(*arguments, **options)
    except EvalEcoError:
        raise
    except Exception as error:
        raise PolicyError(f"Cannot make the policy {name!r}: {type(error).__name__}: {error}") from error


def _signature(factory: Any, name: str) -> inspect.Signature:
    if not callable(factory):
        raise ConfigError(f"The policy {name!r} is not a class or a function, so it takes no options.")
    # A protocol lends its subclasses a constructor that seems to accept anything.
    stand_ins = (vars(Policy).get("__init__"), object.__init__, None)
    if inspect.isclass(factory) and all(vars(base).get("__init__") in stand_ins for base in factory.__mro__):
        return inspect.Signature()
    return inspect.signature(factory)


def import_named(name: str, kind: str = "policy") -> Any:
    """What `package.module:attribute` names."""
    module, _, attributes = name.partition(":")
    try:
        return reduce(getattr, attributes.split("."), import_module(module))
    except Exception as error:
        raise PolicyError(f"Cannot load the {kind} {name!r}: {type(error).__name__}: {error}") from error
