"""The form's account of a world, and the world file's settings that it stands for."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from evaleco_env.apps.server.play.declared import playable, words_of
from evaleco_env.engine.config.base import DEFAULT_CONDITION
from evaleco_env.engine.config.effects import lack_of
from evaleco_env.engine.config.scenario import Scenario
from evaleco_env.engine.registry import get_game
from evaleco_env.errors import ConfigError, require_name
from evaleco_env.games.common.default_world import MAX_BENCHMARKS, MAX_PROVIDERS
from evaleco_env.games.common.terms import DIMENSIONS, PrivacyType

WEIGHT_DIGITS = 6

Arrival = Literal["start", "later", "reserve"]
Level = Annotated[float, Field(ge=0, le=1)]
Levels = Annotated[tuple[Level, ...], Field(min_length=len(DIMENSIONS), max_length=len(DIMENSIONS))]


class Form(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Row(Form):
    """A copy of the default entry that `like` names, with the changes that are not None."""

    like: str
    name: str | None = None

    @property
    def shown_name(self) -> str:
        return self.like if self.name is None else self.name.strip()


class ProviderRow(Row):
    capability: Levels | None = None
    cost_advantage: Level | None = None
    open_source: bool | None = None


class BenchmarkRow(Row):
    weights: Levels | None = None  # only their ratios count
    baseline_type: PrivacyType | None = None
    arrival: Arrival | None = None


class Design(Form):
    """What is None is as in the default world."""

    game: str = get_game().id
    rounds: int | None = None
    rules: dict[str, str] = {}
    providers: Annotated[list[ProviderRow], Field(max_length=MAX_PROVIDERS)] | None = None
    benchmarks: Annotated[list[BenchmarkRow], Field(max_length=MAX_BENCHMARKS)] | None = None

    def condition(self) -> str:
        rules = words_of(playable(self.game))["rules"]
        for key, value in self.rules.items():
            require_name("rule", key, rules)
            require_name(f"choice for {key}", value, rules[key]["options"])
        parts = [value for value in self.rules.values() if value != DEFAULT_CONDITION]
        if "dynamic_evaluator" in parts and {"private_dominant", "private_only"} & set(parts):
            raise ConfigError(
                "An evaluator that picks the benchmarks publishes all of their questions. "
                "Change “Evaluator” or “Benchmark questions”."
            )
        if has_schedule(default := playable(self.game).config()):
            for row in self.benchmarks or ():
                _require_counted(row, set(parts), default)
        return "+".join(parts) or DEFAULT_CONDITION

    def world(self) -> dict[str, Any]:
        """As a world file has it."""
        world: dict[str, Any] = {} if self.rounds is None else {"rounds": self.rounds}
        default: Any = playable(self.game).config()
        if not has_schedule(default):
            return world | self._lists_in_use(default)
        renamed = None
        if self.benchmarks is not None:
            world |= _scheduled_pool(self.benchmarks, default)
            openers = [row for row in self.benchmarks if row.shown_name in world["opening_benchmarks"]]
            renamed = {row.like: row.shown_name for row in reversed(openers)}  # the first copy wins
        if self.providers is not None or renamed is not None:
            usual = [ProviderRow(like=each.name) for each in default.providers]
            world["providers"] = _roster(
                usual if self.providers is None else self.providers, default, renamed
            )
        return world

    def _lists_in_use(self, default: Any) -> dict[str, Any]:
        """Without the keys that this world has no use for, since a new entry with one would be refused."""
        config = Scenario.of(self.condition(), game=self.game).config
        lists = {
            "providers": None if self.providers is None else _roster(self.providers, default, None),
            "benchmarks": None if self.benchmarks is None else _pool(self.benchmarks, default),
        }
        return {
            key: [{k: v for k, v in each.items() if not lack_of(config, f"{key}.{k}")} for each in entries]
            for key, entries in lists.items()
            if entries is not None
        }


def has_schedule(config: Any) -> bool:
    """Whether its benchmarks arrive in a stated order."""
    return hasattr(config, "benchmark_sequence")


def arrival_of(name: str, default: Any) -> Arrival:
    if name in default.opening_benchmarks:
        return "start"
    return "later" if name in default.benchmark_sequence else "reserve"


def _require_counted(row: BenchmarkRow, rules: set[str], default: Any) -> None:
    """In the page's words, where the rules would leave a change to a benchmark without effect."""
    picks = "dynamic_evaluator" in rules
    usual = {each.name: each.baseline_type for each in default.benchmarks}.get(row.like)
    is_overruled = picks or rules & {"public_only", "private_dominant", "private_only"}
    if is_overruled and row.baseline_type not in (None, usual):
        raise ConfigError(
            f"“{'Evaluator' if picks else 'Benchmark questions'}” sets every benchmark's privacy, so "
            f"your choice for “{row.shown_name}” would not count. Change one of the two."
        )
    is_changed = row.weights or row.shown_name != row.like or row.baseline_type not in (None, usual)
    if is_changed and not picks and (row.arrival or arrival_of(row.like, default)) == "reserve":
        raise ConfigError(
            f"“{row.shown_name}” is in reserve, so your change to it would not count. "
            "Let it arrive, or let the evaluator pick the benchmarks."
        )


