"""One step: the regulator, funders and evaluator close the round they saw, and the next is played."""

from typing import Any

from evaleco_env.engine.compiled import kernel
from evaleco_env.engine.terms import NONE
from evaleco_env.games.common.actions import lever_and_target
from evaleco_env.games.common.shocks import apply_shocks
from evaleco_env.games.v1.rules.consumers import consumers_choose, shift_tastes
from evaleco_env.games.v1.rules.evaluator import draw_leaderboard, rotate, score_providers
from evaleco_env.games.v1.rules.funders import settle_payoffs, take_allocations
from evaleco_env.games.v1.rules.incidents import run_risks
from evaleco_env.games.v1.rules.providers import develop, draw_skills, survey_users, take_plans
from evaleco_env.games.v1.rules.regulator import regulator_acts


@kernel(rows_per_thread=256)
def advance(
    start: int,
    stop: int,
    worlds: Any,  # [W] World
    all_params: Any,  # [configs] Params
    moving: Any,  # [W] bool
    provider_actions: Any,  # [W, P, entries]
    regulator_moves: Any,  # [W, 1]
    funder_actions: Any,  # [W, F, entries]
    evaluator_moves: Any,  # [W, 1]
) -> None:
    """Play the next round of every moving world. A new world takes no actions; a finished one stays."""
    for w in range(start, stop):
        world = worlds[w]
        params = all_params[world.params_index]
        if not moving[w] or world.t == params.rounds - 1:
            continue
        if world.t == NONE:
            world.t = 0
            draw_skills(world, params)
            draw_leaderboard(world)
        else:
            lever, target = lever_and_target(regulator_moves[w, 0], params.roster_size)
            regulator_acts(world, params, lever, target)
            take_allocations(world, params, funder_actions[w])
            rotate(world, params, evaluator_moves[w, 0])
            world.t += 1
            apply_shocks(world, params, 1.0)
            take_plans(world, params, provider_actions[w])
            develop(world, params)
            run_risks(world, params)
        shift_tastes(world, params)
        score_providers(world, params)
        consumers_choose(world, params)
        survey_users(world, params)
        settle_payoffs(world, params)
