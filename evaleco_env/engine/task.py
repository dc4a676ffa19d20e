"""A task: a seat in a world, who fills the other seats, and what counts as passing."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from evaleco_env.engine.config.base import DEFAULT_CONDITION
from evaleco_env.engine.config.frozen import FrozenMap
from evaleco_env.engine.config.scenario import ConfigLike, Scenario
from evaleco_env.engine.imports import import_named, is_import_path
from evaleco_env.engine.mechanisms import MechanismsLike, load_mechanisms
from evaleco_env.engine.policy import PolicyLike
from evaleco_env.engine.registry import GameLike, game_of, games
from evaleco_env.engine.trace import Trace
from evaleco_env.errors import ConfigError, require_name

Difficulty = Literal["easy", "medium", "hard"]


@dataclass(frozen=True)
class Criterion:
    """An episode passes if the seat's mean reward, from `first_round` to the end, reaches the bar."""

    measure: str  # the reward, in words
    bar: float
    first_round: int = 1

    @property
    def description(self) -> str:
        return f"Mean {self.judged} of at least {self.bar:g}."

    @property
    def judged(self) -> str:
        return self.measure + (f" from round {self.first_round} on" if self.first_round > 1 else "")

    def measured(self, rewards: np.ndarray) -> np.ndarray:
        """[seed], from the seat's rewards [seed, step]. Step 0 plays round 1."""
        return rewards[:, self.first_round - 1 :].mean(axis=1)


@dataclass(frozen=True)
class Task:
    """A seat in a world, who fills the other seats, and what counts as passing."""

    name: str
    description: str
    difficulty: Difficulty
    criterion: Criterion
    seat: str = "provider_0"
    condition: str = DEFAULT_CONDITION
    settings: Mapping[str, Any] = field(default_factory=dict, hash=False)
    others: Mapping[str, str] = field(default_factory=dict, hash=False)  # by agent or role; else heuristic
    reward: Any = None  # a name, a function or `module:attribute`; by default the role's
    held_out: bool = False  # from training
    game: GameLike = None
    config: ConfigLike = field(default=None, hash=False)
    mechanisms: MechanismsLike = field(default=(), hash=False)

    def __post_init__(self) -> None:
        for name in ("settings", "others"):
            object.__setattr__(self, name, FrozenMap(getattr(self, name)))
        object.__setattr__(self, "mechanisms", load_mechanisms(self.mechanisms, allow_import=True))

    @property
    def role(self) -> str:
        return self.seat.partition("_")[0]

    def scenario(self) -> Scenario:
        return Scenario.of(
            self.condition, self.config, game=self.game, mechanisms=self.mechanisms, **self.settings
        )

    def is_part_of(self, config: Any) -> bool:
        """Whether a world has all that this task's condition sets, by whichever name, file or setting."""
        scenario = self.scenario()
        if game_of(config) is not scenario.game:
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
        """The `policies` of a rollout with `policy` in the task's seat."""
        return {**self.others, self.seat: policy}

    def measured(self, trace: Trace) -> np.ndarray:
        """What the criterion judges: [seed]. The trace must have been played with the task's reward."""
        if self.seat not in trace.rewards or trace.config.rounds <= self.criterion.first_round:
            raise ConfigError(
                f"The task {self.name!r} judges {self.seat} from round {self.criterion.first_round} on, "
                f"which {trace!r} does not hold."
            )
        return self.criterion.measured(trace.rewards[self.seat])

    def passed(self, trace: Trace) -> np.ndarray:
        """Whether each episode meets the criterion: [seed] bool."""
        return self.measured(trace) >= self.criterion.bar


def _effect(shock: Any) -> dict[str, Any]:
    words = {"name", "narrative", "narrative_rounds"}
    return shock.model_dump(exclude=words) | {"dimensions": set(shock.dimensions)}


def get_task(task: Task | str, *, allow_import: bool = False) -> Task:
    """By its name in any game, or as `module:attribute`."""
    if isinstance(task, Task):
        return task
    if isinstance(task, str) and is_import_path(task):
        return import_named(task, "task", allow_import, Task)
    known = {name: each for game in games() for name, each in game.tasks.items()}
    require_name("task", task, known)
    return known[task]
