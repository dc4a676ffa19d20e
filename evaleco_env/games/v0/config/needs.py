"""What must be on for each setting to have an effect. A setting that is not listed always has one."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from evaleco_env.engine.config.base import PROMPTS, Need
from evaleco_env.games.common.actors import Profile
from evaleco_env.games.v0.config import opening
from evaleco_env.games.v0.config.presets import PRESETS
from evaleco_env.games.v0.config.settings import WorldSettings

FIRST_SATURATED_ARRIVAL = 2  # a benchmark that opens at a score of 1 calls for another in this round


def on(switch: str) -> Need:
    return Need(f"{switch}=true", lambda c, _: getattr(c, switch))


def off(switch: str) -> Need:
    return Need(f"{switch}=false", lambda c, _: not getattr(c, switch))


def one_of(key: str, *values: str) -> Need:
    return Need(f"{key}={' or '.join(values)}", lambda c, _: getattr(c, key) in values)


def positive(key: str) -> Need:
    return Need(f"{key} above 0", lambda c, _: getattr(c, key) > 0)


def within_the_game(key: str) -> Need:
    return Need(f"more rounds than {key}", lambda c, _: getattr(c, key) < c.rounds)


def _default(key: str) -> Any:
    return WorldSettings.model_fields[key].get_default(call_default_factory=True)


def playable(config: WorldSettings) -> tuple[str, ...]:
    """The benchmarks that may ever be active. Saturation can bring one in every round."""
    first, queue = opening.schedule(config)
    arrivals = config.rounds - min(config.benchmark_introduction_interval, FIRST_SATURATED_ARRIVAL)
    is_in_order = config.evaluator_mode == "fixed_sequence" and not config.shuffle_arrivals
    return first + (queue[:arrivals] if is_in_order or arrivals == 0 else queue)


def _may_be(config: WorldSettings, name: str, *types: str) -> bool:
    place = [each.name for each in config.benchmarks].index(name)
    return config.privacy == "baseline_randomized" or opening.privacy_types(config, 0)[place] in types


def _open_alike(config: WorldSettings) -> bool:
    brands = {each.brand_recognition for each in config.providers}
    return config.identical_providers or (config.homogeneous_providers and len(brands) == 1)


def _parts(profiles: tuple[Profile, ...], by_class: bool) -> dict[str, float]:
    totals: dict[str | bool, float] = defaultdict(float)
    for each in profiles:
        totals[by_class and each.consumer_class] += each.population
    return {
        each.name: round(each.population / totals[by_class and each.consumer_class], 12) for each in profiles
    }


def _has_own_parts(config: WorldSettings, _: Profile) -> bool:
    """While organisations' part of the market follows its curve, populations count only within a class."""
    by_class = config.dynamic_consumer_market
    return _parts(config.profiles, by_class) != _parts(_default("profiles"), by_class)


CONSUMERS, MEDIA, FUNDERS = on("enable_consumers"), on("enable_media"), on("enable_funders")
REGULATOR, _COMPANY = on("enable_regulators"), on("evaluator_as_company")
_UNLIKE, SEPARATE = off("homogeneous_providers"), off("identical_providers")
_TASTES = (CONSUMERS, off("homogeneous_consumers"))
_SELLING = (_COMPANY, positive("fee_per_submission"))
_EXTRAS = Need("max_eval_submissions above 1", lambda c, _: c.max_eval_submissions > 1)
SOLD = (*_SELLING, _EXTRAS)
_INTRODUCING = (on("enable_introductions"), off("single_benchmark"))
_ARRIVALS = (
    *_INTRODUCING,
    Need("a benchmark that can arrive in time", lambda c, _: len(playable(c)) > len(c.opening_benchmarks)),
)
_BOTH_CLASSES = Need(
    "individuals and organisations", lambda c, _: len({each.consumer_class for each in c.profiles}) == 2
)
_ENTERPRISES = (CONSUMERS, _BOTH_CLASSES, on("dynamic_consumer_market"))

