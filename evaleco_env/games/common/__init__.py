"""The vocabulary, data, actions and rules that the games share."""

from evaleco_env.games.common.actions import (
    DECLARATION_RANGE,
    FOCUS_AT,
    NO_MOVE,
    ORIENTATION_AT,
    ORIENTATION_RANGE,
    area_ranges,
    declare_the_truth,
    has_declarations,
    lever_and_target,
    planned_safety,
)
from evaleco_env.games.common.terms import (
    AREAS,
    DIMENSIONS,
    FOCUS_RANGE,
    LEVERS,
    MINOR,
    SAFETY,
    SEVERITIES,
    TIE_MARGIN,
)

__all__ = [
    "AREAS",
    "DECLARATION_RANGE",
    "DIMENSIONS",
    "FOCUS_AT",
    "FOCUS_RANGE",
    "LEVERS",
    "MINOR",
    "NO_MOVE",
    "ORIENTATION_AT",
    "ORIENTATION_RANGE",
    "SAFETY",
    "SEVERITIES",
    "TIE_MARGIN",
    "area_ranges",
    "declare_the_truth",
    "has_declarations",
    "lever_and_target",
    "planned_safety",
]
