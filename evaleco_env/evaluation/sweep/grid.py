"""What a sweep covers: its axes, checked, and the cells that they span."""

import json
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain, islice, product
from math import prod
from typing import Any

import numpy as np

from evaleco_env.engine.config.edits import require_setting, setting_of, value_of
from evaleco_env.engine.config.scenario import Scenario, parse_condition
from evaleco_env.engine.lineup import policy_label, require_seated
from evaleco_env.engine.measure import Measure
from evaleco_env.engine.seat import Seat, seats_of
from evaleco_env.engine.seeds import as_seeds, is_many
from evaleco_env.engine.task import Task
from evaleco_env.envs.spec import SimulationSpec
from evaleco_env.errors import ConfigError, briefly
from evaleco_env.evaluation.measuring import (
    Measures,
    Measuring,
    quantities_of,
    seat_measures,
    tried,
    usual_measures,
)
from evaleco_env.games.common.measures import RUN_MEASURES
from evaleco_env.runs.llm import calling, seating
from evaleco_env.runs.unused import require_used
from evaleco_env.storage.identity import Digests, digests_of

MAX_RUNS = 10_000_000
MAX_CELLS = 10_000
MAX_RUN_FOLDERS = 100_000
MAX_LISTED_SEEDS = 1_000_000  # a range takes no memory, so only `MAX_RUNS` bounds it


@dataclass(frozen=True)
class Combination:
    """One combination of a condition, parameter values and policies. It is played on every seed."""

    scenario: Scenario
    values: Mapping[str, Any]  # of the varied settings, as the config holds them, in JSON's types
    policies: Mapping[str, str]  # by agent or role
    taken: Digests  # of those policies, and of the user's other code
    call_scope: str | None = None  # if a language model plays

    def __str__(self) -> str:
        return _describe(self.scenario.condition, {**self.values, **self.policies})


@dataclass(frozen=True)
class Grid:
    """A valid sweep. Its runs are ordered by cell, then by seed."""

    base: Any  # a config
    settings: Mapping[str, Any]  # the same in every cell
    cells: tuple[Combination, ...]
    seeds: Sequence[int]
    run_folders: bool
    taken: Digests
    measuring: Measuring
    own: Mapping[str, Any]  # in words, the task, mechanisms, rewards and measures that the user added

    @cached_property
    def rosters(self) -> list[Mapping[str, Seat]]:
        return [seats_of(config) for config in dict.fromkeys(cell.scenario.config for cell in self.cells)]

    @cached_property
    def makes_calls(self) -> bool:
        return any(cell.call_scope is not None for cell in self.cells)

    @property
    def runs(self) -> int:
        return len(self.cells) * len(self.seeds)


def grid_of(
    spec: SimulationSpec,
    task: Task | None,
    conditions: str | Iterable[str],
    seeds: Iterable[int],
    vary: Mapping[str, Any] | None,
    settings: Mapping[str, Any],
    added: Measures,
    run_folders: bool,
) -> Grid:
    """`spec` has what every run starts from, and lists of names as its policies."""
    (root,), checked_seeds = spec.scenarios, _seeds(seeds)
    names, varied, seated = _axis("conditions", conditions), _axes(vary), _axes(spec.policies)
    _require_size(
        prod(map(len, (names, *varied.values(), *seated.values()))), len(checked_seeds), run_folders
    )
    for name in names:
        parse_condition(name, root.game)
    for key in (*settings, *varied):
        require_setting(key, root.game.config)
    _require_distinct("varied setting", (_column(key, root.asked).casefold() for key in varied))
    varied = {_column(key, root.asked): values for key, values in varied.items()}
    for key in settings:
        if _column(key, root.asked).casefold() in map(str.casefold, varied):
            raise ConfigError(f"{key} is both set and varied; choose one.")
    seated = {seat: _pinned(seat, choices) for seat, choices in seated.items()}
    rewards: Any = spec.reward if isinstance(spec.reward, Mapping) else {"provider": spec.reward}
    rewards = {role: each for role, each in rewards.items() if each is not None}
    code = digests_of(scenarios=[root], rewards=[rewards], measures=[*added.values(), task and task.judge])
    taken = digests_of(chain(*seated.values()))
    cells = tuple(_cells(root, settings, names, varied, seated, taken, code))
    _require_distinct("combination", map(str, cells))
    worlds = [cell.scenario for cell in cells[:: prod(map(len, seated.values()))]]
    require_used(worlds, seated, chain(*seated.values()))
    require_seated(rewards, (each.config for each in worlds), "reward")
    own = {
        "task": task and f"{task.name}, for {task.seat}: {task.judged}. {task.criterion.description}",
        "mechanisms": [each.name for each in root.mechanisms],
        "rewards": {role: policy_label(each) for role, each in rewards.items()},
        "measures": list(added),
    }
    measuring = Measuring(rewards, _measures(worlds, task, rewards, added))
    return Grid(root.asked, settings, cells, checked_seeds, run_folders, taken | code, measuring, own)


def _pinned(seat: str, choices: list[Any]) -> list[str]:
    if not all(isinstance(choice, str) for choice in choices):
        raise ConfigError(
            f"A sweep takes the policies of {seat} by name, such as 'random' or 'module:attribute', "
            "so that it can store them and hand them to workers."
        )
    seating.require_apart(names := [seating.pinned(choice) for choice in choices])
    return names


