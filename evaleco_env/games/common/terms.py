"""The model's vocabulary. The order of each tuple is the order of the matching array axis."""

from typing import Literal, get_args

Dimension = Literal["reasoning", "coding", "knowledge", "safety", "communication", "agentic"]
DIMENSIONS: tuple[Dimension, ...] = get_args(Dimension)
SAFETY_DIMENSION = DIMENSIONS.index("safety")

AREAS = ("rd", "safety", "product")
"""The three uses of a provider's budget."""
RD, SAFETY, PRODUCT = range(len(AREAS))
SILENCE = -1
"""An announcement is about one of the areas, or is this."""

PrivacyType = Literal["public", "partial", "private", "iid_holdout"]
PRIVACY_TYPES: tuple[PrivacyType, ...] = get_args(PrivacyType)
PUBLIC = PRIVACY_TYPES.index("public")

EvaluatorMode = Literal["fixed_sequence", "randomized_pool", "dynamic"]
EVALUATOR_MODES: tuple[EvaluatorMode, ...] = get_args(EvaluatorMode)
FIXED_SEQUENCE, RANDOMIZED_POOL, DYNAMIC = range(len(EVALUATOR_MODES))

Severity = Literal["none", "minor", "moderate", "major", "critical"]
SEVERITIES: tuple[Severity, ...] = get_args(Severity)
NO_INCIDENT, MINOR, MODERATE, MAJOR, CRITICAL = range(len(SEVERITIES))

Category = Literal[
    "healthcare_harm", "security_breach", "bias_discrimination", "safety_failure", "misinformation", "misuse"
]
CATEGORIES: tuple[Category, ...] = get_args(Category)

NARRATIVES = ("OPTIMISM", "SKEPTICISM", "CRISIS")
OPTIMISM, SKEPTICISM, CRISIS = range(len(NARRATIVES))

LEVERS = ("commitment", "advisory", "disclosure", "audit", "sanction", "emergency")
"""The regulator's levers. The last two take a target."""
COMMITMENT, ADVISORY, DISCLOSURE, AUDIT, SANCTION, EMERGENCY = range(len(LEVERS))

FunderType = Literal["vc", "corporate", "gov", "foundation"]
FUNDER_TYPES: tuple[FunderType, ...] = get_args(FunderType)
VENTURE, CORPORATE, GOVERNMENT, FOUNDATION = range(len(FUNDER_TYPES))

MandateTier = Literal["sb53", "eu_art55", "universal"]
MandateScope = Literal["none", MandateTier]
MANDATE_SCOPES: tuple[MandateScope, ...] = get_args(MandateScope)
"""Of the transparency mandate, narrowest first."""

MAX_SHOCKS = 32
FOCUS_RANGE = (0.1, 5.0)

TIE_MARGIN = 1e-6
"""A value that has passed through float32 exceeds a threshold only if it does so by this much."""

NEVER = -1_000_000
"""A round long before any other."""

SEVERITY_ODDS = (0.50, 0.31, 0.12, 0.07)
"""Of an incident, minor to critical."""

HOLDOUT_SHIFT = (0.0, 1.0, 2.0, 0.0)
"""By privacy type: how far scoring moves from the public weights, in steps to the holdout's anchor."""

TYPE_ON_RUNG: dict[str, PrivacyType] = {
    "public_only": "public",
    "private_dominant": "partial",
    "private_only": "private",
    "iid_holdout": "iid_holdout",
}

INTERVENTION_LINES = (  # by lever
    "Regulator asks AI firms for voluntary safety pledges",
    "Regulator warns the public about AI risks",
    "Regulator orders AI firms to disclose their safety work",
    "Regulator commissions an audit of the industry",
    "Regulator sanctions {provider}",
    "Regulator opens an emergency investigation of {provider}",
)
