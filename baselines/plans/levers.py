"""For each lever of a seat, the best use found and the best plan that leaves it at its minimum.

The best use is the best four-phase plan found, and the minimum is:
- for R&D, safety or product, that entry at -1, with the other two scaled up as far as the box allows;
- for focus, equal levels; for a declaration, the truth; for an adjustable orientation, 0.05;
- for the regulator, doing nothing, against the best plan that tries the lever, which can show a loss;
- for a funder, spending nothing.

With a provider's lever at its minimum the portfolio is searched again, and so is the best plan's. The
searches are small, so all levers together can come out below a single one.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from evaleco_env import Seat
from evaleco_env.evaluation import Objective
from evaleco_env.games.common import (
    AREAS,
    FOCUS_AT,
    LEVERS,
    NO_MOVE,
    ORIENTATION_AT,
    area_ranges,
    has_declarations,
    lever_and_target,
)

from .optimisers import best_of, search_box, search_moves
from .scorer import PlanScorer
from .search import best_plan
from .wording import AREA_NAMES

PHASES = 4
ADJUSTABLE_ORIENTATION = "bm_orientation_adjustable"
PORTFOLIO = slice(0, ORIENTATION_AT)
NEARBY = 0.7  # the reach of a search that starts from a good plan

# Episodes for each search, at an effort of 1.
WHOLE_PLAN, PORTFOLIO_AGAIN, ORIENTATION, RUN_OFF, REGULATION, ALLOCATION = 8192, 1536, 2048, 512, 4096, 3072


class Contrast(NamedTuple):
    lever: str
    scorer: PlanScorer
    best: np.ndarray | None  # None is the heuristic
    minimum: np.ndarray


def at_minimum(plans: np.ndarray, lever: str, seat: Seat) -> np.ndarray:
    """A provider's plans [..., entries] with a lever as low as it goes; for `declaration`, at the truth.

    The engine divides the portfolio by its sum, so the other two areas grow, in their ratio, until one of
    them meets the edge of the box.
    """
    plans = plans.copy()
    if lever not in AREAS:
        plans[..., seat.layout.action_slices["provider"][lever]] = 0 if lever == "declaration" else -1
        return plans
    others = [at for at, area in enumerate(AREAS) if area != lever]
    low, high = np.array(area_ranges(seat.safety_floor))[others].T
    levels = low + (high - low) * (plans[..., others] + 1) / 2
    levels /= (levels / high).max(axis=-1, keepdims=True)
    plans[..., others] = (2 * (levels - low) / (high - low) - 1).clip(-1, 1)
    plans[..., AREAS.index(lever)] = -1
    return plans


def provider_contrasts(objective: Objective, seed: int, effort: float) -> Iterator[Contrast]:
    """A plan with a lever at its minimum is a use of that lever too, so it may turn out to be the best."""
    scorer = PlanScorer(objective, seed)
    first = best_plan(scorer, PHASES, int(effort * WHOLE_PLAN))
    levers = [*AREAS, "focus", *["declaration"] * has_declarations(scorer.seat.layout)]
    minima = {lever: _searched_again(scorer, first, lever, effort) for lever in levers}
    finalists = np.array([_searched_again(scorer, first, None, effort), *minima.values()])
    best = best_of(scorer, finalists, int(effort * RUN_OFF * 3))
    for lever, minimum in minima.items():
        yield Contrast(AREA_NAMES.get(lever, lever), scorer, best, minimum)

    if ADJUSTABLE_ORIENTATION not in objective.game.conditions:
        return
    scorer, start = PlanScorer(objective.plus(ADJUSTABLE_ORIENTATION), seed), best.copy()
    start[:, ORIENTATION_AT] = 0
    oriented = search_box(scorer, start, int(effort * ORIENTATION), free=slice(0, FOCUS_AT), reach=NEARBY)
    minimum = _searched_again(scorer, oriented, "orientation", effort)
    best = best_of(scorer, np.array([oriented, minimum]), int(effort * RUN_OFF))
    yield Contrast("orientation", scorer, best, minimum)


def _searched_again(scorer: PlanScorer, plan: np.ndarray, lever: str | None, effort: float) -> np.ndarray:
    """With any `lever` at its minimum: the better of `plan` as it is and with a new portfolio."""
    constrain = np.copy if lever is None else partial(at_minimum, lever=lever, seat=scorer.seat)
    start = constrain(plan)
    budget = int(effort * PORTFOLIO_AGAIN)
    found = search_box(scorer, start, budget, free=PORTFOLIO, reach=NEARBY, constrain=constrain)
    return best_of(scorer, np.array([start, found]), int(effort * RUN_OFF))


def regulator_contrasts(objective: Objective, seed: int, effort: float) -> Iterator[Contrast]:
    """Never moving does not count as a use, so a lever that only does harm shows a loss."""
    scorer, budget = PlanScorer(objective, seed), int(effort * REGULATION)
    idle = np.full(PHASES, NO_MOVE)
    moves = range(scorer.size)
    providers = len(scorer.seat.provider_names)
    found = []
    for lever, name in enumerate(LEVERS):
        own = [move for move in moves if lever_and_target(move, providers)[0] == lever]
        found.append(search_moves(scorer, [NO_MOVE, *own], PHASES, budget, may_idle=False))
        yield Contrast(name, scorer, found[-1], idle)
    found.append(search_moves(scorer, moves, PHASES, budget, may_idle=False))
    yield Contrast("all levers", scorer, best_of(scorer, np.array(found), budget), idle)
    yield Contrast("the heuristic", scorer, None, idle)


def funder_contrasts(objective: Objective, seed: int, effort: float) -> Iterator[Contrast]:
    scorer = PlanScorer(objective, seed)
    best = best_plan(scorer, PHASES, int(effort * ALLOCATION))
    yield Contrast(f"allocation ({scorer.seat.funder_type})", scorer, best, np.full_like(best, -1))


CONTRASTS = {"provider": provider_contrasts, "regulator": regulator_contrasts, "funder": funder_contrasts}
