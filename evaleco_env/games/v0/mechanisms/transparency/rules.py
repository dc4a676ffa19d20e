"""When disclosures are made, and what users and the media make of them."""

from typing import Any

from evaleco_env.engine.compiled import rule
from evaleco_env.engine.records import Floats, Ints
from evaleco_env.games.common.terms import NEVER, SAFETY, SAFETY_DIMENSION, TIE_MARGIN
from evaleco_env.games.common.vectors import total
from evaleco_env.games.v0.config.schema import Config
from evaleco_env.games.v0.mechanisms.transparency import Fields, covered_providers
from evaleco_env.games.v0.rules.params import Params
from evaleco_env.games.v0.rules.state import World
from evaleco_env.games.v0.rules.stories import NO_RISK, Story, report

SAFETY_CUT = Story(27, -0.10, 0.5, NO_RISK, 1.0)  # as losing users
SAFETY_RAISED = Story(28, +0.10, 0.5, NO_RISK, 1.0)
NEWSWORTHY_FALL = 0.05


def pack_params(params: Any, config: Config) -> None:
    covered = covered_providers(config)
    params.covered[covered], params.covered_count = True, len(covered)
    params.disclosure_displaces_experience = config.transparency_weight_from == "experience"


def pack_world(world: Any, config: Config) -> None:
    world.disclosures.published_in = NEVER


@rule
def disclose_safety(world: World, params: Params) -> None:
    """Note this round's allocations, and publish their mean when the interval ends."""
    disclosures, interval = world.disclosures, params.transparency_disclosure_interval
    disclosures.change[:] = 0.0
    for p in range(params.roster_size):
        disclosures.unpublished[p] += params.covered[p] * world.providers.portfolio[p, SAFETY]
    if world.t % interval != 0:
        return
    for p in range(params.roster_size):
        mean = disclosures.unpublished[p] / interval
        disclosures.change[p] = 0.0 if disclosures.published_in == NEVER else mean - disclosures.safety[p]
        disclosures.safety[p] = mean
    disclosures.unpublished[:] = 0.0
    disclosures.published_in = world.t


@rule
def has_disclosed(world: World, params: Params, p: int) -> bool:
    return params.covered[p] != 0 and world.disclosures.published_in != NEVER


@rule
def inform(
    world: World, params: Params, p: int, standing: Floats, on_scores: Floats, expected: Floats
) -> None:
    """Give a disclosure its weight in `expected` [S], out of that of the scores or of experience."""
    consumers, disclosed = world.consumers, world.disclosures.safety[p]
    usual = total(world.disclosures.safety) / params.covered_count
    for s in range(len(expected)):
        need = consumers.needs[SAFETY_DIMENSION, s]
        weight, displaced = on_scores[s] * need, standing[s]
        if params.disclosure_displaces_experience:
            weight, displaced = min(weight, 1.0 - on_scores[s]), consumers.experience[p, s]
        if params.disclosure_is_relative:
            expected[s] += weight * need * (disclosed - usual)
        else:
            expected[s] += weight * (disclosed * need - displaced)


@rule
def cover(world: World, params: Params, p: int) -> None:
    if world.disclosures.change[p] > params.disclosure_praise_above + TIE_MARGIN:
        report(world.media, SAFETY_RAISED, p)
    if world.disclosures.change[p] < -NEWSWORTHY_FALL - TIE_MARGIN:
        report(world.media, SAFETY_CUT, p)


@rule
def write_fields(view: Fields, world: World, params: Params, listed: Ints) -> None:
    for place, p in enumerate(listed):
        view.covered[place] = params.covered[p]
        view.disclosed_safety[place] = world.disclosures.safety[p]
