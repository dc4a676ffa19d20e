"""The figures of the privacy ladder."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from evaleco_env.figures.style import INK, MUTED, new_figure
from evaleco_env.studies.common.chapter import Plot
from evaleco_env.studies.common.marks import HOLLOW, RUNG_STYLES, forest, side_by_side
from evaleco_env.studies.common.published import FEATURED, RUNGS, published_gaps
from evaleco_env.studies.common.sheets import only
from evaleco_env.studies.common.wording import correlation, number
from evaleco_env.studies.ladder.gaps import EQUAL_START_EFFECT, WHOLE_EFFECT, Ladder

GAP_LABEL = "Gap g: score − matched satisfaction"
_RUNG_STEP = 0.16  # of a row
_LABEL_SPACING = 0.055  # of the axes' height
_PUBLISHED: dict[str, Any] = {"color": INK, "markersize": 5, "markeredgewidth": 0.8, "zorder": 4}
_POINTER = {"arrowstyle": "-", "color": "#C4C8CD", "linewidth": 0.4, "relpos": (0, 0.5), "shrinkB": 3}


def _rungs(axes: Axes, ladder: Ladder, names: list[str]) -> None:
    forest(axes, only(ladder.gaps, RUNGS, names), RUNG_STYLES, _RUNG_STEP, markersize=4, **HOLLOW)
    for index, rung in enumerate(RUNGS):
        theirs = [published_gaps(rung).get(name, np.nan) for name in names]
        rows = side_by_side(len(names), index, len(RUNGS), _RUNG_STEP)
        axes.plot(theirs, rows, "|", label="published", **_PUBLISHED)
    for row, name in enumerate(names):
        shift = number(ladder.shifts[name].mean, 3, "+")
        axes.text(1.01, row, f"Δg\n{shift}", transform=axes.get_yaxis_transform(), va="center", fontsize=7)
    axes.set_xlabel(GAP_LABEL)


def _surplus(axes: Axes, ladder: Ladder) -> None:
    (x, y), line = ladder.points, ladder.line
    ends = np.array([x.min(), x.max()])
    axes.axhline(0, color=MUTED, linewidth=0.6)
    axes.plot(ends, line.intercept + line.slope * ends, color=INK, linewidth=0.9)
    axes.plot(x, y, "o", color=INK, markerfacecolor="white", markersize=5, zorder=3)
    axes.plot(*ladder.published_points, "|", **_PUBLISHED)
    axes.margins(x=0.08, y=0.16)
    (low, high), height = axes.get_ylim(), np.inf
    for index in np.argsort(-y):  # names stand in a column at the right, pushed apart if they would collide
        height = min((y[index] - low) / (high - low), height - _LABEL_SPACING)
        label = ladder.headline[index], (x[index], y[index]), (1.03, height)
        axes.annotate(*label, textcoords="axes fraction", va="center", fontsize=6.5, arrowprops=_POINTER)
    axes.text(0.03, 0.02, correlation(line), transform=axes.transAxes, fontsize=7)
    axes.set(xlabel="Surplus of the heaviest skill", ylabel="Δg")


def privacy_gap(ladder: Ladder) -> Plot:
    figure, (left, right) = new_figure(1, 2, height=3.3, width_ratios=(1.1, 1))
    featured = [name for name in FEATURED if name in ladder.benchmarks]
    _rungs(left, ladder, featured or list(ladder.benchmarks)[: len(FEATURED)])
    left.set_yticklabels([each.get_text().replace(" ", "\n", 1) for each in left.get_yticklabels()])
    _surplus(right, ladder)
    left.set_title("a  Gap by rung")
    right.set_title("b  Δg against surplus")
    caption = (
        "The privacy gap. (a) Final-round gaps; an interval may be narrower than its marker. (b) Each "
        "headline benchmark's Δg against the surplus of its heaviest skill, with the least-squares line. "
        "Hollow markers are ours and black ticks are published."
    )
    return Plot(caption, figure, "privacy_gap")


def every_benchmark(ladder: Ladder) -> Plot:
    figure, axes = new_figure(height=1.0 + 0.4 * len(ladder.benchmarks))
    _rungs(axes, ladder, list(ladder.benchmarks))
    return Plot("Final-round gaps of every benchmark on every rung.", figure, "privacy_gap_all")


def public_against_private(ladder: Ladder) -> Plot:
    names = sorted(ladder.headline, key=lambda name: ladder.shifts[name].mean)
    figure, (bars, shifts) = new_figure(1, 2, height=1.1 + 0.21 * len(names), sharey=True)
    forest(bars, only(ladder.gaps, ["public_only", "private_only"], names), RUNG_STYLES, 0.38, bars=True)
    contrasts = only(ladder.contrasts, [WHOLE_EFFECT, EQUAL_START_EFFECT], names)
    forest(shifts, contrasts, {EQUAL_START_EFFECT: HOLLOW})
    bars.set(title="a  All public against all private", xlabel=GAP_LABEL)
    shifts.set(title="b  With equal opening skills", xlabel="Δg")
    caption = "The ends of the ladder, and Δg when all providers open with equal skills."
    return Plot(caption, figure, "privacy_gap_bars")
