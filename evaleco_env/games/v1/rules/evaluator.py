"""The leaderboard: three benchmarks, which rotate, and the scores on them."""

from evaleco_env.engine import luck
from evaleco_env.engine.compiled import rule, scratch
from evaleco_env.engine.terms import NONE
from evaleco_env.games.common.actions import NO_MOVE, arrival_and_departure
from evaleco_env.games.common.sizes import SKILLS
from evaleco_env.games.v1.config import LISTED
from evaleco_env.games.v1.rules.arithmetic import ONE, ZERO
from evaleco_env.games.v1.rules.params import Params
from evaleco_env.games.v1.rules.state import POOL_PICK, World


@rule
def draw_benchmark(world: World, purpose: int) -> int:
    """Any that is not listed."""
    is_listed, draws, attempt = world.evaluator.is_listed, luck.stream(world, POOL_PICK, purpose), 0
    while True:
        b = int(luck.uniform(draws, attempt) * len(is_listed))
        if not is_listed[b]:
            return b
        attempt += 1


@rule
def draw_leaderboard(world: World) -> None:
    for place in range(LISTED):
        world.evaluator.listed[place] = b = draw_benchmark(world, place)
        world.evaluator.is_listed[b] = True


@rule
def until_rotation(world: World, params: Params) -> int:
    """In rounds: 1 if a benchmark will arrive in the next, whatever the evaluator does."""
    age = world.t - world.evaluator.rotated_in if params.enable_introductions else 0
    return params.benchmark_introduction_interval - age


@rule
def may_review(world: World, params: Params, seat: int) -> bool:
    is_ripe = 2 * (world.t + 1 - world.evaluator.rotated_in) >= params.benchmark_introduction_interval
    return params.enable_introductions and is_ripe and world.t < params.rounds - 1


@rule
def rotate(world: World, params: Params, move: int) -> None:
    """An arrival replaces the oldest, and a drawn one replaces a retirement. The list is never shorter."""
    evaluator = world.evaluator
    evaluator.introduced = evaluator.retired = NONE
    arrival, departure = arrival_and_departure(move, len(evaluator.is_listed))
    if move != NO_MOVE:
        fits = evaluator.is_listed[max(arrival, departure)] == (arrival == NONE)
        if not (fits and may_review(world, params, 0)):
            evaluator.masked_moves += 1
            move, arrival, departure = NO_MOVE, NONE, NONE
    if move == NO_MOVE and (until_rotation(world, params) > 1 or not params.enable_introductions):
        return
    evaluator.introduced = draw_benchmark(world, LISTED) if arrival == NONE else arrival
    evaluator.retired = evaluator.listed[0] if departure == NONE else departure
    evaluator.is_listed[evaluator.introduced], evaluator.is_listed[evaluator.retired] = True, False
    evaluator.rotated_in, kept = world.t + 1, 0
    for place in range(LISTED):
        evaluator.listed[kept] = b = evaluator.listed[place]
        kept += evaluator.is_listed[b]
    evaluator.listed[kept] = evaluator.introduced


@rule
def score_providers(world: World, params: Params) -> None:
    evaluator, is_due = world.evaluator, world.t % params.scoring_interval == 0
    composite, weights = scratch(evaluator.composite), scratch(evaluator.mean_weights)
    for place in range(LISTED):
        b, all_scores = evaluator.listed[place], ZERO
        for p in range(len(composite)):
            if is_due or b == evaluator.introduced:
                score = ZERO
                for d in range(SKILLS):
                    score += world.providers.capability[p, d] * params.scoring_weights[b, d]
                evaluator.score[p, b] = min(score, ONE)
            composite[p] += evaluator.score[p, b]
            all_scores += evaluator.score[p, b]
        evaluator.mean_score[place] = all_scores / len(composite)
        for d in range(SKILLS):
            weights[d] += params.public_weights[b, d]
    for p in range(len(composite)):
        evaluator.composite[p] = composite[p] / LISTED
    for d in range(SKILLS):
        evaluator.mean_weights[d] = weights[d] / LISTED
