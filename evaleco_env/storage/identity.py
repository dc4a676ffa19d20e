"""What a job is made of: the digests of its policies and other code, and how two jobs differ."""

import hashlib
import inspect
import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from evaleco_env.engine.config.files import users_path
from evaleco_env.engine.config.scenario import Scenario
from evaleco_env.engine.game import Game
from evaleco_env.engine.imports import import_named, is_import_path, split_options
from evaleco_env.engine.mechanisms import NamedMechanism
from evaleco_env.engine.policy import PolicyLike
from evaleco_env.engine.policy_names import FAMILIES, is_llm, is_torch_module, make_policy
from evaleco_env.engine.task import Task
from evaleco_env.errors import ConfigError
from evaleco_env.plugins import INSTALLED_IN
from evaleco_env.storage.checkpoints import checkpoint_digests
from evaleco_env.storage.user_code import State, module_digests, state_of

PRETRAINED, VETERAN = "rl:pretrained", "rl:veteran"
PROMPT_FILES = ("persona", "template")
"""The options of a language model that name a file."""
STATE = "state"
_TRAINED_FILES = ("policy.json", "weights.npz")
_MOST_DIFFERENCES, _LONGEST_VALUE = 6, 40

Digests = dict[str, dict[str, str]]
"""By a policy's name, or as in "reward module:attribute", the SHA-256 of each thing that it is made of."""
_CODE = re.compile(r"(mechanism|reward|task|measure|game) \S")

_held: dict[tuple[str, str], State] = {}  # by name and digest: the states that this process has seen


def path_of(name: str) -> Path | None:
    """The PATH of `rl:PATH` or `schedule:PATH`."""
    bare, _ = split_options(name)
    family, colon, argument = bare.partition(":")
    is_file = colon and family in FAMILIES and not is_llm(name) and bare not in (PRETRAINED, VETERAN)
    return users_path(argument) if is_file else None


def digests(policy: PolicyLike) -> dict[str, str]:
    """Of a policy's files, its user's modules and its state. evaleco's rule-based policies have none.

    A name such as `module:attribute` is imported, so ask only once that is allowed.
    """
    if not isinstance(policy, str):
        home = policy if inspect.isclass(policy) or inspect.isroutine(policy) else type(policy)
        return module_digests(str(home.__module__)) | _state_digests(state_of(policy))
    found = _file_digests(policy)
    if is_users(policy):
        bare, options = split_options(policy)
        named = import_named(bare)
        state = state_of((named, make_policy(policy) if options or inspect.isclass(named) else None))
        _held[policy, state.digest] = state
        found |= _state_digests(state)
    return found


def _state_digests(state: State) -> dict[str, str]:
    """Files go by their last part, since a job may be moved, or played on another machine."""
    found: dict[str, set[str]] = {}
    for path in filter(os.path.isfile, map(os.path.expanduser, state.paths)):
        found.setdefault(Path(path).name, set()).add(_sha256(Path(path)))
    return {name: "+".join(sorted(found[name])) for name in sorted(found)} | {STATE: state.digest}


def digests_of(
    policies: Iterable[str] = (),
    *,
    scenarios: Iterable[Scenario] = (),
    rewards: Iterable[Any] = (),
    tasks: Iterable[Any] = (),
    measures: Iterable[Any] = (),
) -> Digests:
    """Of all the user's code in a job: take them before it starts, and call `require_unchanged` afterwards.

    A scenario brings its game and mechanisms, and a task those too, with its reward and its other seats.
    Each reward, task or measure is an object or a name, and `module:attribute` is imported.
    """
    names, used = set(policies), [("reward", each) for each in rewards]
    used += [("measure", each) for each in measures]
    worlds = list(scenarios)
    for given in tasks:
        if isinstance(task := _imported(given), Task):
            names.update(each for each in task.others.values() if isinstance(each, str))
            worlds.append(task.scenario())
            used += [("reward", task.reward), ("measure", task.measure)]
            used += [("task", given)] * (task not in worlds[-1].game.tasks.values())
    for scenario in worlds:
        used += [("game", scenario.game), *(("mechanism", each) for each in scenario.mechanisms)]
    taken = {name: digests(name) for name in sorted(names)}
    for version in {each.game.version for each in worlds if PRETRAINED in taken} - {0}:
        taken[PRETRAINED] |= {key: _sha256(file) for key, file in _shipped(f"pretrained_v{version}").items()}
    for kind, given in {(kind, id(given)): (kind, given) for kind, given in used}.values():
        for each in given.values() if isinstance(given, Mapping) else [given]:
            name, found = _code_digests(each)
            if found and taken.setdefault(f"{kind} {name}", found) != found:  # two objects of one name
                taken[f"{kind} {name} #{len(taken)}"] = found
    return {name: found for name, found in taken.items() if found}


