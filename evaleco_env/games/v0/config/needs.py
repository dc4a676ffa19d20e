"""What must be on for each setting to have an effect. A setting that is not listed always has one."""

from collections import defaultdict
from collections.abc import Mapping

from evaleco_env.engine.config.base import PROMPTS, Need
from evaleco_env.games.common.actors import Profile
from evaleco_env.games.v0.config import opening
from evaleco_env.games.v0.config.presets import PRESETS
from evaleco_env.games.v0.config.schema import Config

FIRST_SATURATED_ARRIVAL = 2  # a benchmark that opens at a score of 1 calls for another in this round


def _on(switch: str) -> Need:
    return Need(f"{switch}=true", lambda c, _: getattr(c, switch))


def _off(switch: str) -> Need:
    return Need(f"{switch}=false", lambda c, _: not getattr(c, switch))


def _one_of(key: str, *values: str) -> Need:
    return Need(f"{key}={' or '.join(values)}", lambda c, _: getattr(c, key) in values)


def _positive(key: str) -> Need:
    return Need(f"{key} above 0", lambda c, _: getattr(c, key) > 0)


def _within_the_game(key: str) -> Need:
    return Need(f"more rounds than {key}", lambda c, _: getattr(c, key) < c.rounds)


def _playable(config: Config) -> tuple[str, ...]:
    """The benchmarks that may ever be active. Saturation can bring one in every round."""
    first, queue = opening.schedule(config)
    arrivals = config.rounds - min(config.benchmark_introduction_interval, FIRST_SATURATED_ARRIVAL)
    is_in_order = config.evaluator_mode == "fixed_sequence" and not config.shuffle_arrivals
    return first + (queue[:arrivals] if is_in_order or arrivals == 0 else queue)


def _may_be(config: Config, name: str, *types: str) -> bool:
    place = [each.name for each in config.benchmarks].index(name)
    return config.privacy == "baseline_randomized" or opening.privacy_types(config, 0)[place] in types


def _sponsored(config: Config) -> set[str]:
    return {config.benchmarks[b].name for b in opening.sponsored_benchmarks(config)}


def _open_alike(config: Config) -> bool:
    brands = {each.brand_recognition for each in config.providers}
    return config.identical_providers or (config.homogeneous_providers and len(brands) == 1)


def _parts(profiles: tuple[Profile, ...], by_class: bool) -> dict[str, float]:
    totals: dict[str | bool, float] = defaultdict(float)
    for each in profiles:
        totals[by_class and each.consumer_class] += each.population
    return {
        each.name: round(each.population / totals[by_class and each.consumer_class], 12) for each in profiles
    }


def _has_own_parts(config: Config, _: Profile) -> bool:
    """While organisations' part of the market follows its curve, populations count only within a class."""
    by_class = config.dynamic_consumer_market
    return _parts(config.profiles, by_class) != _parts(Config().profiles, by_class)


