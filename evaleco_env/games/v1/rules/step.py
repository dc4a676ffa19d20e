"""One step: the regulator, funders and evaluator close the round they saw, and the next is played."""

from evaleco_env.engine.compiled import rule
from evaleco_env.engine.records import Singles
from evaleco_env.engine.terms import NONE
from evaleco_env.games.common.actions import lever_and_target
from evaleco_env.games.common.shocks import apply_shocks
from evaleco_env.games.common.stepping import stepper
from evaleco_env.games.v1.rules.consumers import consumers_choose, shift_tastes
from evaleco_env.games.v1.rules.evaluator import draw_leaderboard, rotate, score_providers
from evaleco_env.games.v1.rules.funders import settle_payoffs, take_allocations
from evaleco_env.games.v1.rules.incidents import run_risks
from evaleco_env.games.v1.rules.params import Params
from evaleco_env.games.v1.rules.providers import develop, draw_skills, survey_users, take_plans
from evaleco_env.games.v1.rules.regulator import regulator_acts
from evaleco_env.games.v1.rules.state import World


@rule
def step(
    world: World, params: Params, plans: Singles, move: int, allocations: Singles, suite_move: int
) -> None:
    if world.t == NONE:  # a new world takes no actions
        world.t = 0
        draw_skills(world, params)
        draw_leaderboard(world)
    else:
        lever, target = lever_and_target(move, params.roster_size)
        regulator_acts(world, params, lever, target)
        take_allocations(world, params, allocations)
        rotate(world, params, suite_move)
        world.t += 1
        apply_shocks(world, params, 1.0)
        take_plans(world, params, plans)
        develop(world, params)
        run_risks(world, params)
    shift_tastes(world, params)
    score_providers(world, params)
    consumers_choose(world, params)
    survey_users(world, params)
    settle_payoffs(world, params)


advance = stepper(step, 256)
