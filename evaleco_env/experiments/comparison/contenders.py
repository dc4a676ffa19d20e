"""From a contender to the policies that play for it on one task, and the files behind them."""

import hashlib
import re
import sys
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np

from evaleco_env.config.scenario import parse_condition
from evaleco_env.errors import ConfigError, EvalEcoError, PolicyError
from evaleco_env.experiments.comparison.arenas import Arena
from evaleco_env.experiments.comparison.experiment import Contender
from evaleco_env.experiments.llm import seating
from evaleco_env.seats.policy import Seats
from evaleco_env.seats.policy_names import FAMILIES, is_llm, make_policy, split_options

TASK_PLACEHOLDER = "{task}"
_SEED_FOLDER = re.compile(r"seed_\d+")
_TRAINED_FILES = ("policy.json", "weights.npz")
_PROMPT_FILES = ("persona", "template")
_SHIPPED = "rl:pretrained"


class NotApplicableError(EvalEcoError):
    """A contender that has no policy for a task's seat."""


def require_known(contender: Contender, arenas: list[Arena], allow_import: bool) -> None:
    """Refuse misspelt names and forbidden imports before anything is played. Files are read later."""
    for name in dict.fromkeys(name for arena in arenas for name in named(contender, arena)):
        if _path(name) is None:
            make_policy(name, allow_import=allow_import)


def members(contender: Contender, arena: Arena) -> list[str]:
    """The contender's policy names on this task: one for each training seed."""
    names = [name for given in named(contender, arena) for name in _training_seeds(given)]
    paths = [_path(name) for name in names]
    if all(path is not None and not path.exists() for path in paths):
        raise NotApplicableError(f"There is no file at {paths[0]}.")
    for name in names:
        if names.count(name) > 1:
            raise PolicyError(f"{name} would count as two training seeds.")
        _require_fit(name, arena)
    return names


def is_learned(names: list[str]) -> bool:
    return len(names) > 1 or names[0].startswith("rl:")


def trained_on(name: str, arena: Arena) -> bool:
    """Whether a network says it was trained in the task's condition, alone or joined with others."""
    if not name.startswith("rl:"):
        return False
    training = getattr(getattr(make_policy(name), "description", None), "training", {})
    conditions = training.get("conditions")
    return any(
        set(arena.scenario.parts) <= _parts(condition)
        for condition in (conditions if isinstance(conditions, list | tuple) else [conditions])
    )


def _parts(condition: Any) -> set[str]:
    try:
        return set(parse_condition(condition))
    except ConfigError:
        return set()  # `training` is free-form, and another trainer may have its own names


def digests(name: str) -> dict[str, str]:
    """The SHA-256 of each file that a policy's name loads. Rule-based policies have none."""
    path, (bare, options) = _path(name), split_options(name)
    found: dict[str, Path] = {}
    if bare == _SHIPPED:
        package = Path(str(files("training")))
        found = {each.relative_to(package).as_posix(): each for each in package.glob("pretrained/**/*")}
    elif is_llm(name):
        found = {key: Path(str(options[key])).expanduser() for key in _PROMPT_FILES if key in options}
    elif path is not None:
        folder = path.parent if path.name in _TRAINED_FILES else path
        paths = [folder / each for each in _TRAINED_FILES] if bare.startswith("rl:") else [path]
        found = {each.name: each for each in paths}
    elif ":" in bare and (source := getattr(sys.modules.get(bare.partition(":")[0]), "__file__", None)):
        found = {Path(source).name: Path(source)}
    return {
        key: hashlib.sha256(file.read_bytes()).hexdigest()
        for key, file in sorted(found.items())
        if file.is_file()
    }


def named(contender: Contender, arena: Arena) -> list[str]:
    """Its names on this task, before a folder of training seeds is opened."""
    return [seating.pinned(name.strip().replace(TASK_PLACEHOLDER, arena.name)) for name in contender.policy]


def _path(name: str) -> Path | None:
    bare, _ = split_options(name)
    family, colon, argument = bare.partition(":")
    is_file = colon and family in FAMILIES and family != seating.FAMILY and bare != _SHIPPED
    return Path(argument).expanduser() if is_file else None


def _training_seeds(name: str) -> list[str]:
    path, (bare, _) = _path(name), split_options(name)
    if path is None or not name.startswith("rl:") or not path.is_dir():
        return [name]
    folders = [each.name for each in path.iterdir() if _SEED_FOLDER.fullmatch(each.name) and each.is_dir()]
    folders.sort(key=lambda folder: int(folder.removeprefix("seed_")))
    return [f"{bare.rstrip('/')}/{folder}{name.removeprefix(bare)}" for folder in folders] or [name]


def _require_fit(name: str, arena: Arena) -> None:
    """A policy declines a seat by its `role`, or by raising one of evaleco's errors from `reset`."""
    policy, seat = make_policy(name), arena.seat
    role = getattr(getattr(policy, "description", policy), "role", seat.role)
    if role != seat.role:
        raise NotApplicableError(f"It plays a {role}, and this task's seat is {seat.agent}.")
    if getattr(policy, "waits", False) is True:
        return  # a language model plays any seat, and a reset would use up a sample
    try:
        policy.reset(Seats((seat,), np.zeros(1, np.int64), np.zeros(1, np.uint64)))
    except EvalEcoError as error:
        raise NotApplicableError(str(error)) from None
    except Exception:
        return  # it recurs in play, where the engine names the seat, the seed and the round
