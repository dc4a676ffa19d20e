"""Sponsorship: a provider pays for an early look at some benchmarks, and for more attempts at them."""

from evaleco_env.engine import luck
from evaleco_env.engine.compiled import rule
from evaleco_env.games.common.vectors import dot
from evaleco_env.games.v0.rules import streams
from evaleco_env.games.v0.rules.exposure import exposure_chance
from evaleco_env.games.v0.rules.funders import BUDGET_UNITS_PER_DOLLAR
from evaleco_env.games.v0.rules.learning import learn_from_score
from evaleco_env.games.v0.rules.params import Params
from evaleco_env.games.v0.rules.state import ACTIVE, World


@rule
def sponsors_benchmark(world: World, p: int, b: int) -> bool:
    return world.sponsorship.sponsor[p] != 0 and is_sponsored(world, b)


@rule
def is_sponsored(world: World, b: int) -> bool:
    return world.sponsorship.sponsored[b] != 0 and world.evaluator.status[b] == ACTIVE


@rule
def sponsored_count(world: World) -> int:
    count = 0
    for b in range(len(world.evaluator.status)):
        count += is_sponsored(world, b)
    return count


@rule
def extra_draws(world: World, params: Params, p: int, b: int) -> int:
    return params.sponsor_extra_draws if sponsors_benchmark(world, p, b) else 0


@rule
def collect_fee(world: World, params: Params, p: int) -> float:
    """What a provider owes this round, in budget units. It goes to the evaluator's budget."""
    if not world.sponsorship.sponsor[p]:
        return 0.0
    fee = params.fee_per_sponsor * sponsored_count(world)
    world.evaluator.budget += fee / BUDGET_UNITS_PER_DOLLAR
    return fee


@rule
def launch_sponsorships(world: World, params: Params) -> None:
    """Attach the sponsors to those of their benchmarks that have just become active."""
    sponsorship = world.sponsorship
    for b in range(len(sponsorship.sponsored)):
        if params.for_sponsorship[b] and world.evaluator.status[b] == ACTIVE and not sponsorship.sponsored[b]:
            sponsorship.sponsored[b] = True
            give_pre_access(world, params, b)
            if not params.sponsors_hide:
                sponsorship.known[b] = True
                world.evaluator.credibility[b] = params.disclosed_benchmark_trust


@rule
def give_pre_access(world: World, params: Params, b: int) -> None:
    """The ordinary belief update, on the score that the public weights would give."""
    for p in range(params.roster_size):
        if world.sponsorship.sponsor[p]:
            preview = dot(world.providers.capability[p], world.evaluator.public_weights[b])
            for _ in range(params.sponsor_previews):
                learn_from_score(world, params, p, b, preview)


@rule
def rotate_sponsors(world: World, params: Params) -> None:
    """When a term ends, each sponsorship passes to the next provider in the roster that takes part."""
    if world.t % params.sponsor_rotation_period != 0:
        return
    sponsor, handed_on = world.sponsorship.sponsor, 0
    for p in range(len(sponsor)):
        if params.present[p]:
            handed_on = sponsor[p]  # so the first gets the last one's
    for p in range(len(sponsor)):
        if params.present[p]:
            sponsor[p], handed_on = handed_on, sponsor[p]
    for b in range(len(world.evaluator.status)):
        if is_sponsored(world, b):
            give_pre_access(world, params, b)


@rule
def investigate_sponsors(world: World, params: Params) -> None:
    """Each hidden sponsorship may come out, on its own."""
    sponsorship = world.sponsorship
    chance = exposure_chance(params, sponsored_count(world), world.evaluator.active_count)
    draws = luck.stream(world, streams.SPONSOR_EXPOSURE, 0)
    for b in range(len(sponsorship.known)):
        is_hidden = is_sponsored(world, b) and not sponsorship.known[b]
        sponsorship.came_out[b] = is_hidden and luck.uniform(draws, b) < chance
        if sponsorship.came_out[b]:
            sponsorship.known[b] = True
            world.evaluator.credibility[b] = params.exposed_benchmark_trust
            for p in range(params.roster_size):
                if sponsorship.sponsor[p]:
                    world.exposure.exposed_in[p] = world.t
