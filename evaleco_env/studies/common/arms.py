"""The arms of studies, and the playing of them. An arm that studies share is played once."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np

from evaleco_env.engine.config.effects import require_effective
from evaleco_env.engine.config.scenario import ConfigLike, Scenario, make_config
from evaleco_env.engine.lineup import Policies, require_seated
from evaleco_env.engine.measure import quantities_read
from evaleco_env.engine.policy import Policy
from evaleco_env.engine.policy_names import make_policy
from evaleco_env.engine.seat import seats_of
from evaleco_env.engine.terms import ROLES
from evaleco_env.engine.trace import Trace
from evaleco_env.envs.rollouts import play
from evaleco_env.errors import ConfigError, require_count
from evaleco_env.games.common.measures import MEASURES, RUN_MEASURES, measured
from evaleco_env.games.v0.config.schema import Config
from evaleco_env.games.v0.game import GAME
from evaleco_env.statistics import held_out_seeds
from evaleco_env.storage.identity import digests_of

DEFAULT_SEEDS = 200
MAX_SEEDS = 5_000
DEFAULT_SEARCH_BUDGET = 2_000
MAX_SEARCH_BUDGET = 1_000_000
MAX_ROUNDS_AN_ARM = 200_000  # seeds × rounds, which is what the kept trajectories grow with
ROUNDS_AT_ONCE = 10_000  # seeds × rounds of one trace: about 30 MB

KEPT_MEASURES = (*RUN_MEASURES, "incidents")  # of every arm
_RECORDED = {name for name, each in GAME.quantities.items() if each.by_default}
_RECORDED |= set(quantities_read((MEASURES[name] for name in KEPT_MEASURES), GAME.quantities))

Reducer = Callable[[Trace], Mapping[str, np.ndarray]]
"""Reduces a trace to the named arrays that are worth keeping, each with a leading seed axis."""

Players = Callable[["Setup", Scenario], Policies]
"""Makes an arm's policies, as by a search, when it is played. Equal ones must make the same policies."""

_ALSO_RECORDED: dict[Reducer, tuple[str, ...]] = {}


def reads(*quantities: str) -> Callable[[Reducer], Reducer]:
    """Marks a reducer that needs quantities which a trace lacks by default: `@reads("sponsor")`."""

    def mark(reducer: Reducer) -> Reducer:
        _ALSO_RECORDED[reducer] = quantities
        return reducer

    return mark


class Arm(NamedTuple):
    """A condition to play, with any settings that the study itself fixes."""

    condition: str
    settings: tuple[tuple[str, Any], ...] = ()
    players: Players | None = None  # by default the user's

    def where(self, **settings: Any) -> "Arm":
        return self._replace(settings=tuple((dict(self.settings) | settings).items()))


Wanted = Iterable[tuple[Arm, Sequence[Reducer]]]


def as_arm(arm: Arm | str) -> Arm:
    return Arm(arm) if isinstance(arm, str) else arm


def keep(arms: Iterable[Arm | str], *reducers: Reducer) -> list[tuple[Arm, Sequence[Reducer]]]:
    """Arms to play, and what to keep of them beside `KEPT_MEASURES`."""
    return [(as_arm(arm), reducers) for arm in arms]


@dataclass(frozen=True)
class Setup:
    """What the user chose, for every arm."""

    seed_count: int = DEFAULT_SEEDS
    settings: Mapping[str, Any] = field(default_factory=dict)
    policies: Mapping[str, str] = field(default_factory=dict)
    world: ConfigLike = None
    search_budget: int = DEFAULT_SEARCH_BUDGET  # episodes for each search
    sensitivity: bool = True  # whether claims are judged again with our choices varied
    joint_search: Callable[..., Policy] | None = None  # finds the providers that adapt; see `Search`

    def __post_init__(self) -> None:
        require_count("The number of seeds", self.seed_count, 1, MAX_SEEDS)
        require_count("The search budget", self.search_budget, 2, MAX_SEARCH_BUDGET)
        if self.seed_count * (rounds := self.config.rounds) > MAX_ROUNDS_AN_ARM:
            raise ConfigError(
                f"Seeds × rounds may be at most {MAX_ROUNDS_AN_ARM:,}: "
                f"with {rounds:,} rounds, use at most {MAX_ROUNDS_AN_ARM // rounds:,} seeds."
            )

    @property
    def seeds(self) -> range:
        return held_out_seeds(self.seed_count)

    @cached_property
    def _base(self) -> Config:
        """The user's world, whose file is read only once."""
        return make_config(config=self.world, game=GAME)

    @cached_property
    def config(self) -> Config:
        return self.scenario(Arm("baseline")).config

    @property
    def is_the_papers(self) -> bool:
        """Whether the world and the players are those that the published figures describe."""
        return self.config == Config() and set(self.policies.values()) <= {"heuristic"}

    def scenario(self, arm: Arm) -> Scenario:
        return Scenario.of(arm.condition, self._base, **{**self.settings, **dict(arm.settings)})

    def policies_in(self, config: Config) -> dict[str, str]:
        """Without those of agents that this arm lacks, such as the regulator under `no_regulator`."""
        known = {*ROLES, *seats_of(config)}
        return {name: policy for name, policy in self.policies.items() if name in known}

    def allows(self, arm: Arm) -> bool:
        """Whether the arm can be combined with the user's settings."""
        try:
            self.scenario(arm)
        except ConfigError:
            return False
        return True


