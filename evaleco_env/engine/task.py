"""A task: a seat in a world, who fills the other seats, and what counts as passing."""

import re
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from math import isfinite
from numbers import Real
from typing import Any, Literal, NamedTuple

import numpy as np

from evaleco_env.engine.config.base import DEFAULT_CONDITION
from evaleco_env.engine.config.frozen import FrozenMap
from evaleco_env.engine.config.scenario import ConfigLike, Scenario
from evaleco_env.engine.imports import import_named, is_import_path
from evaleco_env.engine.measure import Direction, Measure, MeasureLike, get_measure
from evaleco_env.engine.mechanisms import MechanismsLike, load_mechanisms
from evaleco_env.engine.policy import PolicyLike
from evaleco_env.engine.registry import GameLike, game_of, games, get_game, one_game, refuse_others
from evaleco_env.engine.rewards import load_rewards
from evaleco_env.engine.terms import MAX_ROUNDS
from evaleco_env.engine.trace import Trace
from evaleco_env.errors import ConfigError, briefly, require_count, require_name, unknown_name

Difficulty = Literal["easy", "medium", "hard"]


class Criterion(NamedTuple):
    """What counts as passing a task."""

    description: str
    bar: Any  # None if it has none
    first_round: int
    measure: str  # the name of the measure, or else of the reward