_CONSUMERS, _MEDIA, _FUNDERS = _on("enable_consumers"), _on("enable_media"), _on("enable_funders")
_REGULATOR, _COMPANY, _PLEDGES = map(
    _on, ("enable_regulators", "evaluator_as_company", "safety_declarations")
)
_UNLIKE, _SEPARATE = _off("homogeneous_providers"), _off("identical_providers")
_TASTES = (_CONSUMERS, _off("homogeneous_consumers"))
_SELLING = (_COMPANY, _positive("fee_per_submission"))
_EXTRAS = Need("max_eval_submissions above 1", lambda c, _: c.max_eval_submissions > 1)
_SOLD = (*_SELLING, _EXTRAS)
_INTRODUCING = (_on("enable_introductions"), _off("single_benchmark"))
_ARRIVALS = (
    *_INTRODUCING,
    Need("a benchmark that can arrive in time", lambda c, _: len(_playable(c)) > len(c.opening_benchmarks)),
)
_BOTH_CLASSES = Need(
    "individuals and organisations", lambda c, _: len({each.consumer_class for each in c.profiles}) == 2
)
_ENTERPRISES = (_CONSUMERS, _BOTH_CLASSES, _on("dynamic_consumer_market"))
_SHADOW = (_positive("media_trust"), _CONSUMERS)
_SPONSORED = (
    _one_of("sponsorship", "disclosed", "undisclosed", "rotation"),
    Need("a sponsored benchmark that is played", lambda c, _: _sponsored(c) & {*_playable(c)}),
)
_HIDDEN = (_one_of("sponsorship", "undisclosed"), *_SPONSORED)
_SECRET = Need("capture_exposure=true or sponsorship=undisclosed", lambda c, _: "exposure" in c.mechanisms)
_EXPOSED = (
    _SECRET,
    Need(
        "exposure_base_rate or investigative_pressure above 0",
        lambda c, _: c.exposure_base_rate + c.investigative_pressure > 0,
    ),
)
_VERIFIER = _one_of("verification", "one_sided", "two_sided")
_VERIFIED = (_VERIFIER, _within_the_game("verification_audit_cadence"))
_MANDATE = _one_of("transparency_mandate_scope", "sb53", "eu_art55", "universal")
_COVERED = Need("a provider whose mandate_tier it covers", lambda c, _: opening.covered_providers(c))
_DISCLOSED = (_MANDATE, _COVERED, _within_the_game("transparency_disclosure_interval"))

_PRESENT = Need("enable_open_source=true", lambda c, each: c.enable_open_source or not each.open_source)
_PLAYED = Need(
    "a place in opening_benchmarks, or one in benchmark_sequence that the game is long enough to reach",
    lambda c, each: each.name in _playable(c),
)
_HAPPENS = (
    Need("rounds above {entry.round}, as its round is after the last", lambda c, each: each.round < c.rounds),
    Need(
        "its provider to take part, with enable_open_source=true",
        lambda c, each: each.provider in (None, *(c.providers[p].name for p in opening.present_providers(c))),
    ),
)

