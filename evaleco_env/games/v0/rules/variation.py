"""What is drawn once, as an episode opens. In the paper's conditions nothing is."""

import math

from evaleco_env.engine import luck
from evaleco_env.engine.compiled import rule
from evaleco_env.games.common.vectors import clip, normalize
from evaleco_env.games.v0.rules import streams
from evaleco_env.games.v0.rules.params import Params
from evaleco_env.games.v0.rules.state import World


@rule
def vary_world(world: World, params: Params) -> None:
    evaluator = world.evaluator
    if params.random_tie_breaks:
        luck.shuffle(world.precedence, luck.stream(world, streams.PRECEDENCE, 0))
    if params.capability_spread > 0.0:
        vary_capabilities(world, params)
    if params.needs_spread > 0.0:
        vary_needs(world, params)
    if params.shuffle_weights:
        shuffle_weights(world)
    if params.shuffle_arrivals:
        luck.shuffle(evaluator.queue[: evaluator.queue_count], luck.stream(world, streams.ARRIVAL_ORDER, 0))


@rule
def vary_capabilities(world: World, params: Params) -> None:
    """One draw moves all of a provider's skills, and one more moves each. Identical providers stay so."""
    for p in range(params.roster_size):
        if params.present[p]:
            capability = world.providers.capability[p]
            draws = luck.stream(world, streams.OPENING_SKILLS, 0 if params.identical_providers else p)
            overall = luck.normal(draws, len(capability))
            for d in range(len(capability)):
                shift = params.capability_spread * (overall + luck.normal(draws, d))
                capability[d] = clip(capability[d] + shift, 0.0, params.capability_ceiling)


@rule
def vary_needs(world: World, params: Params) -> None:
    """The whole market's taste for each skill is drawn. Draws for single segments would average out."""
    needs, draws = world.consumers.needs, luck.stream(world, streams.TASTES, 0)
    for d in range(len(needs)):
        taste = math.exp(params.needs_spread * luck.normal(draws, d))
        for s in range(len(needs[d])):
            needs[d, s] *= taste
    for s in range(len(world.consumers.fraction)):
        normalize(needs[:, s])


@rule
def shuffle_weights(world: World) -> None:
    """A benchmark stays as narrow as it was, and its holdout as far away, but its name says nothing."""
    evaluator = world.evaluator
    for b in range(len(evaluator.status)):
        order = luck.stream(world, streams.WEIGHT_ORDER, b)
        luck.shuffle(evaluator.public_weights[b], order)
        luck.shuffle(evaluator.scoring_weights[b], order)