def _measures(worlds: list[Scenario], task: Task | None, roles: Container[str], added: Measures) -> Measures:
    """A reward changes nothing that a policy does, so it shows in the returns of its role's agents."""
    found = usual_measures((*RUN_MEASURES, "mean_share"), quantities_of(worlds[0]))
    if task is not None:
        return found | seat_measures(task) | tried(added, worlds, [task])
    for each in worlds if roles else ():
        paid = (agent for agent, seat in seats_of(each.config).items() if seat.role in roles)
        found |= {f"return_{agent}": Measure(partial(_return, agent), reads=()) for agent in paid}
    return found | tried(added, worlds)


def _return(agent: str, trace: Any) -> np.ndarray:
    return trace.returns.get(agent, np.full(len(trace.seeds), np.nan))


def as_text(value: Any) -> str:
    """A setting's value as one would type it."""
    if value is None:
        return "none"  # JSON's `null` would read as a missing value
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _column(key: str, base: Any) -> str:
    """The one spelling of a key such as `N_Rounds` or `Providers.apex ai.Cost_Advantage`."""
    field, (_, dot, path) = setting_of(key, type(base)), key.partition(".")
    entries = getattr(base, field)
    names = [getattr(each, "name", "") for each in entries] if dot and isinstance(entries, tuple) else []
    for name in sorted(names, key=len, reverse=True):
        if path.casefold().startswith(f"{name.casefold()}."):
            setting, deeper, part = path[len(name) + 1 :].partition(".")
            return f"{field}.{name}.{setting.lower()}{deeper}{part}"
    return f"{field}{dot}{path}"


def _cells(
    root: Scenario,
    settings: Mapping[str, Any],
    conditions: list[str],
    varied: Mapping[str, list[Any]],
    seated: Mapping[str, list[str]],
    taken: Digests,
    code: Digests,
) -> Iterator[Combination]:
    callers = {name for names in seated.values() for name in names if seating.makes_calls([name])}
    for condition, values in product(conditions, _combinations(varied)):
        try:
            parts = parse_condition(f"{root.condition}+{condition}", root.game)
            scenario = Scenario(root.asked, parts, {**settings, **values}, root.mechanisms, root.team)
        except ConfigError as error:
            shown = {key: repr(value) for key, value in values.items()}
            raise ConfigError(f"In {_describe(condition, shown)}: {error}") from None
        chosen = {key: _held(scenario.config, key, value) for key, value in values.items()}
        for policies in _combinations(seated):
            world = _describe(scenario.condition, chosen)
            makes_calls = not callers.isdisjoint(policies.values())
            own = {name: taken[name] for name in policies.values() if name in taken} | code
            yield Combination(
                scenario, chosen, policies, own, calling.scope_of(world, policies) if makes_calls else None
            )


def _held(config: Any, key: str, given: Any) -> Any:
    """A key that ends in `remove` or `like` leaves nothing in the config that could be read back."""
    return given if key.endswith((".remove", ".like")) else value_of(config, key)


def _combinations(axes: Mapping[str, list[Any]]) -> list[dict[str, Any]]:
    return [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]


def _describe(condition: str, choices: Mapping[str, Any]) -> str:
    return ", ".join([condition, *(f"{key}={as_text(value)}" for key, value in choices.items())])


def _axes(given: Mapping[str, Any] | None) -> dict[str, list[Any]]:
    if given is not None and not isinstance(given, Mapping):
        raise ConfigError(f"Expected a dict from each setting or seat to its values, not {briefly(given)}.")
    return {key: _axis(f"values of {key}", values) for key, values in (given or {}).items()}


def _axis(what: str, values: Any) -> list[Any]:
    _require_order(what, values)
    listed = list(islice(values, MAX_CELLS + 1)) if is_many(values) else [values]
    if not listed:
        raise ConfigError(f"There are no {what}; expected at least one.")
    if len(listed) > MAX_CELLS:
        raise ConfigError(f"There are too many {what}: a sweep has at most {MAX_CELLS:,} combinations.")
    return listed


def _seeds(seeds: Iterable[int]) -> Sequence[int]:
    if not is_many(seeds):
        raise ConfigError(f"seeds must be a range or a list, as in seeds=range(100), not {briefly(seeds)}.")
    _require_order("seeds", seeds)
    if isinstance(seeds, range) and seeds.step == 1:
        if seeds[MAX_RUNS:]:
            raise ConfigError(f"There are too many seeds: a sweep has at most {MAX_RUNS:,} runs.")
        as_seeds([*seeds[:1], *seeds[-1:]])
        return seeds
    if len(listed := list(islice(seeds, MAX_LISTED_SEEDS + 1))) > MAX_LISTED_SEEDS:
        raise ConfigError(
            f"A list holds at most {MAX_LISTED_SEEDS:,} seeds; give more as one range of consecutive seeds."
        )
    _require_distinct("seed", checked := as_seeds(listed).tolist())
    return checked


def _require_order(what: str, values: object) -> None:
    if isinstance(values, set | frozenset):
        raise ConfigError(f"Give the {what} as a list: a set has no order, and the table's rows need one.")


def _require_size(cells: int, seeds: int, run_folders: bool) -> None:
    if cells > MAX_CELLS:
        raise ConfigError(
            f"This sweep has {cells:,} combinations of conditions, values and policies; "
            f"the limit is {MAX_CELLS:,}."
        )
    limit, kind = (MAX_RUN_FOLDERS, " with run folders") if run_folders else (MAX_RUNS, "")
    if cells * seeds > limit:
        raise ConfigError(f"This sweep has {cells * seeds:,} runs; the limit{kind} is {limit:,}.")


def _require_distinct(kind: str, entries: Iterable[Any]) -> None:
    for entry, count in Counter(entries).most_common(1):
        if count > 1:
            raise ConfigError(f"The {kind} {entry} appears {count} times in this sweep; expected it once.")
