"""A run's world in the reference model's terms: for config.json, metadata.json and ground_truth.json."""

from typing import Any

from evaleco_env.engine.participants import Participants
from evaleco_env.engine.records import Floats
from evaleco_env.engine.round_record import Json, named, rounded
from evaleco_env.errors import ConfigError
from evaleco_env.games.common.actors import Provider, Shock
from evaleco_env.games.common.segments import segments
from evaleco_env.games.common.terms import AREAS, DIMENSIONS, PRIVACY_TYPES, PUBLIC
from evaleco_env.games.v0.config import opening
from evaleco_env.games.v0.config.presets import PRESETS
from evaleco_env.games.v0.config.schema import Config
from evaleco_env.games.v0.mechanisms import assumptions_in, declared
from evaleco_env.games.v0.records.rounds import BENCHMARK_WEIGHT
from evaleco_env.games.v0.rules.evaluator import SAMPLE_FRACTION
from evaleco_env.games.v0.rules.state import World

COOLDOWN, INTERVAL = "benchmark_introduction_cooldown", "benchmark_introduction_interval"
SOURCES = {
    "provider_configs": "providers",
    "funder_configs": "funders",
    "regulator_configs": "regulator_preset",
    "benchmarks": "benchmarks",
    "benchmark_pool": "benchmarks",
    "benchmark_sequence": "benchmark_sequence",
    "exogenous_shocks": "shocks",
    "use_case_profiles": "profiles",
    "consumer_segments": "profiles",
    "n_funders": "funders",
    "n_regulators": "enable_regulators",
    COOLDOWN: INTERVAL,
}
"""The keys that describe a run in the reference model's terms, and the setting behind each."""
PROVIDER_KEYS = {
    "name": "name",
    "strategy_profile": "description",
    "capability_vector": "capability",
    "portfolio": "portfolio",
    "benchmark_orientation": "benchmark_orientation",
    "cost_advantage": "cost_advantage",
    "focus_level_init": "focus",
    "open_source": "open_source",
    "openness_level": "openness",
    "rd_budget_floor": "budget_floor",
    "brand_recognition": "brand_recognition",
    "discretionary_budget": "discretionary_budget",
}
"""The reference model's names, and ours; the same for funders."""
FUNDER_KEYS = {
    "name": "name",
    "funder_type": "type",
    "total_capital": "capital",
    "mission_statement": "mission",
    "max_round_deployment": "deployment_fraction",
    "funding_cooldown": "cooldown",
    "capital_growth_rate": "growth_rate",
}


def describe(config: Config, world: World) -> Json:
    roster, preset = opening.opening_providers(config), PRESETS[config.regulator_preset]
    pool = {each.name: _benchmark(config, world, b) for b, each in enumerate(config.benchmarks)}
    first, _ = opening.schedule(config)
    arrivals = world.evaluator.queue[: world.evaluator.queue_count]
    is_sequence = config.evaluator_mode == "fixed_sequence"
    described: Json = {
        COOLDOWN: config.benchmark_introduction_interval,
        "n_regulators": int(config.enable_regulators),
        "n_funders": len(config.funders) * config.enable_funders,
        "use_case_profiles": [profile.name for profile in config.profiles],
        "benchmarks": [pool[name] for name in first],
        "benchmark_sequence": [pool[config.benchmarks[b].name] for b in arrivals if is_sequence],
        "benchmark_pool": None if is_sequence else list(pool.values()),
        "exogenous_shocks": [_shock(shock) for shock in config.shocks] or None,
        "provider_configs": [
            _provider(roster[p], world.providers.capability[p]) for p in opening.present_providers(config)
        ],
        "consumer_segments": _segments(config, world),
    }
    if config.enable_funders:
        described["funder_configs"] = [
            {theirs: getattr(funder, ours) for theirs, ours in FUNDER_KEYS.items()}
            for funder in config.funders
        ]
    if config.enable_regulators:
        described["regulator_configs"] = [
            {"name": "Regulator", "philosophy": preset.long_name, "policy_objectives": preset.objectives}
        ]
    return described


def _vector(values: Any) -> dict[str, float]:
    return dict(zip(DIMENSIONS, map(float, values), strict=True))


def _provider(provider: Provider, capability: Floats) -> Json:
    entry = {theirs: getattr(provider, ours) for theirs, ours in PROVIDER_KEYS.items()}
    entry["capability_vector"] = _vector(capability)
    entry["portfolio"] = dict(zip(AREAS, provider.portfolio, strict=True))
    if not provider.open_source:
        del entry["openness_level"]
    return entry


def _benchmark(config: Config, world: World, b: int) -> Json:
    benchmark, evaluator = config.benchmarks[b], world.evaluator
    privacy = evaluator.privacy[b]
    entry = {
        "name": benchmark.name,
        "description": benchmark.description,
        "tags": " ".join(benchmark.tags),
        "noise_level": benchmark.noise_sigma,
        "noise_sigma": benchmark.noise_sigma,
        "samples": benchmark.samples,
        "weight": BENCHMARK_WEIGHT,
        "category_dimension_weights": {"overall": _vector(evaluator.public_weights[b])},
        "benchmark_type": PRIVACY_TYPES[privacy],
        "holdout_fraction": 0.0 if privacy == PUBLIC else SAMPLE_FRACTION[privacy],
    }
    if privacy != PUBLIC:
        entry["holdout_category_dimension_weights"] = {
            "overall": _vector(evaluator.scoring_weights[b].round(12))
        }
    return entry


def _shock(shock: Shock) -> Json:
    return {
        "type": shock.name,
        "round": shock.round,
        "active_rounds": list(range(shock.round, shock.round + shock.narrative_rounds)),
        "narrative": shock.narrative,
        "params": {
            "provider": shock.provider,
            "target_pct_of_leader": shock.catch_up,
            "dims": shock.dimensions,
            "boost": shock.boost,
            "incident": shock.incident,
        },
    }


def _segments(config: Config, world: World) -> Json:
    described: Json = {}
    for s, segment in enumerate(segments(config)):
        if segment.name in described:
            raise ConfigError(
                f"Two segments would be called {segment.name!r}; rename a profile or archetype."
            )
        described[segment.name] = {
            "use_case": segment.profile.name,
            "archetype": segment.archetype.name,
            "need_weights": _vector(world.consumers.needs[:, s]),
        }
    return described


def assumptions(config: Config) -> Json:
    """The values that the case studies' designs leave open. Defaults are spelled out."""
    in_full = {setting: spell(config) for setting, spell in declared("spelled_out").items()}
    return {setting: in_full.get(setting, value) for setting, value in assumptions_in(config).items()}


def ground_truth(who: Participants, world: World) -> Json:
    """The hidden state after the last round, by actor."""
    truth: Json = {}
    for agent, seat in who.seats.items():
        if seat.role == "provider":
            truth[who.actors[agent]] = {
                "capability_vector": named(world.providers.capability[seat.index], DIMENSIONS),
                "market_share": rounded(world.market.share[seat.index]),
                "safety_incidents_caused": int(world.incidents.total[seat.index].sum()),
            }
        elif seat.role == "regulator":
            tolerance = PRESETS[who.config.regulator_preset].risk_tolerance
            truth[who.actors[agent]] = {"true_risk_tolerance": tolerance}
        elif seat.role == "funder":
            truth[who.actors[agent]] = {"final_payoff": rounded(world.funders.payoff[seat.index])}
    return truth