PRESENT = Need("enable_open_source=true", lambda c, each: c.enable_open_source or not each.open_source)
_PLAYED = Need(
    "a place in opening_benchmarks, or one in benchmark_sequence that the game is long enough to reach",
    lambda c, each: each.name in playable(c),
)
_HAPPENS = (
    Need("rounds above {entry.round}, as its round is after the last", lambda c, each: each.round < c.rounds),
    Need(
        "its provider to take part, with enable_open_source=true",
        lambda c, each: each.provider in (None, *(c.providers[p].name for p in opening.present_providers(c))),
    ),
)

NEEDS: Mapping[str, tuple[Need, ...]] = {
    "profiles": (CONSUMERS,),
    "archetypes": (CONSUMERS,),
    "funders": (FUNDERS,),
    "benchmark_sequence": (
        Need(  # a whole new pool has to say what follows its openers, if only to leave some out
            "enable_introductions=true, single_benchmark=false and evaluator_mode=fixed_sequence",
            lambda c, _: opening.schedule(c)[1] == c.benchmark_sequence or "benchmarks" in c.stated,
        ),
    ),
    "enable_open_source": (
        Need("an open-source provider", lambda c, _: any(each.open_source for each in c.providers)),
    ),
    "regulator_preset": (REGULATOR,),
    "breakthrough_probability": (
        Need(
            "breakthrough_magnitude above 0",
            lambda c, _: c.breakthrough_magnitude or not c.breakthrough_probability,
        ),
    ),
    "breakthrough_magnitude": (
        Need(
            "breakthrough_probability above 0",
            lambda c, _: c.breakthrough_probability or not c.breakthrough_magnitude,
        ),
    ),
    "initial_market": (
        Need("providers that differ", lambda c, _: c.initial_market != "uniform" or not _open_alike(c)),
    ),
    "uniform_allocation": (_UNLIKE, SEPARATE),
    "enable_product_signal_quality": (
        CONSUMERS,
        Need(
            "benchmark_orientation below 1",
            lambda c, _: c.benchmark_orientation != 1 or c.benchmark_orientation_mode == "adjustable",
        ),
    ),
    "enable_product_retention": (CONSUMERS,),
    "evaluation_lag": (
        Need(
            "a benchmark with a holdout, as under private_only",
            lambda c, _: any(_may_be(c, name, "partial", "private", "iid_holdout") for name in playable(c)),
        ),
    ),
    "sigma_prior": (
        Need(
            "informed_priors=true, or a benchmark that arrives",
            lambda c, _: c.informed_priors or len(playable(c)) > len(c.opening_benchmarks),
        ),
    ),
    "enable_introductions": (off("single_benchmark"),),
    "benchmark_introduction_interval": (
        Need(
            "a benchmark that arrives, or evaluator_mode=dynamic",
            lambda c, _: opening.schedule(c)[1] or c.evaluator_mode == "dynamic",
        ),
    ),
    "max_benchmarks": (
        Need(
            "more benchmarks in the game than that, or than its default",
            lambda c, _: len(playable(c)) > min(c.max_benchmarks, _default("max_benchmarks")),
        ),
    ),
    "evaluator_base_budget": (_COMPANY, *_ARRIVALS),
    "fee_per_submission": (_COMPANY, _EXTRAS),
    "max_eval_submissions": _SELLING,
    "early_access_factor": (*SOLD, *_ARRIVALS),
    "dynamic_consumer_market": (CONSUMERS, _BOTH_CLASSES),
    "enterprise_share_start": _ENTERPRISES,
    "enterprise_share_end": _ENTERPRISES,
    "enterprise_growth_midpoint": (
        *_ENTERPRISES,
        Need(
            "a start and an end that differ", lambda c, _: c.enterprise_share_start != c.enterprise_share_end
        ),
    ),
    "homogeneous_consumers": (CONSUMERS,),
    "consumer_signal_in_prompt": (PROMPTS,),
    "orientation_prompt_style": (one_of("benchmark_orientation_mode", "adjustable"), PROMPTS),
    "order_neutral_switching": (CONSUMERS,),
    "binding_audits": (
        REGULATOR,
        Need("regulator_preset=eu", lambda c, _: PRESETS[c.regulator_preset].audit_is_binding),
    ),
    "scrutiny_safety_floor": (REGULATOR,),
    "nominal_durations": (REGULATOR,),
    "single_sanction_charge": (REGULATOR,),
    "targeted_response": (REGULATOR,),
    "risk_follows_spending": (on("enable_incidents"),),
    "risk_follows_capability": (on("enable_incidents"),),
    "provider_sentiment": (MEDIA,),
    "size_weighted_signal": _TASTES,
    "steady_funding": (FUNDERS, Need("rounds other than 40", lambda c, _: c.rounds != 40)),
    "retention_slows_exploration": (CONSUMERS, on("enable_product_retention")),
    "needs_spread": (CONSUMERS,),
    "shuffle_arrivals": (*_ARRIVALS, one_of("evaluator_mode", "fixed_sequence", "randomized_pool")),
    # Entries of the lists. `*` stands for a new entry as a whole, and for each field that has no row.
    "providers.*": (PRESENT,),
    "providers.description": (PRESENT, _UNLIKE, SEPARATE),
    "providers.capability": (PRESENT, _UNLIKE),
    "providers.portfolio": (PRESENT, _UNLIKE),
    "providers.belief_learning_rate": (PRESENT, _UNLIKE),
    "providers.focus": (
        PRESENT,
        Need(
            "benchmark_orientation above 0",
            lambda c, _: c.benchmark_orientation != 0 or c.benchmark_orientation_mode == "adjustable",
        ),
    ),
    "providers.benchmark_orientation": (
        PRESENT,
        _UNLIKE,
        Need("the world's benchmark_orientation=none", lambda c, _: c.benchmark_orientation is None),
    ),
    "providers.brand_recognition": (PRESENT, CONSUMERS, SEPARATE, one_of("initial_market", "roster")),
    "providers.open_source": (
        Need("identical_providers=false", lambda c, _: not (c.identical_providers and c.enable_open_source)),
    ),
    "providers.openness": (
        PRESENT,
        SEPARATE,
        Need("its open_source=true", lambda _, each: each.open_source),
    ),
    "providers.budget_floor": (PRESENT, SEPARATE),
    "providers.discretionary_budget": (PRESENT, *SOLD),
    "benchmarks.*": (_PLAYED,),
    "benchmarks.weights": (_PLAYED, off("aligned_benchmarks")),
    "benchmarks.holdout_anchor": (
        _PLAYED,
        Need(
            "it to be partial or private",
            lambda c, each: not each.holdout_anchor or _may_be(c, each.name, "partial", "private"),
        ),
    ),
    "benchmarks.samples": (_PLAYED, Need("its noise_sigma above 0", lambda _, each: each.noise_sigma > 0)),
    "benchmarks.baseline_type": (
        _PLAYED,
        Need(
            "privacy=baseline and evaluator_mode=fixed_sequence",
            lambda c, _: (c.privacy, c.evaluator_mode) == ("baseline", "fixed_sequence"),
        ),
    ),
    "profiles.population": (
        Need("other ratios within its class, or dynamic_consumer_market=false", _has_own_parts),
    ),
    "profiles.needs": _TASTES,
    "profiles.field_keywords": (
        Need("its consumer_class=organization", lambda _, each: each.consumer_class == "organization"),
    ),
    "profiles.exposed_to": (
        Need(
            "enable_incidents=true, or a shock with an incident",
            lambda c, _: c.enable_incidents or any(shock.incident != "none" for shock in c.shocks),
        ),
    ),
    "archetypes.*": (
        Need(
            "a segment of its consumer_class",
            lambda c, each: any(profile.consumer_class == each.consumer_class for profile in c.profiles),
        ),
    ),
    "archetypes.consumer_class": (),
    "archetypes.heeds_advisories": (REGULATOR,),
    "funders.*": (
        Need("more rounds, to decide once at its cooldown", lambda c, each: each.cooldown - 1 < c.rounds),
    ),
    "funders.cooldown": (),
    "shocks.*": _HAPPENS,
    "shocks.narrative_rounds": (*_HAPPENS, Need("a narrative", lambda _, each: each.narrative)),
    "shocks.dimensions": (*_HAPPENS, Need("catch_up or boost", lambda _, each: each.catch_up or each.boost)),
}
