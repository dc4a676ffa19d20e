"""A config as the rules read it, and the world that each of its episodes starts from."""

from typing import Annotated, Any

import numpy as np

from evaleco_env.engine.records import Ints, Singles, Small
from evaleco_env.engine.terms import NONE
from evaleco_env.games.common.segments import relevances, segment_fractions, segments
from evaleco_env.games.common.shocks import ShockParams, pack_shocks
from evaleco_env.games.common.terms import FUNDER_TYPES, HOLDOUT_SHIFT, NEVER, PRIVACY_TYPES, TYPE_ON_RUNG
from evaleco_env.games.common.vectors import move_toward
from evaleco_env.games.v1.config import Config

OPENING_PORTFOLIO = (0.55, 0.15, 0.30)
OPENING_HAZARD, OPENING_POLISH, OPENING_ADOPTION = 0.05, 0.4, 0.4
BUDGET_UNITS_PER_DOLLAR = 5e-11  # a round, of what a funder deploys


class Params(ShockParams):
    # Copied from the config's settings of the same name.
    rounds: int
    enable_media: bool
    enable_funders: bool
    enable_regulators: bool
    enable_incidents: bool
    enable_introductions: bool
    capability_spread: float
    rnd_efficiency: float
    obsolescence: float
    spillover: float
    signal_noise: float
    flaw_rate: float
    repair_rate: float
    reading_noise: float
    incident_rate: float
    adoption_loss: float
    media_amplification: float
    naming_harm: float
    taste_spread: float
    taste_shift_probability: float
    polish_value: float
    experience_speed: float
    choice_sharpness: float
    benchmark_introduction_interval: int

    roster_size: int  # P. Loops up to this are not unrolled, which keeps a round's code small
    padded_pool: int  # likewise, so that they become vector instructions
    orientation_adjustable: bool
    scoring_interval: int
    public_weights: Annotated[Singles, "B D"]
    skill_weights: Annotated[Singles, "D padded_B"]  # the same, transposed
    in_pool: Annotated[Singles, "padded_B"]  # 0 in the padding
    scoring_weights: Annotated[Singles, "B D"]
    benchmark_type: Annotated[Small, "B"]
    fraction: Annotated[Singles, "padded_S"]  # of the market
    relevance: Annotated[Singles, "B padded_S"]
    opening_trust: Annotated[Singles, "padded_S"]
    mobility: Annotated[Singles, "padded_S"]  # how much of the way shares move in a round
    funder_type: Annotated[Small, "F"]
    funder_cooldown: Annotated[Ints, "F"]
    funder_budget: Annotated[Singles, "F"]


def public_weights(config: Config) -> np.ndarray:
    """[B, D]. A config's weights may sum to a little more or less than 1."""
    weights = np.array([each.weights for each in config.benchmarks])
    return weights / weights.sum(axis=1, keepdims=True)


def fill_params(params: Any, config: Config) -> None:
    params.roster_size, params.padded_pool = len(config.providers), len(params.in_pool)
    params.orientation_adjustable = config.benchmark_orientation_mode == "adjustable"
    params.scoring_interval = 1 if config.privacy == "public_only" else config.evaluation_lag
    params.benchmark_type = kind = PRIVACY_TYPES.index(TYPE_ON_RUNG[config.privacy])
    params.public_weights = weights = public_weights(config)
    params.skill_weights[:, : len(weights)], params.in_pool[: len(weights)] = weights.T, 1
    for row, benchmark in zip(weights, config.benchmarks, strict=True):
        move_toward(row, np.array(benchmark.holdout_anchor or row), HOLDOUT_SHIFT[kind])
    params.scoring_weights = weights

    archetypes = [each.archetype for each in segments(config)]
    params.fraction[: len(archetypes)] = segment_fractions(config)
    _fill_padded(params.relevance, relevances(config))
    _fill_padded(params.opening_trust, [each.initial_trust for each in archetypes])
    _fill_padded(params.mobility, [config.switching_speed * (1 - each.switching_cost) for each in archetypes])

    for f, funder in enumerate(config.funders):
        params.funder_type[f] = FUNDER_TYPES.index(funder.type)
        params.funder_cooldown[f] = funder.cooldown
        params.funder_budget[f] = funder.capital * funder.deployment_fraction * BUDGET_UNITS_PER_DOLLAR
    pack_shocks(params, config, range(len(config.providers)))


def fill_world(world: Any, config: Config) -> None:
    providers, consumers, market, regulator = world.providers, world.consumers, world.market, world.regulator
    skills = np.array([each.capability for each in config.providers])
    providers.capability = skills.mean(axis=0) if config.identical_providers else skills
    providers.direction = public_weights(config).mean(axis=0)
    providers.portfolio, providers.orientation = OPENING_PORTFOLIO, config.benchmark_orientation
    providers.hazard, providers.polish = OPENING_HAZARD, OPENING_POLISH
    _fill_padded(consumers.needs, np.transpose([each.needs for each in segments(config)]))
    _fill_padded(consumers.trust, [each.archetype.initial_trust for each in segments(config)])
    consumers.share = market.share = 1 / len(skills)
    market.adoption = market.mean_satisfaction = OPENING_ADOPTION
    regulator.lever = regulator.target = world.evaluator.introduced = world.evaluator.retired = NONE
    regulator.last_used = regulator.sanctioned_in = NEVER
    world.funders.price = 1.0  # any will do until it has bought


def _fill_padded(target: np.ndarray, by_segment: Any) -> None:
    target[:] = np.take(by_segment, range(target.shape[-1]), axis=-1, mode="clip")
