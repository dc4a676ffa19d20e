"""The form's account of a world, and the world file's settings that it stands for."""

from collections import Counter
from collections.abc import Iterable
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from evaleco_env.apps.server.play.words import RULES
from evaleco_env.engine.config.base import DEFAULT_CONDITION
from evaleco_env.errors import ConfigError, require_name
from evaleco_env.games.common.actors import Benchmark, Provider
from evaleco_env.games.common.default_world import MAX_BENCHMARKS, MAX_PROVIDERS
from evaleco_env.games.common.terms import DIMENSIONS, PrivacyType
from evaleco_env.games.v0.config.schema import Config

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

    rounds: int | None = None
    rules: dict[str, str] = {}
    providers: Annotated[list[ProviderRow], Field(max_length=MAX_PROVIDERS)] | None = None
    benchmarks: Annotated[list[BenchmarkRow], Field(max_length=MAX_BENCHMARKS)] | None = None

    def condition(self) -> str:
        rules = {rule.key: rule for rule in RULES}
        for key, value in self.rules.items():
            require_name("rule", key, rules)
            require_name(f"choice for {key}", value, (option.value for option in rules[key].options))
        parts = [value for value in self.rules.values() if value != DEFAULT_CONDITION]
        if "dynamic_evaluator" in parts and {"private_dominant", "private_only"} & set(parts):
            raise ConfigError(
                "An evaluator that picks the benchmarks publishes all of their questions. "
                "Change “Evaluator” or “Test questions”."
            )
        for row in self.benchmarks or ():
            _require_counted(row, set(parts))
        return "+".join(parts) or DEFAULT_CONDITION

    def world(self) -> dict[str, Any]:
        """As a world file has it."""
        default = Config()
        world: dict[str, Any] = {} if self.rounds is None else {"rounds": self.rounds}
        renamed = None
        if self.benchmarks is not None:
            world |= _pool(self.benchmarks, default)
            openers = [row for row in self.benchmarks if row.shown_name in world["opening_benchmarks"]]
            renamed = {row.like: row.shown_name for row in reversed(openers)}  # the first copy wins
        if self.providers is not None or renamed is not None:
            rows = self.providers
            if rows is None:
                rows = [ProviderRow(like=each.name) for each in default.providers]
            world["providers"] = _roster(rows, default, renamed)
        return world


def arrival_of(name: str, config: Config) -> Arrival:
    if name in config.opening_benchmarks:
        return "start"
    return "later" if name in config.benchmark_sequence else "reserve"


def _require_counted(row: BenchmarkRow, rules: set[str]) -> None:
    """In the page's words, where the rules would leave a change to a benchmark without effect."""
    default, picks = Config(), "dynamic_evaluator" in rules
    usual = {each.name: each.baseline_type for each in default.benchmarks}.get(row.like)
    is_overruled = picks or rules & {"public_only", "private_dominant", "private_only"}
    if is_overruled and row.baseline_type not in (None, usual):
        raise ConfigError(
            f"“{'Evaluator' if picks else 'Test questions'}” decides how secret every test is, so your "
            f"choice for “{row.shown_name}” would not count. Change one of the two."
        )
    is_changed = row.weights or row.shown_name != row.like or row.baseline_type not in (None, usual)
    if is_changed and not picks and (row.arrival or arrival_of(row.like, default)) == "reserve":
        raise ConfigError(
            f"“{row.shown_name}” is in reserve, so your change to it would not count. "
            "Let it arrive, or let the evaluator pick the benchmarks."
        )


def _roster(rows: list[ProviderRow], default: Config, renamed: dict[str, str] | None) -> list[dict[str, Any]]:
    """If the pool was edited, `renamed` names its openers, and only focus on those is kept."""
    if len(rows) < 2:
        raise ConfigError("A market needs at least two companies.")
    _require_names("company", rows)
    roster = [_entry(row, default.providers) for row in rows]
    if renamed is not None:
        for entry in roster:
            entry["focus"] = {renamed[old]: level for old, level in entry["focus"].items() if old in renamed}
    return roster


def _pool(rows: list[BenchmarkRow], default: Config) -> dict[str, Any]:
    _require_names("benchmark", rows)
    pool = [_entry(row, default.benchmarks) for row in rows]
    arrivals = {}
    for row, entry in zip(rows, pool, strict=True):
        arrivals[row.shown_name] = entry.pop("arrival", arrival_of(row.like, default))
        if row.weights is not None:
            if not (total := sum(row.weights)):
                raise ConfigError(f"“{row.shown_name}” must test at least one skill.")
            entry["weights"] = [round(weight / total, WEIGHT_DIGITS) for weight in row.weights]
            entry["holdout_anchor"] = None  # the old one describes the old questions
    opening = [name for name, arrival in arrivals.items() if arrival == "start"]
    if not 1 <= len(opening) <= default.max_benchmarks:
        raise ConfigError(
            f"From 1 to {default.max_benchmarks} benchmarks must be there from the start, not {len(opening)}."
        )
    places = {name: place for place, name in enumerate(default.benchmark_sequence)}
    queue = sorted(rows, key=lambda row: places.get(row.like, len(places)))
    later = [row.shown_name for row in queue if arrivals[row.shown_name] == "later"]
    return {"benchmarks": pool, "opening_benchmarks": opening, "benchmark_sequence": later}


def _entry(row: Row, defaults: Iterable[Provider | Benchmark]) -> dict[str, Any]:
    """Whole, so that it inherits nothing from a default entry whose name it happens to take."""
    known = {each.name: each for each in defaults}
    require_name("entry to copy", row.like, known)
    changes = row.model_dump(mode="json", exclude={"like"}, exclude_none=True)
    return known[row.like].model_dump(mode="json") | changes | {"name": row.shown_name}


def _require_names(kind: str, rows: Iterable[Row]) -> None:
    names = [row.shown_name for row in rows]
    if not all(names):
        raise ConfigError(f"Every {kind} needs a name.")
    counts = Counter(" ".join(name.casefold().split()) for name in names)
    for name in names:
        if counts[" ".join(name.casefold().split())] > 1:
            raise ConfigError(f"More than one {kind} is called “{name}”. Give each its own name.")
