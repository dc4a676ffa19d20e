"""From a contender to the policies that play for it on one task."""

import re
from collections.abc import Mapping
from contextlib import suppress

import numpy as np

from evaleco_env.engine.config.base import DEFAULT_CONDITION
from evaleco_env.engine.config.scenario import Scenario
from evaleco_env.engine.imports import split_options
from evaleco_env.engine.policy import Seats
from evaleco_env.engine.policy_names import make_policy
from evaleco_env.errors import ConfigError, EvalEcoError, PolicyError
from evaleco_env.evaluation.comparison.arenas import Arena
from evaleco_env.evaluation.comparison.experiment import Contender
from evaleco_env.runs.llm import seating
from evaleco_env.storage.identity import path_of

TASK_PLACEHOLDER = "{task}"
_SEED_FOLDER = re.compile(r"seed_\d+")


class NotApplicableError(EvalEcoError):
    """A contender that has no policy for a task's seat."""


def require_known(contender: Contender, arenas: list[Arena], allow_import: bool) -> None:
    """Refuse misspelt names and forbidden imports before anything is played. Files are read later."""
    for name in dict.fromkeys(name for arena in arenas for name in named(contender, arena)):
        if path_of(name) is None:
            make_policy(name, allow_import=allow_import)


def training_seeds(contender: Contender, arena: Arena) -> list[str]:
    """The contender's policy names on this task: one for each training seed."""
    return [name for given in named(contender, arena) for name in _in_folder(given)]


def members(contender: Contender, arena: Arena) -> list[str]:
    """`training_seeds`, once they are known to fit the task."""
    names = training_seeds(contender, arena)
    paths = [path_of(name) for name in names]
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
    """Whether a network says it was trained in a held-out world that the task's is, or varies."""
    if not (name.startswith("rl:") and arena.held_out):
        return False
    training = getattr(getattr(make_policy(name), "description", None), "training", {})
    conditions = training.get("conditions", DEFAULT_CONDITION)
    world, settings = training.get("world"), training.get("settings") or {}
    for condition in conditions if isinstance(conditions, list | tuple) else [conditions]:
        # `training` is free-form, and another trainer may have its own names. A path is not followed.
        with suppress(ConfigError, TypeError):
            config = Scenario.of(condition, world if isinstance(world, Mapping) else None, **settings).config
            if any(task.is_part_of(config) for task in arena.held_out):
                return True
    return False


def named(contender: Contender, arena: Arena) -> list[str]:
    """Its names on this task, before a folder of training seeds is opened."""
    return [seating.pinned(name.strip().replace(TASK_PLACEHOLDER, arena.name)) for name in contender.policy]


def _in_folder(name: str) -> list[str]:
    path, (bare, _) = path_of(name), split_options(name)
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
