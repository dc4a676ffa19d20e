"""Telling language models from other policies by name, and spelling their names out."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from evaleco_env import plugins
from evaleco_env.engine.imports import split_options
from evaleco_env.engine.policy_names import FAMILIES, is_llm, make_policy
from evaleco_env.engine.terms import ROLES
from evaleco_env.errors import ConfigError, EvalEcoError, require_name

FAMILY = "llm"
_SEPARATORS_IN_JSON = {ord(mark): f"\\u{ord(mark):04x}" for mark in ",[]"}
_BOOKKEEPING = ("input_price", "output_price", "cached_price", "cache", "timeout", "key_variable")
"""Options that change no reply. `base_url` is not one: two servers may give two models one name."""


def services() -> Any:
    """`llm_policies.services`, a layer above this one. This is the one way up, taken only for a model."""
    return plugins.llm_policies.services


def makes_calls(names: Iterable[str]) -> bool:
    """Whether any is a language model, or is a user's own policy that waits as one does."""
    return any(is_llm(name) or _is_own_and_waits(name) for name in set(names))


def _is_own_and_waits(name: str) -> bool:
    family, colon, _ = split_options(name)[0].partition(":")
    if not colon or family in FAMILIES:
        return False
    try:
        return getattr(make_policy(name), "waits", False) is True
    except EvalEcoError:
        return False  # it is reported where the policy is seated


def pinned(name: str) -> str:
    """A language model's name with its vendor and model, so that it means the same anywhere."""
    if not (isinstance(name, str) and is_llm(name)):
        return name
    bare = split_options(name)[0]
    return f"{FAMILY}:{services().Model.of(bare.partition(':')[2])}{name.strip().removeprefix(bare)}"


def all_pinned(policies: Mapping[str, str]) -> dict[str, str]:
    return {seat: pinned(name) for seat, name in policies.items()}


def names_no_model(name: str) -> bool:
    return split_options(name)[0] in (FAMILY, f"{FAMILY}:")


def with_model(name: str, vendor: str | None, model: str | None) -> str:
    """A plain `llm` as that model, with the options of both; its own win. Any other name as it is."""
    if not names_no_model(name):
        return name
    if vendor is not None:
        require_name("vendor", vendor.lower(), services().vendors.VENDORS)
    bare, options = split_options(f"{FAMILY}:{(model or '').removeprefix(f'{FAMILY}:')}")
    text = "/".join(part for part in (vendor, bare.partition(":")[2]) if part)
    return _spelled(f"{FAMILY}:{text}", options | split_options(name)[1])


def player(name: str) -> str:
    """Who plays, whatever it costs: a model's name without prices and the like. Any other name as it is."""
    if not is_llm(name):
        return name
    bare, options = split_options(name)
    return _spelled(bare, {key: options[key] for key in sorted(options) if key not in _BOOKKEEPING})


def require_apart(names: Iterable[str]) -> None:
    """Two names for one player would share their replies, and pass for two samples."""
    first: dict[str, str] = {}
    for name in names:
        if (other := first.setdefault(player(name), name)) != name:
            raise ConfigError(
                f"{other} and {name} differ in nothing that changes a reply. "
                "For a second sample, add replicate=1 to the options of one."
            )


def _spelled(bare: str, options: Mapping[str, Any]) -> str:
    """The inverse of `split_options`."""
    stated = ",".join(f"{key}={_as_option(value)}" for key, value in options.items())
    return f"{bare}[{stated}]" if stated else bare


def _as_option(value: Any) -> str:
    with suppress(ConfigError):
        if isinstance(value, str) and split_options(f"{FAMILY}[key={value}]") == (FAMILY, {"key": value}):
            return value
    return json.dumps(value).translate(_SEPARATORS_IN_JSON)


def in_every_seat(name: str) -> dict[str, str]:
    """As the reference model seats one. The evaluator has a seat only if it is dynamic."""
    return dict.fromkeys(ROLES, name)


def vendors_and_models(names: Iterable[str]) -> tuple[str, str]:
    """Those behind some pinned names, each joined by +."""
    found = [split_options(name)[0].partition(":")[2].partition("/") for name in names if is_llm(name)]
    vendors, models = ("+".join(sorted({each[part] for each in found})) for part in (0, 2))
    return vendors, models
