"""Another value for every setting, and worlds in which each mechanism is on or off."""

from functools import cache
from typing import Literal, get_args, get_origin

import numpy as np

from evaleco_env import Config, ConfigError
from evaleco_env.engine.config.edits import edit, lists_of
from evaleco_env.engine.config.scenario import Scenario
from evaleco_env.envs.rollouts import play

OUTCOMES = ["market_share", "satisfaction", "benchmark_score", "capability", "portfolio", "incident_severity"]
SHOCK = {"name": "leap", "round": 6, "provider": "OpenCore", "boost": 0.1}
SKEWED = (0.5, 0.0, 0.0, 0.5, 0.0, 0.0)
EVERYTHING = {
    "rounds": 24,
    "regulator_preset": "eu",
    "evaluator_as_company": True,
    "evaluator_base_budget": 5e7,
    "evaluator_capacity": 20,
    "capture_exposure": True,
    "exposure_base_rate": 0.2,
    "media_trust": 0.1,
    "sponsorship": "undisclosed",
    "sponsors": ("Orion Labs", "Apex AI"),
    "safety_declarations": True,
    "verification": "one_sided",
    "verification_tolerance": 0.01,
    "transparency_mandate_scope": "sb53",
    "shocks": [SHOCK],
}
_ON = [
    EVERYTHING,
    {},
    {"evaluator_as_company": True, "evaluator_base_budget": 5e7, "enable_funders": False},
    EVERYTHING | {"sponsorship": "rotation"},
    EVERYTHING | {"sponsorship": "rotation", "enable_consumers": False},
    EVERYTHING | {"sponsorship": "none"},
    EVERYTHING | {"media_trust": 0, "enable_media": False},
    EVERYTHING | {"capture_exposure": False},
    EVERYTHING | {"sponsors": ()},
    EVERYTHING | {"verification": "off"},
]
_SWITCHED = [
    *({key: False} for key, value in Config() if key.startswith("enable_") and value),
    *({key: True} for key in ("homogeneous_providers", "identical_providers", "homogeneous_consumers")),
    *({key: True} for key in ("single_benchmark", "aligned_benchmarks")),
    *({key: 0} for key in ("fee_per_submission", "breakthrough_probability", "breakthrough_magnitude")),
    *({key: 0} for key in ("verification_penalty_scale", "evaluator_capacity", "benchmark_orientation")),
    *({key: 30} for key in ("verification_audit_cadence", "transparency_disclosure_interval")),
    *({"evaluator_mode": each} for each in ("dynamic", "randomized_pool")),
    *({"rounds": each} for each in (2, 3, 6)),
    {"benchmark_orientation": 1},
    *({"privacy": each} for each in ("public_only", "private_only")),
    {"initial_market": "leader"},
    {"max_eval_submissions": 1},
    {"dynamic_consumer_market": False},
    {"enterprise_share_end": 0.25},
    {"exposure_base_rate": 0, "investigative_pressure": 0},
    {"sponsored_benchmarks": ("Creative Writing",)},
    {"benchmarks.General Capability.noise_sigma": 0},
    {"providers.OpenCore.open_source": False},
    {"media_weights": (0.17, 0.17, 0.17, 0.17, 0.16, 0.16)},
    {"providers": {each.name: {"mandate_tier": "universal"} for each in Config().providers}},
]

# Values for the settings that do not simply take the other truth value, or a smaller number.
_OTHERS = {
    "opening_benchmarks": ("Hard Coding", "General Capability"),
    "benchmark_sequence": Config().benchmark_sequence[::-1],
    "benchmark_orientation": 0.3,
    "max_benchmarks": 6,
    "max_eval_submissions": 2,
    "evaluator_capacity": 7,
    "evaluator_base_budget": 1,
    "benchmark_introduction_interval": 1,
    "media_weights": SKEWED,
    "media_weight_floor": 0.15,
    "sponsors": ("Mirage AI",),
    "sponsored_benchmarks": ("General Capability",),
    "funder_safety_weights": (1, 1, 1, 1),
    "verification": "two_sided",
    "verification_audit_cadence": 31,
    "transparency_disclosure_interval": 31,
    "exposure_audit_pressure": 0,
    "disclosure_praise_above": 0,
}
_ENTRIES = {
    "providers.OpenCore": {
        "capability": SKEWED,
        "portfolio": (0.3, 0.3, 0.4),
        "focus": {"Safety Evaluation": 5},
        "budget_floor": 50,
        "discretionary_budget": 9,
        "mandate_tier": "sb53",
    },
    "providers.Apex AI": {"openness": 0.5},
    "benchmarks.General Capability": {
        "weights": SKEWED,
        "holdout_anchor": SKEWED,
        "tags": ("coding", "bias"),
    },
    "benchmarks.Creative Writing": {"noise_sigma": 0.5},
    "profiles.hospital_system": {
        "needs": SKEWED,
        "benchmark_preferences": {"coding": 1},
        "field_keywords": ("coding",),
        "exposed_to": (),
    },
    "profiles.legal": {"field_keywords": ("coding",)},
    "archetypes.cautious": {},
    "funders.StratCorp_AI": {},
    "shocks.leap": {"provider": "Apex AI", "dimensions": ("coding",), "catch_up": 2, "round": 5},
}
_SECOND_ENTRIES = ("providers.Apex AI", "benchmarks.Creative Writing", "profiles.legal")
_LEFT_OUT = {"name", "consumer_class"}  # the class changes the number of segments, which would compile
WORDS = {"description", "mission", "narrative", "narrative_rounds"}


def _other(model, name, value):
    annotation = model.model_fields[name].annotation
    if get_origin(annotation) is Literal:
        return next(each for each in get_args(annotation) if each != value)
    if isinstance(value, bool | str):
        return "Other words." if isinstance(value, str) else not value
    return value // 2 + (value < 2) + (value == 1) if isinstance(value, int) else value / 2 or 0.1


@cache
def worlds():
    found = []
    for changes in (*_ON, *(on | off for on in (EVERYTHING, {}) for off in _SWITCHED)):
        found += _built(Config(), changes)
    return found


def _built(config, changes):
    try:
        return [Scenario(edit(config, changes), (), {}).config]
    except ConfigError:
        return []


def keys():
    """Every setting, and every field of an entry of each list."""
    yield from (key for key in Config.model_fields if key not in lists_of(Config))
    for entry, others in _ENTRIES.items():
        fields = (
            others if entry in _SECOND_ENTRIES else lists_of(Config)[entry.partition(".")[0]].model_fields
        )
        yield from (f"{entry}.{field}" for field in fields if field not in _LEFT_OUT)


def changed(config, key):
    """The world with another value for the key, or None if it cannot have that."""
    where, _, field = key.rpartition(".")
    holder, others = config, _OTHERS
    if where:
        listed, _, name = where.partition(".")
        holder = next((each for each in getattr(config, listed) if each.name == name), None)
        others = _ENTRIES[where]
    if holder is None:
        return None
    value = others[field] if field in others else _other(type(holder), field, getattr(holder, field))
    return next((each for each in _built(config.stating(()), {key: value}) if each != config), None)


@cache
def outcome(config):
    trace = play(Scenario(config, (), {}), range(6), record=OUTCOMES)
    return np.hstack([getattr(trace, name).ravel() for name in OUTCOMES])


def differ(config, other):
    """Beyond the rounding of a mean."""
    one, two = outcome(config), outcome(other)
    return one.shape != two.shape or not np.allclose(one, two, rtol=0, atol=1e-12)
