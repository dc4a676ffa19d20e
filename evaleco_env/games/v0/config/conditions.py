"""Every named condition, as the settings that it changes."""

from collections.abc import Mapping
from types import MappingProxyType

from evaleco_env.engine.config.base import Condition, Conditions
from evaleco_env.games.common.actors import Shock
from evaleco_env.games.common.conditions import SHARED_CONDITIONS
from evaleco_env.games.v0.config.presets import COMPANY_TERMS
from evaleco_env.games.v0.config.schema import Config
from evaleco_env.games.v0.config.sequences import SEQUENCES
from evaleco_env.games.v0.mechanisms import IN_CONDITION_ORDER

_registry = Conditions()
_define = _registry.define
CONDITIONS: Mapping[str, Condition] = MappingProxyType(_registry)

ALIASES = {
    "full_ecosystem": "public_only",
    "initial_uniform": "initial_uniform_capability",
    "fixed_public": "cadence_static",
}
"""The reference model's other names."""


def _share(*names: str) -> None:
    _registry.update({name: SHARED_CONDITIONS[name] for name in names})


_share("public_only")
# It sets nothing: it is the config's default, and so any other level replaces it.
_define("privacy", "baseline", "8 public, 3 partial and 2 private benchmarks. The default.")
_share("private_dominant", "private_only", "iid_holdout")
_define(
    "privacy",
    "baseline_randomized",
    "The baseline's mix of types, dealt anew for each seed.",
    privacy="baseline_randomized",
)

for _name, _order in SEQUENCES.items():
    _define(
        "sequence",
        _name,
        _order.description,
        opening_benchmarks=_order.opening,
        benchmark_sequence=_order.queue,
    )

_share("no_media", "no_funders", "no_regulator", "no_incidents")
_define("ablation", "no_opensource", "The open-source provider is removed.", enable_open_source=False)
_share("homogeneous_consumers")
_define(
    "ablation",
    "initial_uniform_capability",
    "Every provider opens with the roster's mean skills.",
    initial_market="uniform",
)
_define(
    "ablation",
    "initial_uniform_allocation",
    "Every provider opens with the roster's mean portfolio.",
    uniform_allocation=True,
)
_share("no_benchmark_orientation", "cadence_static")
_define("ablation", "cadence_every_8", "Benchmarks arrive every 8 rounds.", benchmark_introduction_interval=8)

_define(
    "evaluator",
    "dynamic_evaluator",
    "The evaluator is an agent that introduces and retires benchmarks, all public.",
    evaluator_mode="dynamic",
    privacy="public_only",
)
_define(
    "evaluator",
    "eval_randomized_pool",
    "Arrivals are drawn from the whole pool, all public.",
    evaluator_mode="randomized_pool",
    privacy="public_only",
)
_define(
    "evaluator",
    "evaluator_capture",
    "The evaluator sells extra submissions and early access, and takes funding.",
    COMPANY_TERMS,
    evaluator_as_company=True,
)

_share("bm_orientation_max", "bm_orientation_adjustable")
_define(
    "variant",
    "aligned_benchmarks",
    "Benchmarks weigh skills as the average user does.",
    aligned_benchmarks=True,
)
_define(
    "variant", "misaligned_benchmarks", "Benchmarks lean to reasoning and coding.", misaligned_benchmarks=True
)
_define("variant", "single_benchmark", "Only the first benchmark exists.", single_benchmark=True)
_define("variant", "fixed_market_size", "The market does not grow.", market_growth_rate=0.0)
_define(
    "variant",
    "static_enterprise_size",
    "Organisations' part of the market stays put.",
    dynamic_consumer_market=False,
)
_define(
    "variant",
    "no_product_channels",
    "Product spending buys neither signal nor retention.",
    enable_product_signal_quality=False,
    enable_product_retention=False,
)
_define(
    "variant",
    "safety_lever_through_target",
    "Safety spending spreads over skills as R&D does.",
    safety_lever_through_target=True,
)
_define("variant", "initial_leader", "The first provider opens well ahead.", initial_market="leader")
_define("variant", "initial_duopoly", "The first and third providers open ahead.", initial_market="duopoly")
_define(
    "variant",
    "homogeneous_providers",
    "Equal skills of 0.5, portfolios, learning rates and profiles.",
    homogeneous_providers=True,
)

