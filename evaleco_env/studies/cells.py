"""What a study is, and the playing of its cells. A cell that studies share is played once."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from evaleco_env.engine.config.effects import require_effective
from evaleco_env.engine.config.scenario import ConfigLike, Scenario, make_config
from evaleco_env.engine.lineup import Policies, require_seated
from evaleco_env.engine.policy_names import make_policy
from evaleco_env.engine.seat import seats_of
from evaleco_env.engine.terms import ROLES
from evaleco_env.engine.trace import Trace
from evaleco_env.envs.rollouts import play
from evaleco_env.errors import ConfigError, require_count
from evaleco_env.evaluation.metrics import METRIC_QUANTITIES
from evaleco_env.games.v0.config.schema import Config
from evaleco_env.games.v0.quantities import QUANTITIES
from evaleco_env.statistics import held_out_seeds
from evaleco_env.storage.identity import digests_of

DEFAULT_SEEDS = 200
MAX_SEEDS = 5_000
DEFAULT_SEARCH_BUDGET = 2_000
MAX_SEARCH_BUDGET = 1_000_000
MAX_ROUNDS_A_CELL = 200_000  # seeds × rounds, which is what the kept trajectories grow with
ROUNDS_AT_ONCE = 10_000  # seeds × rounds of one trace: about 30 MB

_RECORDED = sorted({*METRIC_QUANTITIES, *(name for name, each in QUANTITIES.items() if each.by_default)})

Measure = Callable[[Trace], Mapping[str, np.ndarray]]
"""Reduces a trace to the named arrays that are worth keeping, each with a leading seed axis."""

Players = Callable[["Setup", Scenario], Policies]
"""Makes a cell's policies, as by a search, when it is played. Equal ones must make the same policies."""

_ALSO_RECORDED: dict[Measure, tuple[str, ...]] = {}


def reads(*quantities: str) -> Callable[[Measure], Measure]:
    """Marks a measure that needs quantities which a trace lacks by default: `@reads("sponsor")`."""

    def mark(measure: Measure) -> Measure:
        _ALSO_RECORDED[measure] = quantities
        return measure

    return mark


class Cell(NamedTuple):
    """A condition to play, with any settings that the study itself fixes."""

    condition: str
    settings: tuple[tuple[str, Any], ...] = ()
    players: Players | None = None  # by default the user's


Wanted = Iterable[tuple[Cell, Sequence[Measure]]]


@dataclass(frozen=True)
class Setup:
    """What the user chose, for every cell."""

    seed_count: int = DEFAULT_SEEDS
    settings: Mapping[str, Any] = field(default_factory=dict)
    policies: Mapping[str, str] = field(default_factory=dict)
    world: ConfigLike = None
    search_budget: int = DEFAULT_SEARCH_BUDGET  # episodes for each search
    sensitivity: bool = True  # whether claims are judged again with our choices varied

    def __post_init__(self) -> None:
        require_count("The number of seeds", self.seed_count, 1, MAX_SEEDS)
        require_count("The search budget", self.search_budget, 2, MAX_SEARCH_BUDGET)
        if self.seed_count * (rounds := self.config.rounds) > MAX_ROUNDS_A_CELL:
            raise ConfigError(
                f"Seeds × rounds may be at most {MAX_ROUNDS_A_CELL:,}: "
                f"with {rounds:,} rounds, use at most {MAX_ROUNDS_A_CELL // rounds:,} seeds."
            )

    @property
    def seeds(self) -> range:
        return held_out_seeds(self.seed_count)

    @cached_property
    def _base(self) -> Config:
        """The user's world, whose file is read only once."""
        return make_config(config=self.world)

    @cached_property
    def config(self) -> Config:
        return self.scenario(Cell("baseline")).config

    @property
    def is_the_papers(self) -> bool:
        """Whether the world and the players are those that the published figures describe."""
        return self.config == Config() and set(self.policies.values()) <= {"heuristic"}

    def scenario(self, cell: Cell) -> Scenario:
        return Scenario.of(cell.condition, self._base, **{**self.settings, **dict(cell.settings)})

    def policies_in(self, config: Config) -> dict[str, str]:
        """Without those of agents that this cell lacks, such as the regulator under `no_regulator`."""
        known = {*ROLES, *seats_of(config)}
        return {name: policy for name, policy in self.policies.items() if name in known}

    def allows(self, cell: Cell) -> bool:
        """Whether the cell can be combined with the user's settings."""
        try:
            self.scenario(cell)
        except ConfigError:
            return False
        return True


