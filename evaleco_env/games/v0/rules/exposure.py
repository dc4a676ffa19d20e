"""Exposure: a paid advantage comes to light. It serves hidden sponsorship and evaluator capture."""

from evaleco_env.engine import luck
from evaleco_env.engine.compiled import rule
from evaleco_env.games.v0.rules import streams
from evaleco_env.games.v0.rules.params import Params
from evaleco_env.games.v0.rules.state import NEVER, World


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
def investigate_capture(world: World, params: Params) -> None:
    """The sale of submissions comes out once, and taints those who are buying at the time."""
    exposure, submissions = world.exposure, world.providers.submissions
    subscribers = 0
    for count in submissions:
        subscribers += count > 1
    if exposure.capture_exposed_in == NEVER and subscribers > 0:
        draw = luck.uniform(luck.stream(world, streams.CAPTURE_EXPOSURE, 0), 0)
        if draw < exposure_chance(params, subscribers, params.provider_count):
            exposure.capture_exposed_in = world.t
            for p in range(len(submissions)):
                if submissions[p] > 1:
                    exposure.exposed_in[p] = world.t
    if exposure.capture_exposed_in != NEVER:
        left = 1.0 - params.exposure_trust_decay * faded(params, world.t - exposure.capture_exposed_in)
        for s in range(len(world.consumers.trust)):
            world.consumers.trust[s] *= left