def _roster(rows: list[ProviderRow], default: Any, renamed: dict[str, str] | None) -> list[dict[str, Any]]:
    """If the pool was edited, `renamed` names its openers, and only focus on those is kept."""
    if len(rows) < 2:
        raise ConfigError("A market needs at least two companies.")
    roster = _entries("company", rows, default.providers)
    if renamed is not None:
        for entry in roster:
            entry["focus"] = {renamed[old]: level for old, level in entry["focus"].items() if old in renamed}
    return roster


def _pool(rows: list[BenchmarkRow], default: Any) -> list[dict[str, Any]]:
    pool = _entries("benchmark", rows, default.benchmarks)
    for row, entry in zip(rows, pool, strict=True):
        entry.pop("arrival", None)
        if row.weights is not None:
            if not (total := sum(row.weights)):
                raise ConfigError(f"“{row.shown_name}” must test at least one skill.")
            entry["weights"] = [round(weight / total, WEIGHT_DIGITS) for weight in row.weights]
            entry["holdout_anchor"] = None  # the old one describes the old questions
    return pool


def _scheduled_pool(rows: list[BenchmarkRow], default: Any) -> dict[str, Any]:
    pool = _pool(rows, default)
    arrivals = {row.shown_name: row.arrival or arrival_of(row.like, default) for row in rows}
    opening = [name for name, arrival in arrivals.items() if arrival == "start"]
    if not 1 <= len(opening) <= default.max_benchmarks:
        raise ConfigError(
            f"From 1 to {default.max_benchmarks} benchmarks must be there from the start, not {len(opening)}."
        )
    places = {name: place for place, name in enumerate(default.benchmark_sequence)}
    queue = sorted(rows, key=lambda row: places.get(row.like, len(places)))
    later = [row.shown_name for row in queue if arrivals[row.shown_name] == "later"]
    return {"benchmarks": pool, "opening_benchmarks": opening, "benchmark_sequence": later}


def _entries(kind: str, rows: Sequence[Row], defaults: Sequence[BaseModel]) -> list[dict[str, Any]]:
    """Each is whole, so that it inherits nothing from a default entry whose name it happens to take."""
    known = {entry["name"]: entry for entry in (each.model_dump(mode="json") for each in defaults)}
    entries: dict[str, dict[str, Any]] = {}  # by name, as people compare names
    for row in rows:
        if not (name := " ".join(row.shown_name.casefold().split())):
            raise ConfigError(f"Every {kind} needs a name.")
        if name in entries:
            raise ConfigError(f"More than one {kind} is called “{row.shown_name}”. Give each its own name.")
        require_name("entry to copy", row.like, known)
        changes = row.model_dump(mode="json", exclude={"like"}, exclude_none=True)
        entries[name] = known[row.like] | changes | {"name": row.shown_name}
    return list(entries.values())