def _imported(given: Any) -> Any:
    return import_named(given, "name") if isinstance(given, str) and is_import_path(given) else given


def _code_digests(given: Any) -> tuple[str, dict[str, str]]:
    """Its name and its digests, which are none if it is one of evaleco's own."""
    if isinstance(given, Game):
        return given.id, module_digests(given.config.__module__)
    if isinstance(given, NamedMechanism):
        name, value = given
    else:
        value = _imported(given)
        name = (
            given if isinstance(given, str) else getattr(given, "name", getattr(given, "__qualname__", "?"))
        )
    state = state_of(value)
    modules = {*state.modules, *([name.partition(":")[0]] if ":" in name else [])}
    if not modules and not isinstance(value, Task):
        return name, {}
    sources = {file: digest for each in sorted(modules) for file, digest in module_digests(each).items()}
    return name, sources | _state_digests(state)


def require_unchanged(taken: Digests) -> None:
    """Raise unless the names mean what they did. Call it where they were loaded, before results are kept.

    A state is compared only on a process's first sight of it, since play may count or cache in it.
    """
    for name, then in taken.items():
        if _CODE.match(name):
            now = dict[str, str]()
            for module in (key.removesuffix(".py") for key in then if key.endswith(".py")):
                now |= module_digests(module.removesuffix("/__init__").replace("/", "."))
        elif seen := _held.get((name, then.get(STATE, ""))):
            now = _file_digests(name) | _state_digests(seen)
        else:
            now = digests(name)
            if now.get(STATE) != then.get(STATE) and digests(name).get(STATE) != now.get(STATE):
                del now[STATE]  # it holds a clock or a draw
        if changed := [key for key in then if now.get(key, then[key]) != then[key]]:
            what = name if _CODE.match(name) else f"policy {name!r}"
            raise ConfigError(
                f"The {what} is not as it was when this job began: it differs in "
                f"{', '.join(changed)}. Restore it, or start the job again in another folder."
            )


def is_users(name: str) -> bool:
    """Whether it is `package.module:attribute`."""
    bare, _ = split_options(name)
    return is_import_path(bare) and bare.partition(":")[0] not in FAMILIES


def _file_digests(name: str) -> dict[str, str]:
    path, (bare, options) = path_of(name), split_options(name)
    if path is not None and is_torch_module(name):
        module = str(options["module"]).partition(":")[0]
        return checkpoint_digests(path, options.get("steps")) | module_digests(module, whole_package=False)
    found: dict[str, Path] = {}
    code = [value for value in options.values() if isinstance(value, str) and is_import_path(value)]
    if bare == PRETRAINED:
        found = _shipped("pretrained")
    elif bare == VETERAN:
        found = _shipped("pretrained_veteran")
    elif is_llm(name):
        found = {key: users_path(str(options[key])) for key in PROMPT_FILES if key in options}
    elif path is not None:
        folder = path.parent if path.name in _TRAINED_FILES else path
        paths = [folder / each for each in _TRAINED_FILES] if bare.startswith("rl:") else [path]
        found = {each.name: each for each in paths}
    elif is_users(name):
        code.append(bare)
    hashed = {key: _sha256(file) for key, file in sorted(found.items()) if file.is_file()}
    for each in code:
        hashed |= module_digests(each.partition(":")[0])
    return hashed


def _shipped(folder: str) -> dict[str, Path]:
    package = INSTALLED_IN / "training"
    return {
        each.relative_to(package).as_posix(): each
        for each in sorted(package.glob(f"{folder}/**/*"))
        if each.is_file()
    }


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def by_policy(taken: Digests) -> dict[str, dict[str, str]]:
    """As keys of an identity. Each policy has its own, since older versions digested only some."""
    return {f"the {'policy ' * (not _CODE.match(name))}{name}: ": found for name, found in taken.items()}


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
            yield from _parting(where + "." * (where[-1] != " ") + key, then.get(key), now.get(key))
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now) and _are_objects(then):
        for place, (old, new) in enumerate(zip(then, now, strict=True)):
            yield from _parting(f"{where}.{old.get('name', place)}", old, new)
    else:
        old, new = (json.dumps(value, ensure_ascii=False) for value in (then, now))
        yield where if max(len(old), len(new)) > _LONGEST_VALUE else f"{where} (was {old}, now {new})"


def _are_objects(values: list[Any]) -> bool:
    return all(isinstance(value, dict) for value in values)
