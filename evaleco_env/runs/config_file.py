"""config.json: all that is needed to repeat a run.

Each quantity has one source. Plain settings stand at the top, and lists under `world`. The other keys
describe the run in the reference model's terms; `derived` holds their digests, so that an edit is noticed.
"""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

from evaleco_env.engine.config.scenario import Scenario
from evaleco_env.engine.records import Floats
from evaleco_env.errors import ConfigError
from evaleco_env.games.common.actors import Provider, Shock
from evaleco_env.games.common.terms import AREAS, DIMENSIONS, PRIVACY_TYPES, PUBLIC
from evaleco_env.games.v0.config import opening
from evaleco_env.games.v0.config.presets import PRESETS
from evaleco_env.games.v0.config.schema import Config
from evaleco_env.games.v0.game import ENV_VERSION
from evaleco_env.games.v0.rules.evaluator import SAMPLE_FRACTION
from evaleco_env.games.v0.rules.state import World
from evaleco_env.runs.files import FORMAT_VERSION, POLICY_FILES, Json
from evaleco_env.runs.paths import mode_of
from evaleco_env.runs.round_record import BENCHMARK_WEIGHT
from evaleco_env.storage.identity import Digests
from evaleco_env.version import __version__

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


def provenance(scenario: Scenario, policies: Mapping[str, str], taken: Digests) -> Json:
    """The keys that config.json and metadata.json share."""
    return {
        "format_version": FORMAT_VERSION,
        "env_version": ENV_VERSION,
        "evaleco_version": __version__,
        "condition": scenario.condition,
        "policies": dict(policies),
        **({POLICY_FILES: taken} if taken else {}),
    }


def config_json(scenario: Scenario, policies: Mapping[str, str], taken: Digests, world: World) -> Json:
    """`world` is the episode's in round 0: it knows the seed and what was drawn for it."""
    settings = scenario.config.model_dump(mode="json")
    lists = {key: value for key, value in settings.items() if isinstance(value, list | dict)}
    described = {
        "condition": scenario.condition,
        "llm_mode": mode_of(policies) == "llm",
        **_described(scenario.config, world),
    }
    return {
        **provenance(scenario, policies, taken),
        "seed": int(world.seed),
        "n_rounds": settings.pop("rounds"),
        **{key: value for key, value in settings.items() if key not in lists},
        **described,
        "world": lists,
        "derived": {key: digest(value) for key, value in described.items()},
    }


def digest(value: Any) -> str:
    """The same for any spelling of one JSON value: 1 or 1.0, and keys in any order."""
    canonical = json.dumps(json.loads(json.dumps(value), parse_int=float), sort_keys=True)
    return hashlib.sha256(canonical.encode()).hexdigest()[:12]


def _described(config: Config, world: World) -> Json:
    roster, preset = opening.opening_providers(config), PRESETS[config.regulator_preset]
    pool = {each.name: _benchmark(config, world, b) for b, each in enumerate(config.benchmarks)}
    first, _ = opening.schedule(config)
    arrivals = world.evaluator.queue[: world.evaluator.queue_count]
    is_sequence = config.evaluator_mode == "fixed_sequence"
    described: Json = {
        "benchmark_introduction_cooldown": config.benchmark_introduction_interval,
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
    for s, segment in enumerate(opening.segments(config)):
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
