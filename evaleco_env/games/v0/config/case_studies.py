"""The settings of the case studies that the paper designed and did not run. All are off by default.

Where a design leaves a value open it is `_assumed` here; docs/studies gives the reason for each.
"""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import Field

from evaleco_env.engine.config.frozen import Fraction, Frozen, setting
from evaleco_env.engine.terms import MAX_ROUNDS
from evaleco_env.games.common.actors import Amount, Name, Weights, in_order_of
from evaleco_env.games.common.terms import FOLLOWER_TRUST, FUNDER_TYPES, MandateScope

MECHANISMS = ("media_shadow", "sponsorship", "exposure", "capacity", "verification", "transparency")
_ASSUMED_FOR = "assumed_for"


def _assumed(mechanisms: str, default: Any, description: str, **limits: Any) -> Any:
    return setting(default, description, json_schema_extra={_ASSUMED_FOR: mechanisms.split()}, **limits)


class CaseStudySettings(Frozen):
    media_trust: Fraction = setting(0.0, "Weight of the media's opinion in what users expect; 0 is none.")
    leaderboard_trust: Fraction = setting(FOLLOWER_TRUST, "Weight of the scores, if `media_trust` is on.")
    media_weights: Weights = setting((0.15, 0.25, 0.05, 0.05, 0.20, 0.30), "The skills that make news.")
    media_reach: Literal["proportional", "uniform"] = _assumed(
        "media_shadow", "proportional", "Whether those two weights scale with a segment's trust."
    )
    media_tone_weight: Fraction = _assumed(
        "media_shadow", 0.5, "How far the tone of a provider's stories moves the media's opinion of it."
    )
    media_weight_floor: Fraction = _assumed("media_shadow", 0.0, "Media weights are raised to this.")
    media_pressure_response: Fraction = _assumed(
        "media_shadow", 0.1, "What a heuristic moves from product to R&D per unit of media pressure."
    )

    sponsorship: Literal["none", "disclosed", "undisclosed", "rotation"] = setting(
        "none", "Whether providers pay for access to benchmarks, and on what terms."
    )
    premium_pre_access: int = setting(3, "Belief updates that a sponsor gets before launch.", ge=0, le=100)
    sponsors: tuple[Name, ...] = _assumed("sponsorship", (), "Who sponsors; if empty, the first provider.")
    sponsored_benchmarks: tuple[Name, ...] = _assumed(
        "sponsorship", (), "What they sponsor; if empty, the baseline rung's holdouts, or else the pool."
    )
    premium_submissions_per_round: int = _assumed(
        "sponsorship", 5, "A sponsor publishes the best of this many draws.", ge=1, le=100
    )
    sponsorship_fee: Amount = _assumed("sponsorship", 0.0002, "Budget units per benchmark and round.")
    sponsor_dilution: bool = _assumed(
        "sponsorship", True, "Several sponsors divide the extra draws, the pre-access and the fee."
    )
    sponsor_rotation_period: int = _assumed(
        "sponsorship", 6, "Rounds in a sponsor's term, under rotation.", ge=1, le=MAX_ROUNDS
    )
    disclosed_benchmark_trust: Fraction = _assumed(
        "sponsorship", 0.8, "Users' weight on a benchmark whose sponsor was disclosed."
    )
    exposed_benchmark_trust: Fraction = _assumed(
        "sponsorship", 0.5, "Their weight on one whose sponsor was exposed."
    )
    exposure_audit_pressure: Fraction = _assumed(
        "sponsorship", 0.15, "What an exposed sponsor adds to the heuristic regulator's case for an audit."
    )

    capture_exposure: bool = setting(False, "The sale of submissions can come to light.")
    waive_submission_fee: bool = setting(False, "Providers order as many submissions, and pay nothing.")
    exposure_base_rate: Fraction = _assumed("exposure", 0.01, "Chance a round that a secret comes out.")
    investigative_pressure: Fraction = _assumed(
        "exposure", 0.1, "What is added to that if the practice covers the whole field."
    )
    exposure_funding_cut: Fraction = _assumed("exposure", 0.2, "Funding lost in the round after exposure.")
    exposure_trust_decay: Fraction = _assumed(
        "exposure", 0.05, "Trust in the leaderboard lost in the round in which capture is exposed."
    )
    exposure_fade: Fraction = _assumed("exposure", 0.7, "What is left of those two losses a round later.")
    exposure_tone: float = _assumed("exposure", -0.25, "Tone of the story of an exposure.", ge=-1, le=0)

    evaluator_capacity: int = _assumed(
        "capacity", 0, "Most trials a round, for all providers together; 0 is no cap.", ge=0, le=10_000
    )
    capacity_rule: Literal["by_spending", "equal"] = _assumed(
        "capacity", "by_spending", "Who gets the trials beyond each provider's first."
    )

    safety_declarations: bool = setting(False, "Providers promise a safety allocation in every round.")
    verification: Literal["off", "one_sided", "two_sided"] = setting(
        "off", "What a verifier punishes: nothing, over-promising, or any mismatch."
    )
    verification_audit_cadence: int = _assumed(
        "verification", 3, "Rounds between checks.", ge=1, le=MAX_ROUNDS
    )
    verification_noise_sigma: Fraction = _assumed("verification", 0.02, "Noise in the verifier's reading.")
    verification_tolerance: Fraction = _assumed("verification", 0.05, "The mismatch that goes unpunished.")
    verification_penalty_scale: float = _assumed(
        "verification", 5.0, "Funding and credibility lost per unit of mismatch beyond that.", ge=0, le=1000
    )
    verification_findings_public: bool = _assumed(
        "verification", True, "If off, a finding costs funding alone, and only that provider hears of it."
    )
    declaration_bias: float = _assumed(
        "verification", 0.03, "What a heuristic adds to its real allocation.", ge=-1, le=1
    )
    declaration_demand_weight: float = _assumed(
        "verification", 1.0, "How much safety skill a unit of promise is worth to users.", ge=0, le=10
    )
    funder_safety_weights: Annotated[tuple[Fraction, ...], in_order_of(FUNDER_TYPES)] = _assumed(
        "verification transparency",
        (0.0, 0.1, 0.3, 0.3),
        "A heuristic funder's weight on disclosed or promised safety, by its type.",
    )

    transparency_mandate_scope: MandateScope = setting("none", "Who must disclose its safety allocation.")
    transparency_disclosure_interval: Annotated[int, Field(ge=1, le=MAX_ROUNDS)] = setting(
        3, "Rounds between disclosures."
    )
    transparency_weight_from: Literal["leaderboard", "experience"] = _assumed(
        "transparency", "leaderboard", "What a disclosure displaces in users' expectations."
    )
    disclosure_is_relative: bool = _assumed(
        "transparency", False, "Users compare a disclosure with the others, and it displaces nothing."
    )
    disclosure_praise_above: Fraction = _assumed("transparency", 0.05, "The rise that the media praises.")

    @property
    def mechanisms(self) -> tuple[str, ...]:
        """Those of `MECHANISMS` that are on."""
        is_on = (
            self.media_trust > 0,
            self.sponsorship != "none",
            self.capture_exposure or self.sponsorship == "undisclosed",
            self.evaluator_capacity > 0,
            self.safety_declarations,
            self.transparency_mandate_scope != "none",
        )
        return tuple(name for name, on in zip(MECHANISMS, is_on, strict=True) if on)


ASSUMPTIONS: Mapping[str, tuple[str, ...]] = {
    mechanism: tuple(
        name
        for name, field in CaseStudySettings.model_fields.items()
        if isinstance(extra := field.json_schema_extra, dict) and mechanism in str(extra[_ASSUMED_FOR])
    )
    for mechanism in MECHANISMS
}
"""By mechanism, the settings whose values are ours and not the paper's."""


def assumptions_in(config: CaseStudySettings) -> dict[str, Any]:
    """The assumed settings of the mechanisms that are on, with their values."""
    return {name: getattr(config, name) for mechanism in config.mechanisms for name in ASSUMPTIONS[mechanism]}
