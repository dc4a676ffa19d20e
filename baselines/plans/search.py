"""The best constant action or fixed schedule that a search finds for a seat."""

from typing import Any

import numpy as np

from evaleco_env.engine.config.base import DEFAULT_CONDITION
from evaleco_env.engine.config.effects import require_effective
from evaleco_env.engine.config.scenario import ConfigLike, Scenario
from evaleco_env.engine.lineup import Policies, require_seated
from evaleco_env.engine.rewards import RewardChoice
from evaleco_env.engine.terms import DISCRETE_ROLES
from evaleco_env.errors import require_count

from .arena import Arena, Progress
from .optimisers import POPULATION, search_box, search_moves
from .schedule import Schedule

DEFAULT_BUDGET = 50_000
SMALLEST_BUDGET, LARGEST_BUDGET = 8 * POPULATION, 20_000_000


def search(
    seat: str = "provider_0",
    condition: str = DEFAULT_CONDITION,
    *,
    phases: int = 1,
    reward: RewardChoice | None = None,
    policies: Policies | None = None,
    config: ConfigLike = None,
    seed: int = 0,
    budget: int = DEFAULT_BUDGET,
    progress: Progress | None = None,
    **settings: Any,
) -> Schedule:
    """The schedule with the highest mean reward that about `budget` episodes find; one phase is a constant.

    `reward` is the seat's own, and `policies` play the other seats. `progress(episodes)` is called after each
    batch, with its size. The same `seed` gives the same schedule, and no episode's seed is below 2**62.
    """
    scenario = Scenario.of(condition, config, **settings)
    phases = require_count("phases", phases, 1, scenario.config.rounds - 1)
    budget = require_count("budget", budget, SMALLEST_BUDGET, LARGEST_BUDGET)
    seed = require_count("seed", seed, 0)
    require_effective([scenario], prompts=bool(policies))
    require_seated(policies or (), [scenario.config])
    arena = Arena(seat, scenario, seed, policies=policies, reward=reward, progress=progress)
    return arena.schedule(best_plan(arena, phases, budget))


def best_plan(arena: Arena, phases: int, budget: int) -> np.ndarray:
    role = arena.seat.role
    size = arena.seat.layout.action_sizes[role]
    if role in DISCRETE_ROLES:
        return search_moves(arena, range(size), phases, budget)
    return search_box(arena, np.zeros((phases, size)), budget)
