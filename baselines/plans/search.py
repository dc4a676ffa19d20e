"""The best constant action or fixed schedule that a search finds for a seat."""

from typing import Any

import numpy as np

from evaleco_env import ConfigError
from evaleco_env.engine import DEFAULT_CONDITION, DISCRETE_ROLES, ConfigLike, Policies, RewardChoice
from evaleco_env.errors import require_count
from evaleco_env.evaluation import ALL_PROVIDERS, Objective

from .optimisers import POPULATION, search_box, search_moves
from .schedule import Schedule
from .scorer import PlanScorer, Progress

DEFAULT_BUDGET = 50_000
SMALLEST_BUDGET, LARGEST_BUDGET = 8 * POPULATION, 20_000_000


def search(
    seat: str | None = None,
    condition: str = DEFAULT_CONDITION,
    *,
    phases: int = 1,
    reward: RewardChoice | None = None,
    policies: Policies | None = None,
    config: ConfigLike = None,
    seed: int = 0,
    budget: int = DEFAULT_BUDGET,
    progress: Progress | None = None,
    **keywords: Any,
) -> Schedule:
    """The schedule with the highest mean reward that about `budget` episodes find; one phase is a constant.

    It takes `game`, `task`, `mechanisms` and settings as the Gymnasium environments do, and its
    default seat is the task's, or `provider_0`. `progress(episodes)` is called after each batch, with its
    size. The same `seed` gives the same schedule, and no episode's seed is below 2**62.
    """
    objective = objective_of(seat, condition, policies, config, {**keywords, "reward": reward})
    scorer = PlanScorer(objective, require_count("seed", seed, 0), progress)
    phases = require_count("phases", phases, 1, scorer.steps)
    return scorer.schedule(
        best_plan(scorer, phases, require_count("budget", budget, SMALLEST_BUDGET, LARGEST_BUDGET))
    )


def objective_of(
    seat: str | None, condition: str, policies: Policies | None, config: ConfigLike, keywords: dict[str, Any]
) -> Objective:
    named = {key: keywords.pop(key) for key in ("reward", "game", "task", "mechanisms") if key in keywords}
    objective = Objective(seat, [condition], opponents=policies, world=config, settings=keywords, **named)
    objective.require_effect()
    return objective


def best_plan(scorer: PlanScorer, phases: int, budget: int) -> np.ndarray:
    if scorer.objective.name == ALL_PROVIDERS:
        raise ConfigError("A search is for one seat, such as provider_0. For all, use search_together.")
    if scorer.seat.role in DISCRETE_ROLES:
        return search_moves(scorer, range(scorer.size), phases, budget)
    return search_box(scorer, np.zeros((phases, scorer.size)), budget)
