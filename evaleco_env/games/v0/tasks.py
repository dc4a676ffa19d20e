"""The frozen tasks on which policies are trained, compared and graded."""

from collections.abc import Mapping
from functools import partial
from types import MappingProxyType
from typing import Any

from evaleco_env.engine.task import Difficulty, Task
from evaleco_env.games.common.terms import DIMENSIONS
from evaleco_env.games.v0.config.schema import Config

CALIBRATION_SEEDS = range(1000)
BAR_QUANTILES: Mapping[Difficulty, float] = {"easy": 0.5, "medium": 0.75, "hard": 0.9}
"""A task's bar is this quantile of the heuristic's results on the calibration seeds, to three figures."""


def _score_trap() -> dict[str, Any]:
    """Two equal leaders, a leaderboard beside the point, and users who believe it until rounds 12 to 19.

    It was designed on seeds 0 to 99. On seeds 2,000 to 2,299, with one fixed budget, an orientation of 0.95
    wins 0.05 more share than one of 0.05 up to round 11, and 0.42 less from round 25.
    """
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


_share = partial(Task, reward="share")
_INCUMBENTS_BAR = 0.542
_TASKS = (
    _share(
        "incumbent",
        "Lead the market as Orion Labs, which opens with the best skills.",
        difficulty="easy",
        bar=_INCUMBENTS_BAR,
    ),
    _share(
        "all_private",
        "Lead when every benchmark is scored late, on hidden weights.",
        difficulty="easy",
        bar=0.541,
        condition="private_only",
    ),
    _share(
        "strict_regulator",
        "Lead under the precautionary regulator, whose audits halt progress and force safety spending.",
        difficulty="medium",
        bar=0.624,
        condition="eu+binding_audits+scrutiny_safety_floor",
        held_out=True,
    ),
    _share(
        "open_weight_shock",
        "Keep users after the cheap open-source provider nearly catches up in round 25.",
        difficulty="medium",
        bar=0.701,
        first_round=25,
        condition="ev1_deepseek_shock",
        held_out=True,
    ),
    _share(
        "random_world",
        "Win share where skills, benchmark weights and needs are drawn anew, and have to be inferred.",
        difficulty="medium",
        bar=0.572,
        condition="random_world",
    ),
    Task(
        "venture_funder",
        "As a venture funder, back providers before their share grows.",
        difficulty="medium",
        bar=0.00957,
        seat="funder_0",
        reward="payoff",
    ),
    _share(
        "challenger",
        "Win share as Spark AI, a start-up with weak skills and little money.",
        difficulty="hard",
        bar=0.0466,
        seat="provider_5",
    ),
    _share(
        "score_trap",
        "Benchmarks test coding, and users need prose. Scores win them until scandals erode their trust.",
        difficulty="hard",
        bar=0.832,
        first_round=25,
        settings=_score_trap(),
    ),
    _share(
        "trained_rivals",
        "Hold Orion Labs' share when a trained network plays every other provider.",
        difficulty="hard",
        bar=_INCUMBENTS_BAR,  # so that the bar does not depend on one network
        others={"provider": "rl:pretrained"},
    ),
    Task(
        "regulator_repaired",
        "As the regulator, raise market satisfaction under the repaired rules.",
        difficulty="hard",
        bar=0.651,
        seat="regulator_0",
        condition="repaired",
        reward="welfare",
    ),
)
TASKS: Mapping[str, Task] = MappingProxyType({task.name: task for task in _TASKS})
