"""How a secret comes out and what that costs, and who gets the evaluator's trials."""

from typing import Any

from evaleco_env.engine import luck
from evaleco_env.engine.compiled import rule, scratch
from evaleco_env.engine.records import Ints
from evaleco_env.engine.terms import NONE
from evaleco_env.games.common.terms import NEVER
from evaleco_env.games.common.vectors import copy
from evaleco_env.games.v0.config.schema import Config
from evaleco_env.games.v0.mechanisms.capture import Fields
from evaleco_env.games.v0.rules.params import Params
from evaleco_env.games.v0.rules.state import World
from evaleco_env.games.v0.rules.stories import NO_RISK, Story, report

STREAM = 17
EXPOSED = Story(25, -0.25, 0.8, NO_RISK, 3.0)  # as a major incident; `exposure_tone` sets the tone


def pack_params(params: Any, config: Config) -> None:
    params.equal_rations = config.capacity_rule == "equal"


def pack_world(world: Any, config: Config) -> None:
    world.exposure.exposed_in = world.exposure.capture_exposed_in = NEVER


@rule
def exposure_chance(params: Params, involved: int, everyone: int) -> float:
    """The wider the practice, the harder reporters look."""
    return params.exposure_base_rate + params.investigative_pressure * involved / everyone


@rule
def faded(params: Params, rounds: int) -> float:
    """What is left of an exposure's effect."""
    return params.exposure_fade ** float(rounds)


@rule
def funding_left(world: World, params: Params, p: int) -> float:
    """Budgets are raised before anything comes out, so the full cut falls in the round after."""
    exposed_in = world.exposure.exposed_in[p]
    if exposed_in == NEVER:
        return 1.0
    return 1.0 - params.exposure_funding_cut * faded(params, world.t - exposed_in - 1)


@rule
def investigate(world: World, params: Params) -> None:
    """The sale of submissions comes out once, and taints those who are buying at the time."""
    exposure, submissions = world.exposure, world.providers.submissions
    subscribers = 0
    for count in submissions:
        subscribers += count > 1
    if exposure.capture_exposed_in == NEVER and subscribers > 0:
        draw = luck.uniform(luck.stream(world, STREAM, 0), 0)
        if draw < exposure_chance(params, subscribers, params.provider_count):
            exposure.capture_exposed_in = world.t
            for p in range(len(submissions)):
                if submissions[p] > 1:
                    exposure.exposed_in[p] = world.t
    if exposure.capture_exposed_in != NEVER:
        left = 1.0 - params.exposure_trust_decay * faded(params, world.t - exposure.capture_exposed_in)
        for s in range(len(world.consumers.trust)):
            world.consumers.trust[s] *= left


@rule
def cover(world: World, params: Params, p: int) -> None:
    if world.exposure.capture_exposed_in == world.t and world.providers.submissions[p] > 1:
        report_exposure(world, params, EXPOSED, p)


@rule
def report_exposure(world: World, params: Params, story: Story, p: int) -> None:
    report(world.media, Story(story.kind, params.exposure_tone, story.attention, story.risk, story.weight), p)


@rule
def ration_trials(world: World, params: Params) -> None:
    """Cut the orders down. Everyone keeps one trial, and each further one goes to the highest average."""
    providers = world.providers
    ordered = scratch(providers.submissions)
    copy(ordered, providers.submissions)
    copy(providers.submissions, params.present)
    for _ in range(params.evaluator_capacity - params.provider_count):
        winner, best_claim = NONE, -1.0
        for p in world.precedence:
            if providers.submissions[p] < ordered[p]:
                means = 1.0 if params.equal_rations else providers.revenue[p] + params.discretionary_budget[p]
                if means / providers.submissions[p] > best_claim:
                    winner, best_claim = p, means / providers.submissions[p]
        if winner == NONE:
            break
        providers.submissions[winner] += 1


@rule
def write_fields(view: Fields, world: World, listed: Ints) -> None:
    for place, p in enumerate(listed):
        exposed_in = world.exposure.exposed_in[p]
        view.exposure_recency[place] = 0.0 if exposed_in == NEVER else 1.0 / (1 + world.t - exposed_in)
