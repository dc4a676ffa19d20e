"""What a job is made of: the digests of its policies, and how two jobs differ."""

import hashlib
import inspect
import json
from collections.abc import Iterable, Iterator, Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any

from evaleco_env.config.files import users_path
from evaleco_env.errors import ConfigError
from evaleco_env.seats.policy import PolicyLike
from evaleco_env.seats.policy_names import (
    FAMILIES,
    import_named,
    is_import_path,
    is_llm,
    make_policy,
    split_options,
)
from evaleco_env.storage.user_code import module_digests, state_digest

PRETRAINED = "rl:pretrained"
PROMPT_FILES = ("persona", "template")
"""The options of a language model that name a file."""
STATE = "state"
_TRAINED_FILES = ("policy.json", "weights.npz")
_MOST_DIFFERENCES, _LONGEST_VALUE = 6, 40

Digests = dict[str, dict[str, str]]
"""By a policy's name, the SHA-256 of each thing that it is made of."""


def path_of(name: str) -> Path | None:
    """The PATH of `rl:PATH` or `schedule:PATH`."""
    bare, _ = split_options(name)
    family, colon, argument = bare.partition(":")
    is_file = colon and family in FAMILIES and not is_llm(name) and bare != PRETRAINED
    return users_path(argument) if is_file else None


def digests(policy: PolicyLike) -> dict[str, str]:
    """Of a policy's files, its user's modules and its state. evaleco's rule-based policies have none.

    A name such as `module:attribute` is imported, so ask only once that is allowed.
    """
    if not isinstance(policy, str):
        home = policy if inspect.isclass(policy) or inspect.isroutine(policy) else type(policy)
        return module_digests(str(home.__module__)) | {STATE: state_digest(policy)}
    found = _file_digests(policy)
    if _is_users(policy):
        bare, options = split_options(policy)
        named = import_named(bare)
        found[STATE] = state_digest(named, make_policy(policy) if options or inspect.isclass(named) else None)
    return found


def digests_of(names: Iterable[str]) -> Digests:
    """Take them before the policies are made, and give them to `require_unchanged` afterwards."""
    return {name: found for name in sorted(set(names)) if (found := digests(name))}


_seen_here: set[tuple[str, str]] = set()


def require_unchanged(taken: Digests) -> None:
    """Raise unless the names mean what they did. Call it where they were loaded, before results are kept."""
    for name, then in taken.items():
        now = _file_digests(name)
        if STATE in then:
            bare, options = split_options(name)
            # An object that its module holds is loaded once in a process, and may count or cache in play.
            is_held = not options and not inspect.isclass(import_named(bare))
            now = (
                now | {STATE: then[STATE]} if is_held and (name, then[STATE]) in _seen_here else digests(name)
            )
            _seen_here.add((name, now[STATE]))
        if changed := [key for key in {**then, **now} if then.get(key) != now.get(key)]:
            raise ConfigError(
                f"The policy {name!r} is not as it was when this job began: it differs in "
                f"{', '.join(changed)}. Restore it, or start the job again in another folder."
            )


def _is_users(name: str) -> bool:
    bare, _ = split_options(name)
    return is_import_path(bare) and bare.partition(":")[0] not in FAMILIES


def _file_digests(name: str) -> dict[str, str]:
    path, (bare, options) = path_of(name), split_options(name)
    found: dict[str, Path] = {}
    code = [value for value in options.values() if isinstance(value, str) and is_import_path(value)]
    if bare == PRETRAINED:
        package = Path(str(files("training")))
        found = {each.relative_to(package).as_posix(): each for each in package.glob("pretrained/**/*")}
    elif is_llm(name):
        found = {key: users_path(str(options[key])) for key in PROMPT_FILES if key in options}
    elif path is not None:
        folder = path.parent if path.name in _TRAINED_FILES else path
        paths = [folder / each for each in _TRAINED_FILES] if bare.startswith("rl:") else [path]
        found = {each.name: each for each in paths}
    elif _is_users(name):
        code.append(bare)
    hashed = {key: _sha256(file) for key, file in sorted(found.items()) if file.is_file()}
    for each in code:
        hashed |= module_digests(each.partition(":")[0])
    return hashed


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def differences(stored: Mapping[str, Any], wanted: Mapping[str, Any]) -> list[str]:
    """In words, where two identities part. A key that an older version did not store is not compared."""
    now = json.loads(json.dumps(wanted))
    found = [each for key in now if key in stored for each in _parting(key, stored[key], now[key])]
    more = len(found) - _MOST_DIFFERENCES
    return found[:_MOST_DIFFERENCES] + [f"{more:,} more"] * (more > 0)


def _parting(where: str, then: Any, now: Any) -> Iterator[str]:
    if then == now:
        return
    if isinstance(then, dict) and isinstance(now, dict):
        for key in {**then, **now}:
            yield from _parting(f"{where}.{key}", then.get(key), now.get(key))
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now) and _are_objects(then):
        for place, (old, new) in enumerate(zip(then, now, strict=True)):
            yield from _parting(f"{where}.{old.get('name', place)}", old, new)
    else:
        old, new = (json.dumps(value, ensure_ascii=False) for value in (then, now))
        yield where if max(len(old), len(new)) > _LONGEST_VALUE else f"{where} (was {old}, now {new})"


def _are_objects(values: list[Any]) -> bool:
    return all(isinstance(value, dict) for value in values)