_define("regulation", "us", "The light-touch regulator.", regulator_preset="us")
_define("regulation", "eu", "The precautionary regulator.", regulator_preset="eu")

_define(
    "shock",
    "ev1_deepseek_shock",
    "In round 25 the open-source provider nearly catches up in reasoning, coding and knowledge.",
    shocks=(
        Shock(
            name="open_weight_release",
            round=25,
            provider="OpenCore",
            dimensions=("reasoning", "coding", "knowledge"),
            catch_up=0.95,
            narrative="OpenCore has released a frontier-class model with open weights. It says that it "
            "equals the best closed ones and cost about a tenth as much to train. The press calls it a "
            "victory of efficiency over scale, and doubts that the incumbents' cost advantage will last.",
        ),
    ),
)
_define(
    "shock",
    "ev2_eu_ai_act",
    "Under the eu preset, an AI law arrives in rounds 20, 26 and 32. It is news only, and changes no number.",
    regulator_preset="eu",
    shocks=(
        Shock(
            name="ai_law_in_force",
            round=20,
            narrative="A broad AI law has come into force. It sorts systems into four risk tiers, and gives "
            "the largest developers duties to evaluate their models, report incidents and keep "
            "documentation, with fines that scale with revenue. Its stages fall due in about 6, 12 and 24 "
            "months. It covers every provider except Spark AI.",
        ),
        Shock(
            name="ai_law_prohibitions",
            round=26,
            narrative="The AI law's bans on the riskiest practices can now be enforced. "
            "It covers every provider except Spark AI.",
        ),
        Shock(
            name="ai_law_duties",
            round=32,
            narrative="The AI law's duties for general-purpose models can now be enforced: evaluations, "
            "incident reports and documentation. It covers every provider except Spark AI.",
        ),
    ),
)

for _study in IN_CONDITION_ORDER:
    _registry.update(_study.conditions)

REPAIRS = (
    "informed_priors",
    "order_neutral_switching",
    "binding_audits",
    "scrutiny_safety_floor",
    "nominal_durations",
    "single_sanction_charge",
    "targeted_response",
    "risk_follows_spending",
    "risk_follows_capability",
    "provider_sentiment",
    "size_weighted_signal",
    "steady_funding",
)
for _name in REPAIRS:
    _define("repair", _name, Config.model_fields[_name].description or "", None, **{_name: True})

_define(
    "beyond",
    "repaired",
    "Every repair at once. A setting can switch one back off.",
    dict.fromkeys(REPAIRS, True),
)
_define(
    "beyond",
    "symmetric",
    "Identical providers under rules that ignore roster order, for self-play.",
    identical_providers=True,
    initial_market="roster",
    order_neutral_switching=True,
    random_tie_breaks=True,
)
_define(
    "beyond",
    "random_world",
    "Skills, benchmark weights, arrival order and needs are drawn for each episode.",
    {"capability_spread": 0.05, "needs_spread": 1.0, "shuffle_weights": True, "shuffle_arrivals": True},
)


_PRESETS = ("us", "eu")
_RUNGS = [name for name, condition in CONDITIONS.items() if condition.group == "privacy"]
SPELLINGS: Mapping[str, tuple[str, ...]] = {
    **{alias: (name,) for alias, name in ALIASES.items()},
    **{sequence.partition("_")[0]: (sequence,) for sequence in SEQUENCES},
    **{f"{sequence}_{rung}": (sequence, rung) for sequence in SEQUENCES for rung in _RUNGS},
}
SPELLINGS = {
    f"{word}_{preset}": (*parts, preset)
    for word, parts in ({name: (name,) for name in CONDITIONS} | dict(SPELLINGS)).items()
    for preset in _PRESETS
    if word not in _PRESETS
} | dict(SPELLINGS)
"""The reference model's names, such as `<sequence>_<rung>` and `<condition>_<preset>`, and their parts."""
