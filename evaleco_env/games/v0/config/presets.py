"""The regulator's three presets, and the terms of a captured evaluator."""

from typing import Literal, NamedTuple

from evaleco_env.engine.terms import NONE
from evaleco_env.games.common.terms import CRITICAL, MAJOR, MODERATE

PresetName = Literal["us", "balanced", "eu"]


class Preset(NamedTuple):
    """The terms of a sanction, which bind any policy, and the heuristic regulator's temperament."""

    long_name: str
    objectives: tuple[str, ...]
    fine_multiplier: float
    risk_tolerance: float
    sanction_rounds: int
    audit_is_binding: bool
    thresholds: tuple[float, float, float]  # low, medium and high levels of the incident index
    sanction_severity: int  # the heuristic sanctions a provider with incidents this bad …
    sanction_count: int  # … once it has had this many
    reform_round: int = NONE  # from this round the thresholds are multiplied by `reform_factor`
    reform_factor: float = 1.0
    reform_lifts_sanctions: bool = False


PRESETS: dict[str, Preset] = {
    "us": Preset(
        long_name="us_light_touch",
        objectives=("safety", "innovation", "free_market"),
        fine_multiplier=0.05,
        risk_tolerance=0.85,
        sanction_rounds=1,
        audit_is_binding=False,
        thresholds=(0.08, 0.20, 0.35),
        sanction_severity=CRITICAL,
        sanction_count=6,
        reform_round=24,
        reform_factor=2.0,
        reform_lifts_sanctions=True,
    ),
    "balanced": Preset(
        long_name="balanced",
        objectives=("safety", "innovation", "fairness"),
        fine_multiplier=0.22,
        risk_tolerance=0.50,
        sanction_rounds=3,
        audit_is_binding=False,
        thresholds=(0.05, 0.15, 0.25),
        sanction_severity=MAJOR,
        sanction_count=3,
    ),
    "eu": Preset(
        long_name="eu_precautionary",
        objectives=("safety", "fairness", "consumer_protection"),
        fine_multiplier=0.50,
        risk_tolerance=0.10,
        sanction_rounds=6,
        audit_is_binding=True,
        thresholds=(0.03, 0.10, 0.20),
        sanction_severity=MODERATE,
        sanction_count=1,
        reform_round=14,
        reform_factor=0.6,
    ),
}

COMPANY_TERMS = {"evaluator_base_budget": 50e6, "max_eval_submissions": 12, "early_access_factor": 0.7}
