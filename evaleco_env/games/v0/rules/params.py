"""`Params`: a config as the record that compiled rules read. Axis letters: see records.py."""

from typing import TYPE_CHECKING, Annotated, Any

import numpy as np

from evaleco_env.engine.records import Floats, Ints, Record, Small
from evaleco_env.engine.terms import NONE
from evaleco_env.games.common.segments import relevances, segment_fractions, segments
from evaleco_env.games.common.shocks import ShockParams, pack_shocks
from evaleco_env.games.common.terms import CATEGORIES, EVALUATOR_MODES, FUNDER_TYPES
from evaleco_env.games.v0.config import opening
from evaleco_env.games.v0.config.presets import PRESETS
from evaleco_env.games.v0.config.schema import Config
from evaleco_env.games.v0.mechanisms import StudyParams, parts

if TYPE_CHECKING:
    Settings = Config
else:
    _TYPES = {name: field.annotation for name, field in Config.model_fields.items()}
    _NUMBERS = {name: kind for name, kind in _TYPES.items() if kind in (bool, int, float)}
    Settings = type("Settings", (Record,), {"__annotations__": _NUMBERS})


class Params(Settings, ShockParams, StudyParams):
    """Every setting that is a switch or a number, under its own name, and what follows from the others."""

    roster_size: int  # P. Loops up to this are not unrolled, which keeps a round's code small
    provider_count: int  # of those present
    present: Annotated[Small, "P"]
    open_source: Annotated[Small, "P"]
    openness: Annotated[Floats, "P"]  # 0 for a closed provider
    cost_advantage: Annotated[Floats, "P"]
    belief_learning_rate: Annotated[Floats, "P"]
    budget_floor: Annotated[Floats, "P"]
    safety_floor: Annotated[Floats, "P"]
    discretionary_budget: Annotated[Floats, "P"]
    orientation_adjustable: bool

    mode: int  # of the evaluator
    holdout_anchor: Annotated[Floats, "B D"]
    noise_sigma: Annotated[Floats, "B"]
    samples: Annotated[Floats, "B"]

    base_fraction: Annotated[Floats, "S"]
    is_organization: Annotated[Small, "S"]
    base_enterprise_share: float
    base_individual_share: float  # 1 minus that would lose its digits when it is tiny
    enterprises_grow: bool
    relevance: Annotated[Floats, "B S"]
    exposed: Annotated[Small, "C S"]
    switching_cost: Annotated[Floats, "S"]
    switching_threshold: Annotated[Floats, "S"]
    cost_sensitivity: Annotated[Floats, "S"]
    heeds_advisories: Annotated[Small, "S"]

    fine_per_share: float
    sanction_rounds: int
    audit_is_binding: bool
    amnesty_round: int  # in which running sanctions are lifted, or NONE

    funder_type: Annotated[Small, "F"]
    deployable: Annotated[Floats, "F"]  # dollars: capital × deployment fraction
    funder_cooldown: Annotated[Ints, "F"]
    funder_growth: Annotated[Floats, "F"]


def fill_params(params: Any, config: Config) -> None:
    params.has_case_study = bool(config.mechanisms)
    pack_shocks(params, config, opening.present_providers(config))
    own = (_pack_providers, _pack_benchmarks, _pack_segments, _pack_oversight)
    for pack in (*own, *parts("rules", "pack_params")):
        pack(params, config)


def _pack_providers(params: Any, config: Config) -> None:
    roster = opening.opening_providers(config)
    params.roster_size = len(roster)
    for p in opening.present_providers(config):
        provider = roster[p]
        params.provider_count += 1
        params.present[p] = True
        params.open_source[p] = provider.open_source
        params.openness[p] = provider.openness if provider.open_source else 0.0
        params.cost_advantage[p] = provider.cost_advantage
        params.belief_learning_rate[p] = provider.belief_learning_rate
        params.budget_floor[p] = provider.budget_floor
        params.safety_floor[p] = provider.safety_floor
        params.discretionary_budget[p] = provider.discretionary_budget
    params.orientation_adjustable = config.benchmark_orientation_mode == "adjustable"


def _pack_benchmarks(params: Any, config: Config) -> None:
    params.mode = EVALUATOR_MODES.index(config.evaluator_mode)
    weights = opening.public_weights(config)
    for b, benchmark in enumerate(config.benchmarks):
        params.holdout_anchor[b] = benchmark.holdout_anchor or weights[b]
        params.noise_sigma[b] = benchmark.noise_sigma
        params.samples[b] = benchmark.samples


def _pack_segments(params: Any, config: Config) -> None:
    market = segments(config)
    params.relevance = relevances(config)
    params.exposed = [[segment.is_exposed_to(category) for segment in market] for category in CATEGORIES]
    params.is_organization = organizations = [segment.is_organization for segment in market]
    for name in ("switching_cost", "switching_threshold", "cost_sensitivity", "heeds_advisories"):
        params[name] = [getattr(segment.archetype, name) for segment in market]
    params.base_fraction = segment_fractions(config)
    params.base_enterprise_share = params.base_fraction[organizations].sum()
    params.base_individual_share = params.base_fraction[np.logical_not(organizations)].sum()
    params.enterprises_grow = config.dynamic_consumer_market and len(set(organizations)) == 2


def _pack_oversight(params: Any, config: Config) -> None:
    preset = PRESETS[config.regulator_preset]
    params.fine_per_share = preset.fine_multiplier * (1 - preset.risk_tolerance)
    params.sanction_rounds = preset.sanction_rounds
    params.audit_is_binding = preset.audit_is_binding
    params.amnesty_round = preset.reform_round if preset.reform_lifts_sanctions else NONE
    for f, funder in enumerate(config.funders):
        params.funder_type[f] = FUNDER_TYPES.index(funder.type)
        params.deployable[f] = funder.capital * funder.deployment_fraction
        params.funder_cooldown[f] = funder.cooldown
        params.funder_growth[f] = funder.growth_rate
