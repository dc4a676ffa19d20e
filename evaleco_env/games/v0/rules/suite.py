"""The life of a benchmark: saturation, introduction and retirement."""

from evaleco_env.engine import luck
from evaleco_env.engine.compiled import rule
from evaleco_env.engine.records import Ints
from evaleco_env.engine.terms import NONE
from evaleco_env.games.common import actions
from evaleco_env.games.common.terms import DYNAMIC, RANDOMIZED_POOL
from evaleco_env.games.v0.rules import streams
from evaleco_env.games.v0.rules.learning import meet_benchmark
from evaleco_env.games.v0.rules.params import Params
from evaleco_env.games.v0.rules.state import ACTIVE, RETIRED, Evaluator, World

FLAT_BELOW = 0.005
FLAT_ROUNDS_TO_SATURATE = 3
RIPENING_ROUNDS = 2
INTRODUCTION_COST = 50_000.0  # dollars, to a company evaluator


@rule
def check_saturation(world: World) -> None:
    evaluator = world.evaluator
    for place in range(evaluator.active_count):
        b = evaluator.active[place]
        if evaluator.saturated_in[b] != NONE:
            evaluator.timer[b] = max(evaluator.timer[b] - 1, 0)
            continue
        top = 0.0
        for p in range(len(evaluator.composite)):
            top = max(top, evaluator.score[p, b])
        # `evaluator.introduced` is still last round's: that benchmark has no earlier top score.
        is_flat = world.t > 0 and b != evaluator.introduced and top - evaluator.top_score[b] < FLAT_BELOW
        evaluator.flat_rounds[b] = evaluator.flat_rounds[b] + 1 if is_flat else 0
        evaluator.top_score[b] = top
        if top >= 1.0 or evaluator.flat_rounds[b] >= FLAT_ROUNDS_TO_SATURATE:
            evaluator.saturated_in[b] = world.t
            evaluator.timer[b] = RIPENING_ROUNDS


@rule
def is_ripe(evaluator: Evaluator, b: int) -> bool:
    """Saturated for long enough to call for a new benchmark."""
    return evaluator.saturated_in[b] != NONE and evaluator.timer[b] == 0


@rule
def review_suite(world: World, params: Params) -> None:
    """Introduce at most one benchmark, or carry out a dynamic evaluator's move."""
    evaluator = world.evaluator
    evaluator.introduced = evaluator.introduced_for = evaluator.retired = NONE
    arrival = evaluator.ordered_in if params.mode == DYNAMIC else scheduled_arrival(world, params)
    departure = evaluator.ordered_out
    evaluator.ordered_in = evaluator.ordered_out = NONE
    if arrival != NONE and evaluator.active_count >= params.max_benchmarks:
        departure = first_to_retire(evaluator)
    if departure != NONE:
        retire(evaluator, departure)
    if arrival != NONE:
        introduce(world, params, arrival)


@rule
def can_introduce(world: World, params: Params) -> bool:
    affordable = not params.evaluator_as_company or world.evaluator.budget >= INTRODUCTION_COST
    return affordable and world.evaluator.queue_count > 0


@rule
def scheduled_arrival(world: World, params: Params) -> int:
    """The benchmark that saturation or the calendar brings in this round, or NONE."""
    evaluator, interval = world.evaluator, params.benchmark_introduction_interval
    if world.t == 0 or not can_introduce(world, params):
        return NONE
    for place in range(evaluator.active_count):
        b = evaluator.active[place]
        if is_ripe(evaluator, b):
            evaluator.introduced_for = b
            evaluator.timer[b] = RIPENING_ROUNDS
            break
    is_due = world.t % interval == 0 and world.t - evaluator.last_introduction >= interval
    if evaluator.introduced_for == NONE and not is_due:
        return NONE
    if params.mode == RANDOMIZED_POOL:
        draw = luck.uniform(luck.stream(world, streams.POOL_PICK, 0), 0)
        return evaluator.queue[int(draw * evaluator.queue_count)]
    return evaluator.queue[0]


@rule
def introduce(world: World, params: Params, b: int) -> None:
    evaluator = world.evaluator
    evaluator.queue_count = remove(evaluator.queue, evaluator.queue_count, b)
    evaluator.active[evaluator.active_count] = b
    evaluator.active_count += 1
    evaluator.status[b] = ACTIVE
    evaluator.introduced = b
    evaluator.last_introduction = world.t
    if params.evaluator_as_company:
        evaluator.budget -= INTRODUCTION_COST
    meet_benchmark(world, params, b)


@rule
def first_to_retire(evaluator: Evaluator) -> int:
    """The earliest to saturate; failing that, or on a tie, the highest top score; then the oldest."""
    chosen = evaluator.active[0]
    for place in range(1, evaluator.active_count):
        b = evaluator.active[place]
        mine, theirs = evaluator.saturated_in[b], evaluator.saturated_in[chosen]
        if mine == theirs:
            goes_first = evaluator.top_score[b] > evaluator.top_score[chosen]
        else:
            goes_first = mine != NONE and (theirs == NONE or mine < theirs)
        if goes_first:
            chosen = b
    return chosen


@rule
def retire(evaluator: Evaluator, b: int) -> None:
    evaluator.active_count = remove(evaluator.active, evaluator.active_count, b)
    evaluator.status[b] = RETIRED
    evaluator.scored[b] = False
    evaluator.retired = b


@rule
def remove(entries: Ints, count: int, unwanted: int) -> int:
    """Take one value out of the first `count` entries, keeping their order. Returns the new count."""
    kept = 0
    for place in range(count):
        if entries[place] != unwanted:
            entries[kept] = entries[place]
            kept += 1
    return kept


@rule
def review_is_next(world: World, params: Params) -> bool:
    """Whether a dynamic evaluator may move now. Its move is carried out in the coming round."""
    coming = world.t + 1
    on_schedule = coming % params.benchmark_introduction_interval == 0 and coming < params.rounds
    return params.mode == DYNAMIC and on_schedule


@rule
def may_introduce(world: World, params: Params, b: int) -> bool:
    if review_is_next(world, params) and can_introduce(world, params):
        for place in range(world.evaluator.queue_count):
            if world.evaluator.queue[place] == b:
                return True
    return False


@rule
def may_retire(world: World, params: Params, b: int) -> bool:
    evaluator = world.evaluator
    return review_is_next(world, params) and evaluator.status[b] == ACTIVE and evaluator.active_count > 1


@rule
def take_evaluator_move(world: World, params: Params, move: int) -> None:
    evaluator = world.evaluator
    if params.mode != DYNAMIC or move == actions.NO_MOVE:
        return
    if is_legal_evaluator_move(world, params, move):
        evaluator.ordered_in, evaluator.ordered_out = actions.arrival_and_departure(
            move, len(evaluator.status)
        )
    else:
        evaluator.masked_moves += 1


@rule
def is_legal_evaluator_move(world: World, params: Params, move: int) -> bool:
    arrival, departure = actions.arrival_and_departure(move, len(world.evaluator.status))
    if arrival != NONE:
        return may_introduce(world, params, arrival)
    return departure == NONE or may_retire(world, params, departure)