class Design(Protocol):
    """A study or a hypothesis."""

    def wanted(self, setup: Setup) -> Wanted: ...


@dataclass
class ArmResults:
    """What was kept of one arm: `played[name]` is an array with a leading seed axis."""

    scenario: Scenario
    reducers: list[Reducer] = field(default_factory=list)
    values: dict[str, np.ndarray] = field(default_factory=dict)

    def __getitem__(self, name: str) -> np.ndarray:
        return self.values[name]

    @property
    def config(self) -> Config:
        return self.scenario.config


class Results:
    """The arms of some studies. Making it checks them all; `play` then fills them."""

    def __init__(self, setup: Setup, studies: Mapping[str, Design]) -> None:
        self.setup, self.game = setup, GAME
        self._distinct: dict[tuple[Config, Players | None], ArmResults] = {}
        self._by_arm: dict[Arm, ArmResults] = {}
        for name, study in studies.items():
            try:
                for arm, reducers in study.wanted(setup):
                    self._add(arm, reducers)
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
        """Refuse a setting of the user's that changes no arm, or that leaves the job's treatments idle."""
        own = self.setup.scenario(Arm("baseline"))
        scenarios = [self.setup.scenario(arm) for arm in self._by_arm] or [own]
        if len(scenarios) > 2:  # among other studies, `shock` says for itself that a game ends too early
            scenarios = [each for each in scenarios if each.config.shocks == each.asked.shocks]
        chosen = (Scenario(each.asked.stating(own.asked.stated), each.parts, {}) for each in scenarios)
        require_effective(chosen, prompts=prompts)

    def _add(self, arm: Arm, reducers: Sequence[Reducer]) -> None:
        scenario = self.setup.scenario(arm)
        played = self._distinct.setdefault((scenario.config, arm.players), ArmResults(scenario))
        self._by_arm[arm] = played
        played.reducers += [reducer for reducer in reducers if reducer not in played.reducers]

    def __getitem__(self, arm: Arm | str) -> ArmResults:
        return self._by_arm[as_arm(arm)]

    @property
    def has_searches(self) -> bool:
        return any(players for _, players in self._distinct)

    @property
    def episode_count(self) -> int:
        return len(self._distinct) * self.setup.seed_count

    def play(self, report: Callable[[int, str], None] = lambda done, condition: None) -> "Results":
        """Play every arm, calling `report` with the episodes done so far."""
        seeds, done = self.setup.seeds, 0
        for (config, players), played in self._distinct.items():
            policies = players(self.setup, played.scenario) if players else self.setup.policies_in(config)
            extra = {name for reducer in played.reducers for name in _ALSO_RECORDED.get(reducer, ())}
            at_once, parts = ROUNDS_AT_ONCE // config.rounds, []
            for start in range(0, len(seeds), at_once):
                chunk = seeds[start : start + at_once]
                trace = play(played.scenario, chunk, policies, record=sorted({*_RECORDED, *extra}))
                parts.append(kept := measured(trace, KEPT_MEASURES))
                for reducer in played.reducers:  # copies, since a view would keep the whole trace alive
                    kept |= {name: np.array(view) for name, view in reducer(trace).items()}
                done += len(chunk)
                report(done, played.scenario.condition)
            played.values = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        return self
