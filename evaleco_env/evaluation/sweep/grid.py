"""What a sweep covers: its axes, checked, and the cells that they span."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice, product
from math import prod
from typing import Any, Self

from evaleco_env.engine.config.edits import require_setting, setting_of, value_of
from evaleco_env.engine.config.scenario import ConfigLike, Scenario, make_config, parse_condition
from evaleco_env.engine.registry import get_game
from evaleco_env.engine.seeds import LARGEST_SEED, is_many
from evaleco_env.errors import ConfigError, require_count
from evaleco_env.games.v0.config.schema import Config
from evaleco_env.runs.llm import calling, seating
from evaleco_env.runs.unused import require_used
from evaleco_env.storage.identity import Digests, digests_of

MAX_RUNS = 10_000_000
MAX_CELLS = 10_000
MAX_RUN_FOLDERS = 100_000
MAX_LISTED_SEEDS = 1_000_000  # a range takes no memory, so only `MAX_RUNS` bounds it


@dataclass(frozen=True)
class Cell:
    """One combination of a condition, parameter values and policies. It is played on every seed."""

    scenario: Scenario
    values: Mapping[str, Any]  # of the varied settings, as the config holds them, in JSON's types
    policies: Mapping[str, str]  # by agent or role
    taken: Digests  # of those policies
    call_scope: str | None = None  # if a language model plays

    def __str__(self) -> str:
        return _describe(self.scenario.condition, {**self.values, **self.policies})


@dataclass(frozen=True)
class Grid:
    """A valid sweep. Its runs are ordered by cell, then by seed."""

    base: Config
    settings: Mapping[str, Any]  # the same in every cell
    cells: tuple[Cell, ...]
    seeds: Sequence[int]
    run_folders: bool
    taken: Digests

    @classmethod
    def of(
        cls,
        conditions: str | Iterable[str],
        seeds: Iterable[int],
        vary: Mapping[str, Any] | None = None,
        policies: Mapping[str, str | Iterable[str]] | None = None,
        config: ConfigLike = None,
        settings: Mapping[str, Any] | None = None,
        run_folders: bool = False,
    ) -> Self:
        settings = dict(settings or {})
        names, varied, seated = _axis("conditions", conditions), _axes(vary), _axes(policies)
        checked_seeds = _seeds(seeds)
        axes = (names, *varied.values(), *seated.values())
        _require_size(prod(map(len, axes)), len(checked_seeds), run_folders)
        for name in names:
            parse_condition(name)
        for key in (*settings, *varied):
            require_setting(key, get_game().config)
        base = make_config(config=config)
        _require_distinct("varied setting", (_column(key, base).casefold() for key in varied))
        varied = {_column(key, base): values for key, values in varied.items()}
        for key in settings:
            if _column(key, base).casefold() in map(str.casefold, varied):
                raise ConfigError(f"{key} is both set and varied; choose one.")
        for seat, choices in seated.items():
            if not all(isinstance(choice, str) for choice in choices):
                raise ConfigError(
                    f"A sweep takes the policies of {seat} by name, such as 'random' or 'module:attribute', "
                    "so that it can store them and hand them to workers."
                )
            seated[seat] = [seating.pinned(choice) for choice in choices]
            seating.require_apart(seated[seat])
        taken = digests_of(name for choices in seated.values() for name in choices)
        cells = tuple(_cells(base, settings, names, varied, seated, taken))
        _require_distinct("combination", map(str, cells))
        worlds = [cell.scenario for cell in cells[:: prod(map(len, seated.values()))]]
        require_used(worlds, seated, chain(*seated.values()))
        return cls(base, settings, cells, checked_seeds, run_folders, taken)

    @cached_property
    def makes_calls(self) -> bool:
        return any(cell.call_scope is not None for cell in self.cells)

    @property
    def runs(self) -> int:
        return len(self.cells) * len(self.seeds)


def as_text(value: Any) -> str:
    """A setting's value as one would type it."""
    if value is None:
        return "none"  # JSON's `null` would read as a missing value
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _column(key: str, base: Config) -> str:
    """The one spelling of a key such as `N_Rounds` or `Providers.apex ai.Cost_Advantage`."""
    field, (_, dot, path) = setting_of(key, get_game().config), key.partition(".")
    entries = getattr(base, field)
    names = [getattr(each, "name", "") for each in entries] if dot and isinstance(entries, tuple) else []
    for name in sorted(names, key=len, reverse=True):
        if path.casefold().startswith(f"{name.casefold()}."):
            setting, deeper, part = path[len(name) + 1 :].partition(".")
            return f"{field}.{name}.{setting.lower()}{deeper}{part}"
    return f"{field}{dot}{path}"


def _cells(
    base: Config,
    settings: Mapping[str, Any],
    conditions: list[str],
    varied: Mapping[str, list[Any]],
    seated: Mapping[str, list[str]],
    taken: Digests,
) -> Iterator[Cell]:
    callers = {name for names in seated.values() for name in names if seating.makes_calls([name])}
    for condition, values in product(conditions, _combinations(varied)):
        try:
            scenario = Scenario.of(condition, base, **settings, **values)
        except ConfigError as error:
            shown = {key: repr(value) for key, value in values.items()}
            raise ConfigError(f"In {_describe(condition, shown)}: {error}") from None
        chosen = {key: _held(scenario.config, key, value) for key, value in values.items()}
        for policies in _combinations(seated):
            world = _describe(scenario.condition, chosen)
            makes_calls = not callers.isdisjoint(policies.values())
            own = {name: taken[name] for name in policies.values() if name in taken}
            yield Cell(
                scenario, chosen, policies, own, calling.scope_of(world, policies) if makes_calls else None
            )


def _held(config: Config, key: str, given: Any) -> Any:
    """A key that ends in `remove` or `like` leaves nothing in the config that could be read back."""
    return given if key.endswith((".remove", ".like")) else value_of(config, key)


def _combinations(axes: Mapping[str, list[Any]]) -> list[dict[str, Any]]:
    return [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]


def _describe(condition: str, choices: Mapping[str, Any]) -> str:
    return ", ".join([condition, *(f"{key}={as_text(value)}" for key, value in choices.items())])


def _axes(given: Mapping[str, Any] | None) -> dict[str, list[Any]]:
    if given is not None and not isinstance(given, Mapping):
        raise ConfigError(f"Expected a dict from each setting or seat to its values, not {given!r}.")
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
        raise ConfigError(f"seeds must be a range or a list, as in seeds=range(100), not {seeds!r}.")
    _require_order("seeds", seeds)
    is_span = isinstance(seeds, range) and seeds.step == 1
    listed: Any = seeds if is_span else tuple(islice(seeds, MAX_LISTED_SEEDS + 1))
    if not listed:
        raise ConfigError("There are no seeds; expected at least one.")
    if is_span:
        if listed[MAX_RUNS:]:
            raise ConfigError(f"There are too many seeds: a sweep has at most {MAX_RUNS:,} runs.")
        for end in (listed[0], listed[-1]):
            require_count("A seed", end, 0, LARGEST_SEED)
        return listed
    if len(listed) > MAX_LISTED_SEEDS:
        raise ConfigError(
            f"A list holds at most {MAX_LISTED_SEEDS:,} seeds; give more as one range of consecutive seeds."
        )
    checked = tuple(require_count("A seed", seed, 0, LARGEST_SEED) for seed in listed)
    _require_distinct("seed", checked)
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
