"""Ways to find a good plan within a budget of episodes."""

import math
from collections.abc import Callable, Sequence
from itertools import product

import numpy as np

from evaleco_env.games.common import NO_MOVE

from .scorer import PlanScorer

POPULATION, ELITE = 64, 16
FEWEST_GENERATIONS, MOST_GENERATIONS = 8, 48
FEWEST_SEEDS = 4  # for each candidate, unless that would leave too few generations
LEARNING_RATE = 0.7
SPREAD_LEARNING_RATE = 0.2  # slower, or noise would shrink the spread before the mean had moved
WHOLE_SPREAD, PHASE_SPREAD = 0.7, 0.5
FURTHEST_MEAN = 1.5  # beyond the box, so that most samples can sit exactly on its edge
RUN_OFF_SHARE = 0.3  # of a categorical search's budget
FINALISTS = 8
MOST_ENUMERATED = 64


def best_of(scorer: PlanScorer, plans: np.ndarray, budget: int) -> np.ndarray:
    """Successive halving: all plans play the same seeds, and the better half go on to more."""
    stages = math.ceil(math.log2(len(plans)))
    totals = np.zeros(len(plans))
    for _ in range(stages):
        seeds = max(1, budget // stages // len(plans))
        totals += seeds * scorer.score(plans, seeds)
        kept = _ranked(totals)[: math.ceil(len(plans) / 2)]
        plans, totals = plans[kept], totals[kept]
    return plans[0]


def search_box(
    scorer: PlanScorer,
    start: np.ndarray,
    budget: int,
    *,
    free: np.ndarray | slice = slice(None),
    reach: float = 1.0,
    constrain: Callable[[np.ndarray], np.ndarray] = lambda plans: plans,
) -> np.ndarray:
    """Cross-entropy search over the `free` entries of `start` [phases, entries]; `reach` scales its spread.

    A candidate is a shift of the whole plan plus one for each phase, so that what is good throughout the
    game is learnt from all phases at once.
    """
    mean = np.vstack([np.zeros(start.shape[1]), start])  # [1 + phases, entries]
    spread = np.zeros_like(mean)
    spread[0, free], spread[1:, free] = reach * WHOLE_SPREAD, reach * PHASE_SPREAD

    def plans_of(shifts: np.ndarray) -> np.ndarray:
        return constrain((shifts[:, :1] + shifts[:, 1:]).clip(-1, 1)).astype(np.float32)

    generations, seeds = _generations(budget)
    for _ in range(generations):
        noise = scorer.random.standard_normal((POPULATION // 2, *mean.shape))
        shifts = mean + spread * np.concatenate([noise, -noise])
        elite = shifts[_ranked(scorer.score(plans_of(shifts), seeds))[:ELITE]]
        spread += SPREAD_LEARNING_RATE * (np.sqrt(np.square(elite - mean).mean(axis=0)) - spread)
        mean += LEARNING_RATE * (elite.mean(axis=0) - mean)
        mean[1:] = (mean[0] + mean[1:]).clip(-FURTHEST_MEAN, FURTHEST_MEAN) - mean[0]
    return plans_of(mean[None])[0]


def search_moves(
    scorer: PlanScorer, moves: Sequence[int], phases: int, budget: int, *, may_idle: bool = True
) -> np.ndarray:
    """The best plan of these moves: among all if they are few, and else by categorical cross-entropy search.

    Without `may_idle`, the plan that never moves is no answer.
    """
    if len(moves) ** phases <= MOST_ENUMERATED:
        plans = np.array(list(product(moves, repeat=phases)))
    else:
        run_off = int(RUN_OFF_SHARE * budget)
        plans, budget = _likeliest_plans(scorer, np.array(moves), phases, budget - run_off), run_off
    return best_of(scorer, plans if may_idle else plans[(plans != NO_MOVE).any(axis=1)], budget)


def _likeliest_plans(scorer: PlanScorer, moves: np.ndarray, phases: int, budget: int) -> np.ndarray:
    """The likeliest plan after the search, and its likeliest neighbours, which differ by one move."""
    chances = np.full((phases, len(moves)), 1 / len(moves))
    generations, seeds = _generations(budget)
    for _ in range(generations):
        picks = np.column_stack([scorer.random.choice(len(moves), POPULATION, p=row) for row in chances])
        elite = picks[_ranked(scorer.score(moves[picks], seeds))[:ELITE]]
        chosen = (elite[:, :, None] == np.arange(len(moves))).mean(axis=0)
        chances += SPREAD_LEARNING_RATE * (chosen - chances)
    likeliest = chances.argmax(axis=1)
    plans = [likeliest]
    for phase, move in zip(*np.unravel_index(_ranked(chances.ravel()), chances.shape), strict=True):
        if move != likeliest[phase]:
            plans.append(np.where(np.arange(phases) == phase, move, likeliest))
    return moves[np.array(plans[:FINALISTS])]


def _generations(budget: int) -> tuple[int, int]:
    """How many generations a budget buys, and how many seeds each candidate plays."""
    trials = max(1, budget // POPULATION)
    seeds = max(1, min(FEWEST_SEEDS, trials // FEWEST_GENERATIONS), math.ceil(trials / MOST_GENERATIONS))
    return trials // seeds, seeds


def _ranked(scores: np.ndarray) -> np.ndarray:
    """Best first; of equals, the earlier."""
    return np.argsort(-scores, kind="stable")
