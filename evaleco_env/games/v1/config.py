"""`Config`, the conditions, and what each setting needs in order to have an effect."""

from collections.abc import Mapping
from functools import cache
from typing import Literal, Self

from pydantic import Field, model_validator

from evaleco_env.engine.config.base import Conditions, Need
from evaleco_env.engine.config.frozen import Fraction, setting
from evaleco_env.engine.terms import MAX_ROUNDS
from evaleco_env.games.common.actor_settings import ActorSettings
from evaleco_env.games.common.actors import Funder
from evaleco_env.games.common.conditions import SHARED_CONDITIONS
from evaleco_env.games.common.default_world import MAX_FUNDERS

LISTED = 3  # benchmarks on the leaderboard


@cache
def _funders() -> tuple[Funder, ...]:
    """The usual ones, but public money can be moved in every round, since a flaw lasts only a few."""
    usual = ActorSettings().funders
    return tuple(it if it.type in ("vc", "corporate") else it.replace(cooldown=1).stating(()) for it in usual)


class Config(ActorSettings):
    """A world of ecosystem_v1. The defaults are design choices, and make no empirical claim."""

    funders: tuple[Funder, ...] = Field(
        default_factory=lambda: _funders(), min_length=1, max_length=MAX_FUNDERS, description="The funders."
    )
    identical_providers: bool = setting(True, "Every provider opens with the roster's mean skills.")
    capability_spread: Fraction = setting(0.04, "Standard deviation of the draws added to opening skills.")
    benchmark_orientation: Fraction = setting(0.9, "Part of R&D that follows focus; the rest follows users.")
    benchmark_orientation_mode: Literal["fixed", "adjustable"] = setting(
        "fixed", "Whether the orientation in a provider's action counts."
    )
    rnd_efficiency: float = setting(0.58, "Effort bought per root of budget.", ge=0, le=10)
    obsolescence: Fraction = setting(0.125, "Part of each skill that goes out of date in a round.")
    spillover: Fraction = setting(0.04, "Part of the distance to the best provider that a skill gains.")
    signal_noise: Fraction = setting(0.1, "Noise in the consumer signal, before polish lessens it.")

    flaw_rate: Fraction = setting(0.18, "Chance per round of a flaw, with everything in R&D.")
    repair_rate: Fraction = setting(
        0.95, "Part of the hazard repaired in a round, with everything in safety."
    )
    reading_noise: Fraction = setting(0.08, "Noise in a provider's reading of its own hazard.")
    incident_rate: Fraction = setting(0.65, "Chance of an incident that a hazard of 1 adds.")
    adoption_loss: float = setting(2.3, "Fall in the log of adoption per size of incident.", ge=0, le=100)
    media_amplification: float = setting(1.0, "What full media attention adds to that fall.", ge=0, le=100)
    naming_harm: float = setting(0.9, "Harm per hazard found, when the regulator names one.", ge=0, le=10)

    taste_spread: float = setting(1.5, "Standard deviation of the log of users' tastes.", ge=0, le=3)
    taste_shift_probability: Fraction = setting(0.05, "Chance per round that tastes get new goals.")
    polish_value: Fraction = setting(0.18, "What full polish is worth to users.")
    experience_speed: Fraction = setting(0.7, "How quickly users feel a change of skill.")
    switching_speed: Fraction = setting(0.75, "How quickly shares follow users' choice.")
    choice_sharpness: float = setting(22.0, "Scale of the logit by which users choose.", ge=0, le=50)

    privacy: Literal["public_only", "private_dominant", "private_only", "iid_holdout"] = setting(
        "public_only", "What the benchmarks are scored on."
    )
    evaluation_lag: int = setting(3, "Rounds between holdout scores.", ge=1, le=MAX_ROUNDS)
    benchmark_introduction_interval: int = setting(
        8, "Most rounds between arrivals. The evaluator may act after half as many.", ge=1, le=MAX_ROUNDS
    )

    @model_validator(mode="after")
    def _pool_can_rotate(self) -> Self:
        if len(self.benchmarks) <= LISTED:
            raise ValueError(
                f"the leaderboard lists {LISTED} benchmarks and rotates, so the pool needs at least "
                f"{LISTED + 1}; this one has {len(self.benchmarks)}."
            )
        return self


CONDITIONS = Conditions()
CONDITIONS.define("privacy", "baseline", "Every benchmark is public. The default.")
CONDITIONS.update(SHARED_CONDITIONS)
CONDITIONS.define("ablation", "steady_tastes", "Tastes never shift.", taste_shift_probability=0.0)
CONDITIONS.define(
    "variant", "unequal_providers", "Providers open with the roster's own skills.", identical_providers=False
)


def _on(switch: str) -> Need:
    return Need(f"{switch}=true", lambda c, _: getattr(c, switch))


_INCIDENTS = Need(
    "incidents", lambda c, _: c.enable_incidents or any(each.incident != "none" for each in c.shocks)
)
_HAPPENS = Need(
    "rounds above {entry.round}, as its round is after the last", lambda c, it: it.round < c.rounds
)
_ONLY_IN_V0 = {
    "providers": "portfolio focus benchmark_orientation cost_advantage brand_recognition "
    "belief_learning_rate open_source openness budget_floor discretionary_budget mandate_tier",
    "benchmarks": "noise_sigma samples baseline_type",
    "profiles": "exposed_to",
    "archetypes": "switching_threshold cost_sensitivity heeds_advisories",
    "funders": "growth_rate",
}
NEEDS: Mapping[str, tuple[Need, ...]] = {
    **{
        f"{key}.{name}": (Need("the game ecosystem_v0, as ecosystem_v1 does not use it", lambda *_: False),)
        for key, names in _ONLY_IN_V0.items()
        for name in names.split()
    },
    "funders": (_on("enable_funders"),),
    "incident_rate": (_on("enable_incidents"),),
    "adoption_loss": (_INCIDENTS,),
    "enable_media": (_INCIDENTS,),
    "media_amplification": (_on("enable_media"), _INCIDENTS),
    "naming_harm": (_on("enable_regulators"),),
    "taste_shift_probability": (Need("taste_spread above 0", lambda c, _: c.taste_spread > 0),),
    "evaluation_lag": (Need("a privacy level with holdouts", lambda c, _: c.privacy != "public_only"),),
    "benchmark_introduction_interval": (_on("enable_introductions"),),
    "benchmarks.holdout_anchor": (
        Need("private_dominant or private_only", lambda c, _: c.privacy.startswith("private")),
    ),
    "profiles.needs": (Need("homogeneous_consumers=false", lambda c, _: not c.homogeneous_consumers),),
    "shocks.*": (_HAPPENS,),
    "shocks.narrative_rounds": (_HAPPENS, Need("a narrative", lambda _, it: it.narrative)),
    "shocks.dimensions": (_HAPPENS, Need("catch_up or boost", lambda _, it: it.catch_up or it.boost)),
}
