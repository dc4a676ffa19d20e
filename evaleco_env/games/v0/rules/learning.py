"""What providers learn: their users' needs, and what each benchmark rewards."""

import math

from evaleco_env.engine import luck
from evaleco_env.engine.compiled import rule, scratch
from evaleco_env.engine.lanes import long_dot
from evaleco_env.games.common.sizes import SKILLS
from evaleco_env.games.common.vectors import as_recorded, copy, dot, move_toward, normalize
from evaleco_env.games.v0.rules import streams
from evaleco_env.games.v0.rules.params import Params
from evaleco_env.games.v0.rules.state import ACTIVE, World

SIGNAL_NOISE = 0.05
LEAST_SURVEYED_SHARE = 0.01
BROADCAST_RATE = 0.30


@rule
def survey_users(world: World, params: Params) -> None:
    """Draw each provider's consumer signal. The fewer its users, the noisier it is."""
    for p in range(params.roster_size):
        if not params.present[p]:
            continue
        signal = world.providers.signal[p]
        signal[:] = 0.0
        share = as_recorded(world.market.previous_share[p])
        if params.enable_consumers and share > 0.0:
            average_user_needs(world, params, p)
            noise = SIGNAL_NOISE / math.sqrt(max(share, LEAST_SURVEYED_SHARE))
            draws = luck.stream(world, streams.CONSUMER_SIGNAL, p)
            for d in range(len(signal)):
                signal[d] += noise * luck.normal(draws, d)
        normalize(signal)


@rule
def average_user_needs(world: World, params: Params, p: int) -> None:
    """Fill a zeroed signal with segments' needs, weighted by the provider's share in each."""
    consumers, signal = world.consumers, world.providers.signal[p]
    weight = scratch(consumers.fraction)
    if params.size_weighted_signal:
        copy(weight, consumers.fraction)
    else:
        weight[:] = 1.0
    surveyed = long_dot(weight, consumers.share[p])
    for s in range(len(weight)):
        weight[s] *= consumers.share[p, s]
    for d in range(SKILLS):
        signal[d] = long_dot(weight, consumers.needs[d]) / surveyed if surveyed > 0.0 else 0.0


@rule
def meet_opening_benchmarks(world: World, params: Params) -> None:
    """Beliefs about these otherwise start uniform."""
    if params.informed_priors:
        for p in range(params.roster_size):
            if params.present[p]:
                for place in range(world.evaluator.active_count):
                    form_prior(world, params, p, world.evaluator.active[place])


@rule
def meet_benchmark(world: World, params: Params, b: int) -> None:
    """Give each provider a focus and a prior for a new benchmark, unless its roster entry had a focus."""
    providers, evaluator = world.providers, world.evaluator
    for p in range(params.roster_size):
        was_expected = providers.focus[p, b] > 0.0
        if not params.present[p] or (was_expected and not params.informed_priors):
            continue
        if not was_expected:
            providers.focus[p, b] = mean_focus(world, p)
        form_prior(world, params, p, b)
        if providers.submissions[p] > 1:
            move_toward(providers.belief[p, b], evaluator.scoring_weights[b], params.early_access_factor)


@rule
def mean_focus(world: World, p: int) -> float:
    levels, entries = 0.0, 0
    for level in world.providers.focus[p]:
        levels += level
        entries += level > 0.0
    return levels / entries


@rule
def form_prior(world: World, params: Params, p: int, b: int) -> None:
    """A noisy reading of the public weights, whatever the benchmark is really scored on."""
    belief = world.providers.belief[p, b]
    draws = luck.branch(luck.stream(world, streams.PRIOR, p), b)
    for d in range(len(belief)):
        belief[d] = world.evaluator.public_weights[b, d] + params.sigma_prior * luck.normal(draws, d)
    normalize(belief)
    world.providers.has_belief[p, b] = True


@rule
def update_beliefs(world: World, params: Params) -> None:
    evaluator = world.evaluator
    for p in range(params.roster_size):
        if not params.present[p]:
            continue
        for b in range(len(evaluator.scored)):
            if evaluator.scored[b]:
                learn_from_score(world, params, p, b, evaluator.score[p, b])


@rule
def learn_from_score(world: World, params: Params, p: int, b: int, score: float) -> None:
    """Move a belief along the provider's own skills, by how far the score surprised it."""
    capability, belief = world.providers.capability[p], world.providers.belief[p, b]
    step = params.belief_learning_rate[p] * (score - dot(capability, belief))
    moved = scratch(SKILLS)
    for d in range(SKILLS):
        moved[d] = belief[d] + step * capability[d]
    normalize(moved)
    copy(belief, moved)
    world.providers.has_belief[p, b] = True


@rule
def broadcast(world: World, params: Params) -> None:
    """Open weights show rivals what the public benchmarks reward, the more so the more they are used."""
    providers, evaluator = world.providers, world.evaluator
    for source in range(params.roster_size):
        rate = BROADCAST_RATE * params.openness[source] * as_recorded(world.market.share[source])
        if rate == 0.0:
            continue
        for p in range(params.roster_size):
            for b in range(len(evaluator.status)):
                if p != source and evaluator.status[b] == ACTIVE and providers.has_belief[p, b]:
                    move_toward(providers.belief[p, b], evaluator.public_weights[b], rate)