@dataclass(frozen=True)
class Task:
    """An episode is judged by `measure`, or else by the seat's mean reward, and passes at the `bar`."""

    name: str
    description: str = ""
    _: KW_ONLY
    seat: str = "provider_0"
    teammates: tuple[str, ...] = ()  # further seats of its role; the team is judged by its mean
    game: GameLike = None
    condition: str = DEFAULT_CONDITION
    config: ConfigLike = field(default=None, hash=False)
    settings: Mapping[str, Any] = field(default_factory=dict, hash=False)
    mechanisms: MechanismsLike = field(default=(), hash=False)
    others: Mapping[str, Any] = field(default_factory=dict, hash=False)  # by agent or role; else heuristic
    reward: Any = None  # a name, a function or `module:attribute`; by default the role's
    first_round: int = 1  # of the mean reward
    measure: MeasureLike = None
    bar: float | None = None
    better: Direction | None = None  # by default as the measure says, or else "higher"
    difficulty: Difficulty | None = None
    held_out: bool = False  # from training

    def __post_init__(self) -> None:
        if not (isinstance(self.name, str) and self.name.strip()):
            raise ConfigError(f"A task's name is text, not {briefly(self.name)}.")
        if self.bar is not None and not (isinstance(self.bar, Real) and isfinite(self.bar)):
            raise ConfigError(f"The bar of the task {self.name!r} must be a number, not {briefly(self.bar)}.")
        if not re.fullmatch(r"\w+_\d+", str(self.seat)):
            raise ConfigError(f"A task's seat is one agent, such as 'provider_0', not {briefly(self.seat)}.")
        if not isinstance(self.others, Mapping):
            raise ConfigError("A task's others are policies by agent or role, as in {'provider': 'random'}.")
        mates = self.teammates if isinstance(self.teammates, list | tuple) else [self.teammates]
        vars(self).update(teammates=tuple(mates))
        for place, seat in enumerate(self.seats):
            if not re.fullmatch(rf"{self.role}_\d+", str(seat)) or seat in self.seats[:place]:
                raise ConfigError(f"A task's teammates are further seats of its role, not {briefly(seat)}.")
            if seat in self.others:
                raise ConfigError(f"{seat!r} is the contenders' seat, so it cannot be among the others.")
        require_count("first_round", self.first_round, 1, MAX_ROUNDS)
        judge = self.judge
        if judge and self.first_round > 1:
            raise ConfigError(f"In the task {self.name!r}, first_round would have no effect on its measure.")
        if judge and judge.name == self.measure and not (self.better or judge.better):
            raise ConfigError(f"The task {self.name!r} needs better='higher' or 'lower' for {judge.name}.")
        require_name("direction", self.better or "higher", ("higher", "lower"))
        vars(self).update(
            bar=None if self.bar is None else float(self.bar),
            game=get_game(self.game, allow_import=True) if is_import_path(str(self.game)) else self.game,
            settings=FrozenMap(self.settings),
            others=FrozenMap(self.others),
            mechanisms=load_mechanisms(self.mechanisms, allow_import=True),
        )

    @property
    def judge(self) -> Measure | None:
        """Its `measure`, however that was given."""
        return None if self.measure is None else get_measure(self.measure, allow_import=True)

    @property
    def sign(self) -> int:
        """-1 if a lower result is better, and otherwise 1."""
        return -1 if (self.better or (self.judge and self.judge.better)) == "lower" else 1

    @property
    def rewards(self) -> dict[str, Any]:
        """The `reward` of a rollout."""
        return {} if self.reward is None else {self.role: load_rewards(self.reward, allow_import=True)}

    @property
    def reward_name(self) -> str:
        if self.reward is None:
            return next(iter(self.scenario().game.rewards[self.role]))
        return self.reward if isinstance(self.reward, str) else Measure(self.reward).name

    @property
    def judged(self) -> str:
        """In words, what `measured` gives."""
        since = f" from round {self.first_round} on" if self.first_round > 1 else ""
        return self.judge.name if self.judge else f"mean {self.reward_name}{since}"

    @property
    def criterion(self) -> Criterion:
        judged, limit = self.judged, "most" if self.sign < 0 else "least"
        words = "There is no bar." if self.bar is None else f"{judged} of at {limit} {self.bar:g}."
        if judge := self.judge:
            return Criterion(words, self.bar, self.first_round, judge.name)
        return Criterion(words[0].upper() + words[1:], self.bar, self.first_round, self.reward_name)

    @property
    def role(self) -> str:
        return self.seat.partition("_")[0]

    @property
    def seats(self) -> tuple[str, ...]:
        """All that the contender plays, each on its own observation and with its own memory."""
        return (self.seat, *self.teammates)

    def scenario(self) -> Scenario:
        scenario = Scenario.of(
            self.condition, self.config, game=self.game, mechanisms=self.mechanisms, **self.settings
        )
        return replace(scenario, team=self.seats) if self.teammates else scenario

    def is_part_of(self, config: Any) -> bool:
        """Whether a world has all that this task sets, by whichever name, file or setting."""
        scenario = self.scenario()
        if game_of(config) is not scenario.game:
            return False
        if any(getattr(config, key) != getattr(scenario.asked, key) for key in scenario.asked.stated):
            return False
        for part in scenario.parts:
            for key, value in scenario.game.conditions[part].settings.items():
                if key == "shocks":
                    if any(_effect(shock) not in map(_effect, config.shocks) for shock in value):
                        return False
                elif getattr(config, key) != value:
                    return False
        return True

    def lineup(self, policy: PolicyLike) -> dict[str, PolicyLike]:
        """The `policies` of a rollout with `policy` in the task's seats."""
        return {**self.others, **dict.fromkeys(self.seats, policy)}

    def varied(self, mechanisms: MechanismsLike = (), reward: Any = None) -> "Task":
        """With further mechanisms or another reward, it is another task, to which the bar does not apply."""
        added = load_mechanisms(mechanisms, allow_import=True)
        if not added and reward is None:
            return self
        changes = {"mechanisms": (*self.mechanisms, *added), "reward": reward or self.reward}
        return replace(self, name=self.name.removesuffix("_custom") + "_custom", bar=None, **changes)

    def measured(self, trace: Trace) -> np.ndarray:
        """What is judged: [seed]. The trace must have the task's reward, and what its measure reads."""
        if not trace.rewards.keys() >= {*self.seats} or trace.config.rounds <= self.first_round:
            raise ConfigError(
                f"The task {self.name!r} judges {', '.join(self.seats)} from round {self.first_round} on, "
                f"which {trace!r} does not hold."
            )
        if judge := self.judge:
            if self.role != "provider" and judge(trace).ndim == 2:
                raise ConfigError(
                    f"{judge.name} is a figure of each provider, so it cannot judge {self.seat}."
                )
            return self.of_team(judge, trace)
        return self.earned(trace)[:, self.first_round - 1 :].mean(axis=1)  # step 0 plays round 1

    def earned(self, trace: Trace) -> np.ndarray:
        """The mean reward of its seats: [seed, step]."""
        return np.mean([trace.rewards[seat] for seat in self.seats], axis=0)

    def of_team(self, measure: Measure, trace: Trace) -> np.ndarray:
        """[seed]. A figure of each provider is the mean over its seats, and NaN if they are no providers."""
        values = measure(trace)
        if values.ndim == 1:
            return values
        if self.role != "provider":
            return np.full(len(values), np.nan)
        return values[:, [int(seat.partition("_")[2]) for seat in self.seats]].mean(axis=1)

    def passed(self, trace: Trace) -> np.ndarray:
        """Whether each episode reaches the bar: [seed] bool."""
        if self.bar is None:
            raise ConfigError(f"The task {self.name!r} has no bar to pass.")
        return self.sign * self.measured(trace) >= self.sign * self.bar


def _effect(shock: Any) -> dict[str, Any]:
    words = {"name", "narrative", "narrative_rounds"}
    return shock.model_dump(exclude=words) | {"dimensions": set(shock.dimensions)}


def get_task(task: Task | str, game: GameLike = None, *, allow_import: bool = False) -> Task:
    """As `module:attribute`, or by its name: in `game`, or else in the first game that has it."""
    if isinstance(task, str) and is_import_path(task):
        task = import_named(task, "task", allow_import, Task)
    if isinstance(task, Task):
        if game is not None:
            one_game(game, task.scenario().game, f"The task {task.name!r}")
        return task
    searched = games() if game is None else [get_game(game)]
    known = {name: each for one in reversed(searched) for name, each in one.tasks.items()}
    if not isinstance(task, str) or task not in known:
        refuse_others(searched[0], "task", str(task), lambda other: other.tasks)
        raise ConfigError(unknown_name("task", task, known))
    return known[task]
