"""The frozen tasks on which policies are trained, compared and graded."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import Any, Literal

import numpy as np

from evaleco_env.engine.config.frozen import FrozenMap
from evaleco_env.engine.config.scenario import Scenario, parse_condition
from evaleco_env.engine.policy import PolicyLike
from evaleco_env.engine.trace import Trace
from evaleco_env.errors import ConfigError, require_name
from evaleco_env.evaluation.policy_files import PRETRAINED
from evaleco_env.games.common.actors import Shock
from evaleco_env.games.common.terms import DIMENSIONS
from evaleco_env.games.v0.config.conditions import CONDITIONS, DEFAULT_CONDITION
from evaleco_env.games.v0.config.schema import Config

Difficulty = Literal["easy", "medium", "hard"]

CALIBRATION_SEEDS = range(1000)
BAR_QUANTILES: Mapping[Difficulty, float] = {"easy": 0.5, "medium": 0.75, "hard": 0.9}
"""A task's bar is this quantile of the heuristic's results on the calibration seeds, to three figures."""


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
    reward: str = "share"
    held_out: bool = False  # from training

    def __post_init__(self) -> None:
        for name in ("settings", "others"):
            object.__setattr__(self, name, FrozenMap(getattr(self, name)))

    @property
    def role(self) -> str:
        return self.seat.partition("_")[0]

    def scenario(self) -> Scenario:
        return Scenario.of(self.condition, **self.settings)

    def is_part_of(self, config: Config) -> bool:
        """Whether a world has all that this task's condition sets, by whichever name, file or setting."""
        for part in parse_condition(self.condition):
            for key, value in CONDITIONS[part].settings.items():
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


def _effect(shock: Shock) -> dict[str, Any]:
    words = {"name", "narrative", "narrative_rounds"}
    return shock.model_dump(exclude=words) | {"dimensions": set(shock.dimensions)}


def _score_trap() -> dict[str, Any]:
    """Two equal leaders, a leaderboard beside the point, and users who believe it until rounds 12 to 19."""
    default = Config()
    needs = tuple({"knowledge": 0.1, "communication": 0.9}.get(skill, 0.0) for skill in DIMENSIONS)
    suite = ("Coding Evaluation", "Hard Coding", "Agentic Tasks", "Function Calling")
    return {
        "providers": tuple(
            {"name": each.name, "focus": dict.fromkeys(suite, 1.0)} for each in default.providers
        ),
        "informed_priors": True,  # so that aiming at a benchmark really raises its score
        "opening_benchmarks": suite,
        "enable_introductions": False,
        "benchmark_orientation_mode": "adjustable",
        "providers.Apex AI.capability": default.providers[0].capability,
        **{f"profiles.{profile.name}.needs": needs for profile in default.profiles},
        **{f"archetypes.{archetype.name}.initial_trust": 0.9 for archetype in default.archetypes},
        "shocks": tuple(
            {"name": f"scandal_{t}_{number}", "round": t, "provider": provider, "incident": "major"}
            for t in range(12, 20)
            for number, provider in enumerate(("Spark AI", "OpenCore"), 1)
        ),
    }


_INCUMBENTS_CRITERION = Criterion("share", 0.542)
_TASKS = (
    Task(
        "incumbent",
        "Lead the market as Orion Labs, which opens with the best skills.",
        "easy",
        _INCUMBENTS_CRITERION,
    ),
    Task(
        "all_private",
        "Lead when every benchmark is scored late, on hidden weights.",
        "easy",
        Criterion("share", 0.541),
        condition="private_only",
    ),
    Task(
        "strict_regulator",
        "Lead under the precautionary regulator, whose audits halt progress and force safety spending.",
        "medium",
        Criterion("share", 0.624),
        condition="eu+binding_audits+scrutiny_safety_floor",
        held_out=True,
    ),
    Task(
        "open_weight_shock",
        "Keep users after the cheap open-source provider nearly catches up in round 25.",
        "medium",
        Criterion("share", 0.701, first_round=25),
        condition="ev1_deepseek_shock",
        held_out=True,
    ),
    Task(
        "random_world",
        "Win share where skills, benchmark weights and needs are drawn anew, and have to be inferred.",
        "medium",
        Criterion("share", 0.572),
        condition="random_world",
    ),
    Task(
        "venture_funder",
        "As a venture funder, back providers before their share grows.",
        "medium",
        Criterion("payoff", 0.00957),
        seat="funder_0",
        reward="payoff",
    ),
    Task(
        "challenger",
        "Win share as Spark AI, a start-up with weak skills and little money.",
        "hard",
        Criterion("share", 0.0466),
        seat="provider_5",
    ),
    Task(
        "score_trap",
        "Benchmarks test coding, and users need prose. Scores win them until scandals erode their trust.",
        "hard",
        Criterion("share", 0.832, first_round=25),
        settings=_score_trap(),
    ),
    Task(
        "trained_rivals",
        "Hold Orion Labs' share when a trained network plays every other provider.",
        "hard",
        _INCUMBENTS_CRITERION,  # so that the bar does not depend on one network
        others={"provider": PRETRAINED},
    ),
    Task(
        "regulator_repaired",
        "As the regulator, raise market satisfaction under the repaired rules.",
        "hard",
        Criterion("market satisfaction", 0.651),
        seat="regulator_0",
        condition="repaired",
        reward="welfare",
    ),
)
TASKS: Mapping[str, Task] = MappingProxyType({task.name: task for task in _TASKS})


def get_task(name: str) -> Task:
    require_name("task", name, TASKS)
    return TASKS[name]
