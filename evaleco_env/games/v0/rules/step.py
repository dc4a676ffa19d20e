"""One step: the regulator and funders close the round they saw, then the providers open the next."""

from typing import Any

from evaleco_env.engine.compiled import kernel, rule, scratch
from evaleco_env.engine.records import Floats
from evaleco_env.engine.terms import NONE
from evaleco_env.games.common import actions
from evaleco_env.games.common.actions import to_level
from evaleco_env.games.common.terms import DYNAMIC, FOCUS_RANGE
from evaleco_env.games.common.vectors import normalize
from evaleco_env.games.v0.rules import funders, suite
from evaleco_env.games.v0.rules.params import Params
from evaleco_env.games.v0.rules.regulator import regulator_acts
from evaleco_env.games.v0.rules.round import play_round
from evaleco_env.games.v0.rules.state import World


@kernel(rows_per_thread=128)  # fewer would pay when idle, but not beside torch's threads, which spin
def advance(
    start: int,
    stop: int,
    worlds: Any,  # [W] World
    all_params: Any,  # [configs] Params
    moving: Any,  # [W] bool
    provider_actions: Floats,  # [W, P, entries]
    regulator_moves: Any,  # [W, 1]
    funder_actions: Floats,  # [W, F, entries]
    evaluator_moves: Any,  # [W, 1]
) -> None:
    """Play the next round of every moving world. A new world takes no actions; a finished one stays."""
    for w in range(start, stop):
        world = worlds[w]
        params = all_params[world.params_index]
        if not moving[w] or world.t == params.rounds - 1:
            continue
        if world.t != NONE:
            lever, target = actions.lever_and_target(regulator_moves[w, 0], len(params.present))
            regulator_acts(world, params, lever, target)
            take_allocations(world, params, funder_actions[w])
            take_evaluator_move(world, params, evaluator_moves[w, 0])  # on the budget that its mask showed
            funders.pay_evaluator(world, params)
            take_plans(world, params, provider_actions[w])
        world.t += 1
        play_round(world, params)


@rule
def take_allocations(world: World, params: Params, entries: Floats) -> None:
    for f in range(len(params.funder_type)):
        if funders.is_deciding(world, params, f):
            weights = scratch(world.media.attention)  # [R]
            for recipient in range(len(weights)):
                weights[recipient] = to_level(entries[f, recipient], actions.WEIGHT_RANGE)
            funders.allocate(
                world, params, f, weights, to_level(entries[f, len(weights)], actions.WEIGHT_RANGE)
            )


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
        return suite.may_introduce(world, params, arrival)
    return departure == NONE or suite.may_retire(world, params, departure)


@rule
def take_plans(world: World, params: Params, entries: Floats) -> None:
    providers = world.providers
    for p in range(params.roster_size):
        if not params.present[p]:
            continue
        for area, limits in enumerate(actions.area_ranges(params.safety_floor[p])):
            providers.portfolio[p, area] = to_level(entries[p, area], limits)
        normalize(providers.portfolio[p])
        if params.orientation_adjustable:
            providers.orientation[p] = to_level(entries[p, actions.ORIENTATION_AT], actions.ORIENTATION_RANGE)
        for b in range(len(providers.focus[p])):
            level = to_level(entries[p, actions.FOCUS_AT + b], FOCUS_RANGE)
            providers.focus[p, b] = level if providers.focus[p, b] > 0.0 else 0.0
        if params.safety_declarations:
            promise = entries[p, actions.FOCUS_AT + len(providers.focus[p])]
            world.pledges.declared[p] = to_level(promise, actions.DECLARATION_RANGE)
