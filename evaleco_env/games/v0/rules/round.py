"""A whole round, in order: `open_round`, the seats' decisions, then `close_round`.

The regulator and the funders decide on the round that they have seen, and the providers on the coming one.
So one step closes a round and opens the next, and the last round is never closed.
"""

from evaleco_env.engine.compiled import rule
from evaleco_env.engine.records import Floats
from evaleco_env.engine.terms import NONE
from evaleco_env.games.common.actions import lever_and_target
from evaleco_env.games.common.shocks import apply_shocks
from evaleco_env.games.common.stepping import stepper
from evaleco_env.games.v0.mechanisms.capture import rules as capture
from evaleco_env.games.v0.mechanisms.media_shadow import rules as media_shadow
from evaleco_env.games.v0.mechanisms.sponsorship import rules as sponsorship
from evaleco_env.games.v0.mechanisms.transparency import rules as transparency
from evaleco_env.games.v0.mechanisms.verification import rules as verification
from evaleco_env.games.v0.rules import consumers, evaluator, funders, learning, providers, suite
from evaleco_env.games.v0.rules.incidents import draw_incidents
from evaleco_env.games.v0.rules.media import media_publishes
from evaleco_env.games.v0.rules.params import Params
from evaleco_env.games.v0.rules.regulator import regulator_acts
from evaleco_env.games.v0.rules.state import World
from evaleco_env.games.v0.rules.variation import vary_world


@rule
def open_round(world: World, params: Params) -> None:
    consumers.grow_market(world, params)
    if world.t == 0:
        evaluator.set_up_benchmarks(world, params)
        vary_world(world, params)
        learning.meet_opening_benchmarks(world, params)
    else:
        apply_shocks(world, params, params.capability_ceiling)
        if params.sponsors_rotate:
            sponsorship.rotate_sponsors(world, params)
        providers.providers_act(world, params)

    evaluator.score_providers(world, params)
    evaluator.rank_providers(world, params)
    suite.check_saturation(world)
    suite.review_suite(world, params)
    if params.has_sponsors:
        sponsorship.launch(world, params)

    learning.survey_users(world, params)
    learning.update_beliefs(world, params)
    learning.broadcast(world, params)

    if world.t > 0:  # what happens, or comes to light, in time for this round's news
        draw_incidents(world, params)
        if params.capture_exposure:
            capture.investigate(world, params)
        if params.sponsors_hide:
            sponsorship.investigate(world, params)
        if params.verifies:
            verification.verify_pledges(world, params)
        if params.covered_count > 0:
            transparency.disclose_safety(world, params)
    if params.enable_media:
        media_publishes(world, params)
    if params.media_trust > 0.0:
        media_shadow.pick_viral_stories(world, params)

    if params.enable_consumers:
        consumers.consumers_act(world, params)
    funders.settle_payoffs(world, params)


@rule
def close_round(world: World, params: Params, move: int, allocations: Floats, suite_move: int) -> None:
    lever, target = lever_and_target(move, len(params.present))
    regulator_acts(world, params, lever, target)
    funders.take_allocations(world, params, allocations)
    suite.take_evaluator_move(world, params, suite_move)  # on the budget that its mask showed
    funders.pay_evaluator(world, params)


@rule
def step(
    world: World, params: Params, plans: Floats, move: int, allocations: Floats, suite_move: int
) -> None:
    if world.t != NONE:  # a new world takes no actions
        close_round(world, params, move, allocations, suite_move)
        providers.take_plans(world, params, plans)
    world.t += 1
    open_round(world, params)


advance = stepper(step, 128)  # fewer rows would pay when idle, but not beside torch's threads, which spin
