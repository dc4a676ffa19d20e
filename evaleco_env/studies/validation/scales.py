"""A benchmark's scale, as its full marks: 1 for fractions, and 100 for percentages."""

import math
from collections.abc import Mapping

from evaleco_env.errors import ConfigError, unknown_name
from evaleco_env.storage.spreadsheets import Number, Sheet

FRACTION, PERCENT = 1.0, 100.0
OTHER = math.inf  # such as Elo ratings, which have no counterpart in the simulation
HIGHEST_MARK = 10  # scores that never pass it may be marks out of 5 or 10
SCALES = {"fraction": FRACTION, "percent": PERCENT, "other": OTHER}


def scale_named(text: str) -> float:
    if text.isdecimal() and float(text):
        return float(text)
    if text.casefold() not in SCALES:
        raise ConfigError(f"{unknown_name('scale', text, SCALES)} Or give the full marks, such as 10.")
    return SCALES[text.casefold()]


def scale_name(scale: float) -> str:
    return next((name for name, each in SCALES.items() if each == scale), f"out of {scale:g}")


def infer_scale(
    sheet: Sheet, column: int, benchmark: str, scores: Mapping[int, Number], percent_elsewhere: bool
) -> float:
    """The scale of one benchmark's scores, given by row. A score with a % sign speaks for itself."""
    bare = {row: score.value for row, score in scores.items() if not score.percent and score.value > 0}
    if not bare:  # only zeros and % signs, which read the same on either scale
        return PERCENT if percent_elsewhere else FRACTION
    if sum(value > PERCENT for value in bare.values()) > len(scores) / 2:
        return OTHER
    lowest, highest = min(bare, key=bare.__getitem__), max(bare, key=bare.__getitem__)
    heading = sheet.header[column].casefold()
    headed_percent = "%" in heading or "percent" in heading
    row, choices = lowest, ["fraction", "percent"]
    if bare[highest] > PERCENT:
        row, choices, doubt = (
            highest,
            ["percent", "other"],
            "may be a slip, or show that these are no percentages",
        )
    elif bare[highest] <= FRACTION:
        if not headed_percent and not percent_elsewhere:
            return FRACTION
        reason = (
            f"the column is headed {sheet.header[column]!r}" if headed_percent else "others are percentages"
        )
        doubt = f"may be a fraction or a percentage, since {reason}"
    elif headed_percent:
        return PERCENT
    elif bare[lowest] <= FRACTION:
        doubt = f"may be a fraction or a percentage, since line {sheet.lines[highest]} has {bare[highest]:g}"
    elif bare[highest] <= HIGHEST_MARK and not any(score.percent for score in scores.values()):
        row, choices, doubt = (
            highest,
            ["percent", "10", "other"],
            "is the best score, and may be a rating",
        )
    else:
        return PERCENT
    advice = " or ".join(f'--scale "{benchmark}={choice}"' for choice in choices)
    raise ConfigError(f"{sheet.where(row, column)} {doubt}. Pass {advice}.")


def as_fraction(score: Number, scale: float) -> float:
    """Rounded, so that 85.1% and 0.851 are one number."""
    return round(score.value / (PERCENT if score.percent else scale), 10)