class Study(NamedTuple):
    description: str
    wanted: Callable[[Setup], Wanted]  # its cells, and what to keep of each
    analyse: Callable[["Results"], Any]


@dataclass
class Outcome:
    """What was kept of one cell: `outcome[name]` is an array with a leading seed axis."""

    scenario: Scenario
    players: Players | None = None
    measures: list[Measure] = field(default_factory=list)
    values: dict[str, np.ndarray] = field(default_factory=dict)

    def __getitem__(self, name: str) -> np.ndarray:
        return self.values[name]


class Results:
    """The cells of some studies. Making it checks them all; `play` then fills them."""

    def __init__(self, setup: Setup, studies: Mapping[str, Study]) -> None:
        self.setup = setup
        self._distinct: dict[tuple[Config, Players | None], Outcome] = {}
        self._by_cell: dict[Cell, Outcome] = {}
        for name, study in studies.items():
            try:
                for cell, measures in study.wanted(setup):
                    self._add(cell, measures)
            except ConfigError as error:
                raise ConfigError(
                    f"The study {name!r} cannot run with these settings: {error} "
                    "Drop the setting, or name the other studies."
                ) from error
        require_seated(setup.policies, [config for config, _ in self._distinct] or [setup.config])
        self.digests = digests_of(setup.policies.values())
        for policy in setup.policies.values():
            make_policy(policy)  # refuses a misspelt name

    def require_effective(self, prompts: bool) -> None:
        """Refuse a setting of the user's that changes no cell, or that leaves the job's treatments idle."""
        own = self.setup.scenario(Cell("baseline"))
        scenarios = [self.setup.scenario(cell) for cell in self._by_cell] or [own]
        if len(scenarios) > 2:  # among other studies, `shock` says for itself that a game ends too early
            scenarios = [each for each in scenarios if each.config.shocks == each.asked.shocks]
        chosen = (Scenario(each.asked.stating(own.asked.stated), each.parts, {}) for each in scenarios)
        require_effective(chosen, prompts=prompts)

    def _add(self, cell: Cell, measures: Sequence[Measure]) -> None:
        scenario = self.setup.scenario(cell)
        outcome = self._distinct.setdefault((scenario.config, cell.players), Outcome(scenario, cell.players))
        self._by_cell[cell] = outcome
        outcome.measures += [measure for measure in measures if measure not in outcome.measures]

    def __getitem__(self, cell: Cell | str) -> Outcome:
        return self._by_cell[Cell(cell) if isinstance(cell, str) else cell]

    @property
    def cell_count(self) -> int:
        return len(self._distinct)

    @property
    def has_searches(self) -> bool:
        return any(players for _, players in self._distinct)

    @property
    def episode_count(self) -> int:
        return self.cell_count * self.setup.seed_count

    def play(self, report: Callable[[int, str], None] = lambda done, condition: None) -> "Results":
        """Play every cell, calling `report` with the episodes done so far."""
        seeds, done = self.setup.seeds, 0
        for (config, players), outcome in self._distinct.items():
            policies = players(self.setup, outcome.scenario) if players else self.setup.policies_in(config)
            extra = {name for measure in outcome.measures for name in _ALSO_RECORDED.get(measure, ())}
            at_once, parts = ROUNDS_AT_ONCE // config.rounds, []
            for start in range(0, len(seeds), at_once):
                chunk = seeds[start : start + at_once]
                trace = play(outcome.scenario, chunk, policies, record=sorted({*_RECORDED, *extra}))
                # Copies, since a view would keep the whole trace alive.
                parts.append(
                    {
                        name: np.array(kept)
                        for measure in outcome.measures
                        for name, kept in measure(trace).items()
                    }
                )
                done += len(chunk)
                report(done, outcome.scenario.condition)
            outcome.values = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        return self