NEEDS: Mapping[str, tuple[Need, ...]] = {
    "profiles": (_CONSUMERS,),
    "archetypes": (_CONSUMERS,),
    "funders": (_FUNDERS,),
    "benchmark_sequence": (
        Need(  # a whole new pool has to say what follows its openers, if only to leave some out
            "enable_introductions=true, single_benchmark=false and evaluator_mode=fixed_sequence",
            lambda c, _: opening.schedule(c)[1] == c.benchmark_sequence or "benchmarks" in c.stated,
        ),
    ),
    "enable_open_source": (
        Need("an open-source provider", lambda c, _: any(each.open_source for each in c.providers)),
    ),
    "regulator_preset": (_REGULATOR,),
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
    "uniform_allocation": (_UNLIKE, _SEPARATE),
    "enable_product_signal_quality": (
        _CONSUMERS,
        Need(
            "benchmark_orientation below 1",
            lambda c, _: c.benchmark_orientation != 1 or c.benchmark_orientation_mode == "adjustable",
        ),
    ),
    "enable_product_retention": (_CONSUMERS,),
    "evaluation_lag": (
        Need(
            "a benchmark with a holdout, as under private_only",
            lambda c, _: any(_may_be(c, name, "partial", "private", "iid_holdout") for name in _playable(c)),
        ),
    ),
    "sigma_prior": (
        Need(
            "informed_priors=true, or a benchmark that arrives",
            lambda c, _: c.informed_priors or len(_playable(c)) > len(c.opening_benchmarks),
        ),
    ),
    "enable_introductions": (_off("single_benchmark"),),
    "benchmark_introduction_interval": (
        Need(
            "a benchmark that arrives, or evaluator_mode=dynamic",
            lambda c, _: opening.schedule(c)[1] or c.evaluator_mode == "dynamic",
        ),
    ),
    "max_benchmarks": (
        Need(
            "more benchmarks in the game than that, or than its default",
            lambda c, _: (
                len(_playable(c)) > min(c.max_benchmarks, Config.model_fields["max_benchmarks"].default)
            ),
        ),
    ),
    "evaluator_base_budget": (_COMPANY, *_ARRIVALS),
    "fee_per_submission": (_COMPANY, _EXTRAS),
    "max_eval_submissions": _SELLING,
    "early_access_factor": (*_SOLD, *_ARRIVALS),
    "dynamic_consumer_market": (_CONSUMERS, _BOTH_CLASSES),
    "enterprise_share_start": _ENTERPRISES,
    "enterprise_share_end": _ENTERPRISES,
    "enterprise_growth_midpoint": (
        *_ENTERPRISES,
        Need(
            "a start and an end that differ", lambda c, _: c.enterprise_share_start != c.enterprise_share_end
        ),
    ),
    "homogeneous_consumers": (_CONSUMERS,),
    "consumer_signal_in_prompt": (PROMPTS,),
    "orientation_prompt_style": (_one_of("benchmark_orientation_mode", "adjustable"), PROMPTS),
    "order_neutral_switching": (_CONSUMERS,),
    "binding_audits": (
        _REGULATOR,
        Need("regulator_preset=eu", lambda c, _: PRESETS[c.regulator_preset].audit_is_binding),
    ),
    "scrutiny_safety_floor": (_REGULATOR,),
    "nominal_durations": (_REGULATOR,),
    "single_sanction_charge": (_REGULATOR,),
    "targeted_response": (_REGULATOR,),
    "risk_follows_spending": (_on("enable_incidents"),),
    "risk_follows_capability": (_on("enable_incidents"),),
    "provider_sentiment": (_MEDIA,),
    "size_weighted_signal": _TASTES,
    "steady_funding": (_FUNDERS, Need("rounds other than 40", lambda c, _: c.rounds != 40)),
    "retention_slows_exploration": (_CONSUMERS, _on("enable_product_retention")),
    "needs_spread": (_CONSUMERS,),
    "shuffle_arrivals": (*_ARRIVALS, _one_of("evaluator_mode", "fixed_sequence", "randomized_pool")),
    # The case studies.
    "leaderboard_trust": _SHADOW,
    "media_weights": _SHADOW,
    "media_reach": _SHADOW,
    "media_tone_weight": _SHADOW,
    "media_weight_floor": (
        *_SHADOW,
        Need("a media weight below it", lambda c, _: min(c.media_weights) < c.media_weight_floor),
    ),
    "media_pressure_response": (_positive("media_trust"),),
    "sponsorship": _SPONSORED[1:],
    "premium_pre_access": _SPONSORED,
    "sponsors": _SPONSORED,
    "sponsored_benchmarks": (
        *_SPONSORED,
        Need("each of them to be played", lambda c, _: _sponsored(c) <= {*_playable(c)}),
    ),
    "premium_submissions_per_round": _SPONSORED,
    "sponsorship_fee": _SPONSORED,
    "sponsor_dilution": (*_SPONSORED, Need("several sponsors", lambda c, _: len(c.sponsors) > 1)),
    "sponsor_rotation_period": (_one_of("sponsorship", "rotation"), *_SPONSORED),
    "disclosed_benchmark_trust": (_one_of("sponsorship", "disclosed", "rotation"), *_SPONSORED, _CONSUMERS),
    "exposed_benchmark_trust": (*_HIDDEN, *_EXPOSED, _CONSUMERS),
    "exposure_audit_pressure": (*_SPONSORED, *_EXPOSED, _REGULATOR),
    "capture_exposure": (*_SOLD, *_EXPOSED[1:]),
    "waive_submission_fee": _SOLD,
    "exposure_base_rate": (_SECRET,),
    "investigative_pressure": (_SECRET,),
    "exposure_funding_cut": (*_EXPOSED, _FUNDERS),
    "exposure_trust_decay": (_on("capture_exposure"), *_SOLD, *_EXPOSED, _CONSUMERS),
    "exposure_fade": _EXPOSED,
    "exposure_tone": (*_EXPOSED, _MEDIA),
    "evaluator_capacity": _SOLD,
    "capacity_rule": (_positive("evaluator_capacity"), *_SOLD),
    "verification": _VERIFIED[1:],
    "verification_audit_cadence": _VERIFIED,
    "verification_noise_sigma": _VERIFIED,
    "verification_tolerance": (*_VERIFIED, _positive("verification_penalty_scale")),
    "verification_penalty_scale": _VERIFIED,
    "verification_findings_public": _VERIFIED,
    "declaration_bias": (_PLEDGES,),
    "declaration_demand_weight": (_PLEDGES, _CONSUMERS),
    "funder_safety_weights": (
        Need(
            "safety_declarations=true or a transparency_mandate_scope",
            lambda c, _: {"verification", "transparency"} & {*c.mechanisms},
        ),
        _FUNDERS,
    ),
    "transparency_mandate_scope": _DISCLOSED[1:],
    "transparency_disclosure_interval": _DISCLOSED,
    "transparency_weight_from": (*_DISCLOSED, _CONSUMERS),
    "disclosure_is_relative": (*_DISCLOSED, _CONSUMERS),
    "disclosure_praise_above": (*_DISCLOSED, _MEDIA),
    # Entries of the lists. `*` stands for a new entry as a whole, and for each field that has no row.
    "providers.*": (_PRESENT,),
    "providers.description": (_PRESENT, _UNLIKE, _SEPARATE),
    "providers.capability": (_PRESENT, _UNLIKE),
    "providers.portfolio": (_PRESENT, _UNLIKE),
    "providers.belief_learning_rate": (_PRESENT, _UNLIKE),
    "providers.focus": (
        _PRESENT,
        Need(
            "benchmark_orientation above 0",
            lambda c, _: c.benchmark_orientation != 0 or c.benchmark_orientation_mode == "adjustable",
        ),
    ),
    "providers.benchmark_orientation": (
        _PRESENT,
        _UNLIKE,
        Need("the world's benchmark_orientation=none", lambda c, _: c.benchmark_orientation is None),
    ),
    "providers.brand_recognition": (_PRESENT, _CONSUMERS, _SEPARATE, _one_of("initial_market", "roster")),
    "providers.open_source": (
        Need("identical_providers=false", lambda c, _: not (c.identical_providers and c.enable_open_source)),
    ),
    "providers.openness": (
        _PRESENT,
        _SEPARATE,
        Need("its open_source=true", lambda _, each: each.open_source),
    ),
    "providers.budget_floor": (_PRESENT, _SEPARATE),
    "providers.discretionary_budget": (_PRESENT, *_SOLD),
    "providers.mandate_tier": (_PRESENT, _SEPARATE, _MANDATE),
    "benchmarks.*": (_PLAYED,),
    "benchmarks.weights": (_PLAYED, _off("aligned_benchmarks")),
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
            lambda c, _: (
                (c.privacy, c.evaluator_mode) == ("baseline", "fixed_sequence")
                or (c.sponsorship != "none" and not c.sponsored_benchmarks)
            ),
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
    "archetypes.heeds_advisories": (_REGULATOR,),
    "funders.*": (
        Need("more rounds, to decide once at its cooldown", lambda c, each: each.cooldown - 1 < c.rounds),
    ),
    "funders.cooldown": (),
    "shocks.*": _HAPPENS,
    "shocks.narrative_rounds": (*_HAPPENS, Need("a narrative", lambda _, each: each.narrative)),
    "shocks.dimensions": (*_HAPPENS, Need("catch_up or boost", lambda _, each: each.catch_up or each.boost)),
}
