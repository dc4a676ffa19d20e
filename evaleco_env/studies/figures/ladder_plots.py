"""The figures of the privacy ladder."""

import numpy as np
from matplotlib.axes import Axes

from evaleco_env.figures.style import INK, MUTED, new_figure
from evaleco_env.studies import published
from evaleco_env.studies.figures.chapter import Plot
from evaleco_env.studies.figures.marks import (
    RUNG_COLOURS,
    dots,
    legend_below,
    name_rows,
    rung_style,
    side_by_side,
)
from evaleco_env.studies.figures.wording import correlation, number
from evaleco_env.studies.ladder import EQUAL_START_EFFECT, WHOLE_EFFECT, Ladder, published_shifts
from evaleco_env.studies.measures import headline
from evaleco_env.studies.published import RUNGS, published_gaps

GAP_LABEL = "Gap g: score − matched satisfaction"
_RUNG_STEP = 0.16  # of a row
_LABEL_SPACING = 0.055  # of the axes' height


def _rungs(axes: Axes, ladder: Ladder, names: list[str]) -> None:
    name_rows(axes, names)
    for index, rung in enumerate(RUNGS):
        rows = side_by_side(len(names), index, len(RUNGS), _RUNG_STEP)
        dots(
            axes,
            rows,
            [ladder.gaps[rung][name] for name in names],
            markerfacecolor="white",
            markersize=4,
            **rung_style(rung),
        )
        theirs = [published_gaps(rung).get(name, np.nan) for name in names]
        axes.plot(
            theirs, rows, "|", color=INK, markersize=5, markeredgewidth=0.8, label="published", zorder=4
        )
    for row, name in enumerate(names):
        shift = number(ladder.contrasts[WHOLE_EFFECT][name].mean, 3, "+")
        axes.text(1.01, row, f"Δg\n{shift}", transform=axes.get_yaxis_transform(), va="center", fontsize=7)
    axes.set_xlabel(GAP_LABEL)


def _surplus(axes: Axes, ladder: Ladder) -> None:
    names, shifts, line = headline(ladder.benchmarks), published_shifts(), ladder.surplus_fit
    x = np.array([ladder.surplus[ladder.heaviest[name]] for name in names])
    y = np.array([ladder.contrasts[WHOLE_EFFECT][name].mean for name in names])
    ends = np.array([x.min(), x.max()])
    axes.axhline(0, color=MUTED, linewidth=0.6)
    axes.plot(ends, line.intercept + line.slope * ends, color=INK, linewidth=0.9)
    axes.plot(x, y, "o", color=INK, markerfacecolor="white", markersize=5, zorder=3)
    theirs = [(published.SURPLUS[ladder.heaviest[name]], shifts.get(name, np.nan)) for name in names]
    axes.plot(*np.transpose(theirs), "|", color=INK, markersize=5, markeredgewidth=0.8, zorder=4)
    axes.margins(x=0.08, y=0.16)
    low, high = axes.get_ylim()
    height = np.inf
    for index in np.argsort(-y):  # names stand in a column at the right, pushed apart if they would collide
        height = min((y[index] - low) / (high - low), height - _LABEL_SPACING)
        axes.annotate(
            names[index],
            (x[index], y[index]),
            (1.03, height),
            textcoords="axes fraction",
            va="center",
            fontsize=6.5,
            arrowprops={
                "arrowstyle": "-",
                "color": "#C4C8CD",
                "linewidth": 0.4,
                "relpos": (0, 0.5),
                "shrinkB": 3,
            },
        )
    axes.text(0.03, 0.02, correlation(line), transform=axes.transAxes, fontsize=7)
    axes.set(xlabel="Surplus of the heaviest skill", ylabel="Δg")


def privacy_gap(ladder: Ladder) -> Plot:
    figure, (left, right) = new_figure(1, 2, height=3.3, width_ratios=(1.1, 1))
    featured = [name for name in published.FEATURED if name in ladder.benchmarks]
    _rungs(left, ladder, featured or ladder.benchmarks[: len(published.FEATURED)])
    left.set_yticklabels([each.get_text().replace(" ", "\n", 1) for each in left.get_yticklabels()])
    _surplus(right, ladder)
    left.set_title("a  Gap by rung")
    right.set_title("b  Δg against surplus")
    legend_below(figure, left)
    caption = (
        "The privacy gap. (a) Final-round gaps; an interval may be narrower than its marker. (b) Each "
        "headline benchmark's Δg against the surplus of its heaviest skill, with the least-squares line. "
        "Hollow markers are ours and black ticks are published."
    )
    return Plot(caption, figure, "privacy_gap")


def every_benchmark(ladder: Ladder) -> Plot:
    figure, axes = new_figure(height=1.0 + 0.4 * len(ladder.benchmarks))
    _rungs(axes, ladder, ladder.benchmarks)
    legend_below(figure, axes)
    return Plot("Final-round gaps of every benchmark on every rung.", figure, "privacy_gap_all")


def public_against_private(ladder: Ladder) -> Plot:
    names = sorted(headline(ladder.benchmarks), key=lambda name: ladder.contrasts[WHOLE_EFFECT][name].mean)
    figure, (bars, shifts) = new_figure(1, 2, height=1.1 + 0.21 * len(names), sharey=True)
    rows = np.arange(len(names))
    for rung, offset in (("public_only", -0.19), ("private_only", 0.19)):
        gaps = [ladder.gaps[rung][name] for name in names]
        bars.barh(rows + offset, [gap.mean for gap in gaps], 0.38, color=RUNG_COLOURS[rung], label=rung)
        dots(bars, rows + offset, gaps, marker="")
    for contrast, offset, fill in ((WHOLE_EFFECT, -0.15, INK), (EQUAL_START_EFFECT, 0.15, "white")):
        dots(
            shifts,
            rows + offset,
            [ladder.contrasts[contrast][name] for name in names],
            markerfacecolor=fill,
            label=contrast,
        )
    for axes in (bars, shifts):
        name_rows(axes, names)
    bars.set(title="a  All public against all private", xlabel=GAP_LABEL)
    shifts.set(title="b  With equal opening skills", xlabel="Δg")
    legend_below(figure, bars, shifts)
    caption = "The ends of the ladder, and Δg when all providers open with equal skills."
    return Plot(caption, figure, "privacy_gap_bars")
