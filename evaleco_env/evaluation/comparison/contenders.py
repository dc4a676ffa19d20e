"""From a contender to the policies that play for it on one task."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from evaleco_env.engine.config.base import DEFAULT_CONDITION
from evaleco_env.engine.config.scenario import Scenario
from evaleco_env.engine.imports import split_options
from evaleco_env.engine.policy import Policy, Seats
from evaleco_env.engine.policy_names import make_policy
from evaleco_env.engine.registry import one_game
from evaleco_env.engine.seat import Seat
from evaleco_env.engine.task import Task
from evaleco_env.errors import ConfigError, EvalEcoError, PolicyError
from evaleco_env.evaluation.comparison.arenas import Arena, gives_away
from evaleco_env.evaluation.comparison.experiment import Contender, Objects
from evaleco_env.runs.llm import seating
from evaleco_env.storage.identity import STATE, Digests, path_of

TASK_PLACEHOLDER = "{task}"
_SEED_FOLDER = re.compile(r"seed_\d+")


class NotApplicableError(EvalEcoError):
    """A contender that has no policy for a task's seat."""


def training_seeds(contender: Contender, arena: Arena) -> list[str]:
    """The contender's policy names on this task: one for each training seed."""
    return [name for given in named(contender, arena) for name in _in_folder(given)]


def members(contender: Contender, arena: Arena, objects: Objects, taken: Digests) -> list[str]:
    """`training_seeds`, once they are known to fit the task."""
    names = training_seeds(contender, arena)
    paths = [path_of(name) for name in names]
    if all(path is not None and not path.exists() for path in paths):
        raise NotApplicableError(f"There is no file at {paths[0]}.")
    networks: dict[str, str] = {}
    for name in names:
        _require_fit(make_policy(objects[name]), arena)
        parts = {} if training_of(objects[name], arena.seat) is None else taken[name]
        if (
            network := parts.get("weights.npz") or parts.get("weights") or parts.get(STATE, name)
        ) in networks:
            raise PolicyError(f"{networks[network]} and {name} are one policy, not two training seeds.")
        networks[network] = name
    return names


def training_of(policy: Any, seat: Seat) -> Mapping[str, Any] | None:
    """What a network says of its training. Any other policy gives None."""
    is_named = isinstance(policy, str) and policy.startswith("rl:")
    made = make_policy(policy) if is_named else policy
    description = getattr(made.for_seat(seat) if hasattr(made, "for_seat") else made, "description", None)
    return getattr(description, "training", {} if is_named else None)


def trained_on(policy: Any, arena: Arena, tasks: Sequence[Task]) -> list[str]:
    """Those of some held-out tasks that a network says it met in training, by name, world or opponent."""
    if not tasks or (training := training_of(policy, arena.seat)) is None:
        return []
    world = training["world"] if isinstance(training.get("world"), Mapping) else None
    settings, met = training.get("settings") or {}, [*_listed(training.get("tasks")), training.get("task")]
    for condition in _listed(training.get("conditions", DEFAULT_CONDITION)):
        # `training` is free-form, and another trainer may have its own names. A path is not followed.
        with suppress(ConfigError, TypeError):
            config = Scenario.of(condition, world, game=arena.scenario.game, **settings).config
            met += [
                task.name for task in tasks if gives_away(task, config, _listed(training.get("opponents")))
            ]
    return [task.name for task in tasks if task.name in met]


def _listed(stated: Any) -> list[Any]:
    if isinstance(stated, Mapping):
        return list(stated.values())
    return list(stated) if isinstance(stated, list | tuple) else [stated]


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


def _require_fit(policy: Policy, arena: Arena) -> None:
    """A policy declines a seat by its `role`, or by raising one of evaleco's errors from `reset`."""
    seat = arena.seat
    role = getattr(getattr(policy, "description", policy), "role", seat.role)
    if role != seat.role:
        raise NotApplicableError(f"It plays a {role}, and this task's seat is {seat.agent}.")
    if getattr(policy, "waits", False) is True:
        return  # a language model plays any seat, and a reset would use up a sample
    try:
        one_game(arena.scenario.game, getattr(policy, "game_id", None), "It")
        policy.reset(Seats((seat,), np.zeros(1, np.int64), np.zeros(1, np.uint64)))
    except EvalEcoError as error:
        raise NotApplicableError(str(error)) from None
    except Exception:
        return  # it recurs in play, where the engine names the seat, the seed and the round
