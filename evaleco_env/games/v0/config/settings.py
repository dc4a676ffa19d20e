"""The settings of the paper's world, and of our repairs and variations of it."""

from typing import Any, Literal

from evaleco_env.engine.config.base import GameConfig
from evaleco_env.engine.config.frozen import Fraction, setting
from evaleco_env.engine.terms import MAX_ROUNDS
from evaleco_env.games.common.actor_settings import ActorSettings
from evaleco_env.games.common.actors import Amount
from evaleco_env.games.common.default_world import MAX_BENCHMARKS, listed
from evaleco_env.games.common.terms import EvaluatorMode
from evaleco_env.games.v0.config.presets import PresetName

Rung = Literal[
    "public_only", "baseline", "private_dominant", "private_only", "iid_holdout", "baseline_randomized"
]


class _InOrder(GameConfig):
    """The settings typed `Any` are `ActorSettings`'. They stand here only for their place in a dump."""

    providers: Any
    benchmarks: Any
    opening_benchmarks: tuple[str, ...] = listed(
        "opening_benchmarks", "Those active in round 0.", 1, MAX_BENCHMARKS
    )
    benchmark_sequence: tuple[str, ...] = listed(
        "benchmark_sequence", "Those that arrive later, in order.", 0, MAX_BENCHMARKS
    )
    profiles: Any
    archetypes: Any
    funders: Any
    shocks: Any

    enable_consumers: bool = setting(True, "Without consumers, shares stay equal.")
    enable_media: Any
    enable_funders: Any
    enable_regulators: Any
    enable_incidents: Any
    enable_open_source: bool = setting(True, "Whether open-source providers take part.")
    regulator_preset: PresetName = setting("balanced", "Sanction terms and the heuristic's thresholds.")

    rnd_efficiency: float = setting(0.10, "Capability bought per root of budget.", ge=0, le=10)
    revenue_per_share: float = setting(5.0, "Revenue of the whole market in round 0.", ge=0, le=1e6)
    capability_ceiling: float = setting(1.0, "The most that a skill can reach.", gt=0, le=1)
    capability_shift: float = setting(0.0, "Added to every opening skill.", ge=-1, le=1)
    breakthrough_probability: Fraction = setting(0.05, "Chance per round with everything in R&D.")
    breakthrough_magnitude: Fraction = setting(0.20, "Part of the headroom that a breakthrough gains.")
    initial_market: Literal["roster", "uniform", "leader", "duopoly"] = setting(
        "roster", "Opening skills and brands: as listed, all equal, or with one or two providers ahead."
    )
    uniform_allocation: bool = setting(False, "Every portfolio opens at the roster's mean.")
    homogeneous_providers: bool = setting(
        False, "Equal skills of 0.5, portfolios, learning rates and profiles."
    )
    benchmark_orientation: Fraction | None = setting(None, "Replaces every provider's orientation.")
    benchmark_orientation_mode: Literal["fixed", "adjustable"] = setting(
        "fixed", "Whether the orientation in a provider's action counts."
    )
    enable_product_signal_quality: bool = setting(True, "If off, the user signal is always heard in full.")
    enable_product_retention: bool = setting(True, "Whether product spending keeps users.")
    safety_lever_through_target: bool = setting(False, "Safety spending spreads over skills as R&D does.")

    privacy: Rung = setting("baseline", "Which benchmarks are scored on a holdout.")
    evaluation_lag: int = setting(3, "Rounds between holdout scores.", ge=0, le=MAX_ROUNDS)
    sigma_prior: Fraction = setting(0.05, "Noise in a provider's first belief about a new benchmark.")
    evaluator_mode: EvaluatorMode = setting("fixed_sequence", "How the next benchmark is chosen.")
    enable_introductions: Any
    benchmark_introduction_interval: int = setting(4, "Rounds between arrivals.", ge=1, le=MAX_ROUNDS)
    max_benchmarks: int = setting(13, "Past this, an arrival retires one.", ge=1, le=MAX_BENCHMARKS)
    single_benchmark: bool = setting(False, "Only the first opening benchmark ever exists.")
    aligned_benchmarks: bool = setting(False, "Every benchmark weighs skills as the average user does.")
    misaligned_benchmarks: bool = setting(False, "Every benchmark leans to reasoning and coding.")

    evaluator_as_company: bool = setting(False, "The evaluator sells submissions and takes funding.")
    evaluator_base_budget: Amount = setting(0.0, "A company evaluator's opening dollars.")
    fee_per_submission: Amount = setting(0.05, "Budget units for each extra submission; at 0 none is sold.")
    max_eval_submissions: int = setting(10, "Most submissions per provider and round.", ge=1, le=100)
    early_access_factor: Fraction = setting(0.5, "How much of a new benchmark a paying provider learns.")

    market_growth_rate: float = setting(0.03, "Growth of the market per round.", ge=0, le=0.3)
    dynamic_consumer_market: bool = setting(True, "Whether organisations' part of the market grows.")
    enterprise_share_start: Fraction = setting(0.25, "Where that growth curve starts.")
    enterprise_share_end: Fraction = setting(0.55, "Where it ends.")
    enterprise_growth_midpoint: int = setting(18, "The round in which it is halfway.", ge=0, le=MAX_ROUNDS)
    homogeneous_consumers: Any

    consumer_signal_in_prompt: bool = setting(
        True, "If off, a language-model provider is told of retention, not of its users' needs."
    )
    orientation_prompt_style: Literal["reframed", "original"] = setting(
        "reframed", "How a prompt puts an adjustable orientation: neutrally, or as scores against users."
    )

    # Beyond the paper. With all of these off, the rules are the reference model's. Where that leaves a
    # repair open, we chose: under `provider_sentiment`, a provider with bad news also loses users to a
    # rival's hype, or an incident would shelter it; the safety floor changes the target, since a heuristic's
    # own moves to safety last too; and `targeted_response` starts a round late, since no seat sees a
    # decision of the same step. `retention_slows_exploration` is a new mechanism, so `repaired` omits it.
    informed_priors: bool = setting(
        False, "Every first belief about a benchmark is a noisy reading of its weights."
    )
    order_neutral_switching: bool = setting(False, "Consumers' switching ignores roster order.")
    binding_audits: bool = setting(
        False, "A binding audit, which only the eu preset has, cancels a round of gains."
    )
    scrutiny_safety_floor: bool = setting(
        False, "Under audit, sanction or emergency, safety gets at least 0.35."
    )
    nominal_durations: bool = setting(False, "The levers' effects last their full stated length.")
    single_sanction_charge: bool = setting(
        False, "A sanction's cut in funding is not charged on research as well."
    )
    targeted_response: bool = setting(
        False, "A heuristic provider spends more on safety after being targeted."
    )
    risk_follows_spending: bool = setting(
        False, "Incident risk follows safety spending, not the latest plan."
    )
    risk_follows_capability: bool = setting(False, "Incident risk falls as deployed safety capability rises.")
    provider_sentiment: bool = setting(
        False, "Each provider has its own sentiment, which users and funders feel."
    )
    size_weighted_signal: bool = setting(False, "The consumer signal weighs segments by their size.")
    steady_funding: bool = setting(False, "Funding per round does not depend on the game's length.")

    retention_slows_exploration: bool = setting(False, "Product spending also keeps users from exploring.")
    identical_providers: bool = setting(False, "Every provider is the roster's mean, and closed source.")
    random_tie_breaks: bool = setting(False, "Ties go by an order drawn for the episode, not by the roster.")

    # In `random_world`, skills spread about as far as neighbours in the roster lie apart, and tastes are
    # drawn for the whole market, since a draw for each segment would average out.
    capability_spread: Fraction = setting(0.0, "Standard deviation of the draws added to opening skills.")
    needs_spread: float = setting(
        0.0, "Standard deviation of the log of the market's drawn tastes.", ge=0, le=5
    )
    shuffle_weights: bool = setting(False, "Each benchmark's weights are dealt to the skills anew.")
    shuffle_arrivals: bool = setting(False, "The sequence arrives in a drawn order.")


class WorldSettings(ActorSettings, _InOrder):
    pass
