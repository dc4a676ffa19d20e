"""Whether a benchmark's scores are fractions or percentages."""

from collections.abc import Mapping
from enum import StrEnum

from evaleco_env.errors import ConfigError
from evaleco_env.experiments.tables import Number, Sheet

FULL_MARKS = 100.0


class Scale(StrEnum):
    FRACTION = "fraction"
    PERCENT = "percent"
    OTHER = "other"  # such as Elo ratings, which have no counterpart in the simulation


def infer_scale(
    sheet: Sheet, column: int, benchmark: str, scores: Mapping[int, Number], percent_elsewhere: bool
) -> Scale:
    """The scale of one benchmark's scores, given by row. A score with a % sign speaks for itself."""
    bare = {row: score.value for row, score in scores.items() if not score.percent and score.value > 0}
    small = [row for row, value in bare.items() if value <= 1]
    large = [row for row, value in bare.items() if 1 < value <= FULL_MARKS]
    if len(bare) - len(small) - len(large) > len(scores) / 2:
        return Scale.OTHER
    heading = sheet.header[column].casefold()
    headed_percent = "%" in heading or "percent" in heading
    if not bare:  # only zeros and % signs, which read the same on either scale
        return Scale.PERCENT if percent_elsewhere else Scale.FRACTION
    if not small or (large and headed_percent):
        return Scale.PERCENT
    if large:
        reason = f"line {sheet.lines[large[0]]} has {sheet.rows[large[0]][column]!r}"
    elif headed_percent:
        reason = f"the column is headed {sheet.header[column]!r}"
    elif percent_elsewhere:
        reason = "other scores in the column are percentages"
    else:
        return Scale.FRACTION
    raise ConfigError(
        f"{sheet.where(small[0], column)} may be a fraction or a percentage, since {reason}. "
        f'Pass --scale "{benchmark}=fraction" or --scale "{benchmark}=percent".'
    )


def as_fraction(score: Number, scale: Scale) -> float:
    """Rounded, so that 85.1% and 0.851 are one number."""
    return round(score.value / FULL_MARKS if score.percent or scale is Scale.PERCENT else score.value, 10)
