"""What a sponsor gets and pays, how a sponsorship is handed on, and how a hidden one comes out."""

import math
from typing import Any

from evaleco_env.engine import luck
from evaleco_env.engine.compiled import rule
from evaleco_env.engine.records import Ints
from evaleco_env.games.common.vectors import dot
from evaleco_env.games.v0.config.schema import Config
from evaleco_env.games.v0.mechanisms.capture.rules import exposure_chance, report_exposure
from evaleco_env.games.v0.mechanisms.sponsorship import Fields, sponsored_benchmarks, sponsors
from evaleco_env.games.v0.rules.funders import BUDGET_UNITS_PER_DOLLAR
from evaleco_env.games.v0.rules.learning import learn_from_score
from evaleco_env.games.v0.rules.params import Params
from evaleco_env.games.v0.rules.state import ACTIVE, World
from evaleco_env.games.v0.rules.stories import NO_RISK, Story

STREAM = 18
EXPOSED = Story(24, -0.25, 0.8, NO_RISK, 3.0)  # as a major incident; `exposure_tone` sets the tone


def pack_params(params: Any, config: Config) -> None:
    params.has_sponsors = config.sponsorship != "none"
    params.sponsors_hide = config.sponsorship == "undisclosed"
    params.sponsors_rotate = config.sponsorship == "rotation"
    params.for_sponsorship[sponsored_benchmarks(config)] = True
    ways = max(len(sponsors(config)), 1) if config.sponsor_dilution else 1
    params.sponsor_extra_draws = math.ceil((config.premium_submissions_per_round - 1) / ways)
    params.sponsor_previews = math.ceil(config.premium_pre_access / ways)
    params.fee_per_sponsor = config.sponsorship_fee / ways


def pack_world(world: Any, config: Config) -> None:
    world.sponsorship.sponsor[sponsors(config)] = True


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
def launch(world: World, params: Params) -> None:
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
def investigate(world: World, params: Params) -> None:
    """Each hidden sponsorship may come out, on its own."""
    sponsorship = world.sponsorship
    chance = exposure_chance(params, sponsored_count(world), world.evaluator.active_count)
    draws = luck.stream(world, STREAM, 0)
    for b in range(len(sponsorship.known)):
        is_hidden = is_sponsored(world, b) and not sponsorship.known[b]
        sponsorship.came_out[b] = is_hidden and luck.uniform(draws, b) < chance
        if sponsorship.came_out[b]:
            sponsorship.known[b] = True
            world.evaluator.credibility[b] = params.exposed_benchmark_trust
            for p in range(params.roster_size):
                if sponsorship.sponsor[p]:
                    world.exposure.exposed_in[p] = world.t


@rule
def cover(world: World, params: Params, p: int) -> None:
    for came_out in world.sponsorship.came_out:
        if came_out and world.sponsorship.sponsor[p]:
            report_exposure(world, params, EXPOSED, p)
            break


@rule
def write_fields(view: Fields, world: World, listed: Ints) -> None:
    sponsorship, any_known = world.sponsorship, False
    for b in range(len(view.sponsored)):
        any_known |= sponsorship.known[b] != 0
        view.known_sponsored[b] = is_sponsored(world, b) and sponsorship.known[b] != 0
        view.sponsored[b] = is_sponsored(world, b)
        view.own_sponsorship[b] = sponsors_benchmark(world, listed[0], b)
    for place, p in enumerate(listed):
        view.known_sponsor[place] = any_known and sponsorship.sponsor[p] != 0
        view.sponsor[place] = sponsorship.sponsor[p]
