"""The order of a round, from the market's growth to the consumers' choice.

The regulator and the funders come after that. Their decisions arrive with the next step: see seats/step.py.
"""

from evaleco_env.engine.compiled import rule
from evaleco_env.games.v0.rules import exposure, media_shadow, sponsorship, transparency, verification
from evaleco_env.games.v0.rules.consumers import consumers_act, grow_market
from evaleco_env.games.v0.rules.evaluator import rank_providers, score_providers, set_up_benchmarks
from evaleco_env.games.v0.rules.funders import settle_payoffs
from evaleco_env.games.v0.rules.incidents import draw_incidents
from evaleco_env.games.v0.rules.learning import (
    broadcast,
    meet_opening_benchmarks,
    survey_users,
    update_beliefs,
)
from evaleco_env.games.v0.rules.media import media_publishes
from evaleco_env.games.v0.rules.params import Params
from evaleco_env.games.v0.rules.providers import providers_act
from evaleco_env.games.v0.rules.shocks import apply_shocks
from evaleco_env.games.v0.rules.state import World
from evaleco_env.games.v0.rules.suite import check_saturation, review_suite
from evaleco_env.games.v0.rules.variation import vary_world


@rule
def play_round(world: World, params: Params) -> None:
    grow_market(world, params)
    if world.t == 0:
        set_up_benchmarks(world, params)
        vary_world(world, params)
        meet_opening_benchmarks(world, params)
    else:
        apply_shocks(world, params)
        if params.sponsors_rotate:
            sponsorship.rotate_sponsors(world, params)
        providers_act(world, params)
    score_providers(world, params)
    rank_providers(world, params)
    check_saturation(world)
    review_suite(world, params)
    if params.has_sponsors:
        sponsorship.launch_sponsorships(world, params)
    survey_users(world, params)
    update_beliefs(world, params)
    broadcast(world, params)
    if world.t > 0:
        draw_incidents(world, params)
        bring_to_light(world, params)
    if params.enable_media:
        media_publishes(world, params)
    if params.media_trust > 0.0:
        media_shadow.pick_viral_stories(world, params)
    if params.enable_consumers:
        consumers_act(world, params)
    settle_payoffs(world, params)


@rule
def bring_to_light(world: World, params: Params) -> None:
    """What the case studies reveal in time for this round's news."""
    if params.capture_exposure:
        exposure.investigate_capture(world, params)
    if params.sponsors_hide:
        sponsorship.investigate_sponsors(world, params)
    if params.verifies:
        verification.verify_pledges(world, params)
    if params.covered_count > 0:
        transparency.disclose_safety(world, params)
