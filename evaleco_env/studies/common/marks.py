"""Marks that several studies' figures share."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import QuadMesh
from matplotlib.ticker import MaxNLocator

from evaleco_env.figures.style import INK, MUTED
from evaleco_env.statistics import Estimate, Trajectory
from evaleco_env.studies.common.wording import MISSING

Styles = Mapping[str, Mapping[str, Any]]  # matplotlib's keywords, by series
RUNG_STYLES: Styles = {
    "public_only": {"color": "#0072B2", "marker": "o"},
    "baseline": {"color": "#009E73", "marker": "s"},
    "private_dominant": {"color": "#E69F00", "marker": "D"},
    "private_only": {"color": "#D55E00", "marker": "^"},
    "iid_holdout": {"color": "#CC79A7", "marker": "v"},
}
HOLLOW: dict[str, Any] = {"markerfacecolor": "white"}
_LINE_STYLES = ("-", "--", "-.", (0, (5, 1)), ":")  # so that lines which coincide can all be seen
_DARK_CELL = 0.6  # of the colour scale; past it, text is white


def forest(
    axes: Axes,
    series: Mapping[str, Mapping[str, Estimate]],
    styles: Styles | None = None,
    apart: float = 0.3,
    *,
    zero: bool = True,
    bars: bool = False,
    **common: Any,
) -> None:
    """Estimates, by series and row, as points or bars with intervals. Series stand `apart` in their row."""
    names = list({row: None for rows in series.values() for row in rows})
    for index, (name, rows) in enumerate(series.items()):
        heights = side_by_side(len(names), index, len(series), apart)[list(map(names.index, rows))]
        mean, low, high = np.reshape(list(rows.values()), (-1, 3)).T
        style = {"marker": "o", "markersize": 3.5, "color": INK, "label": name, **common}
        style |= (styles or {}).get(name, {})
        if bars:
            axes.barh(heights, mean, apart, color=style["color"], label=style["label"])
            style = {"color": INK}
        axes.errorbar(
            mean, heights, xerr=[mean - low, high - mean], linestyle="none", elinewidth=0.9, **style
        )
    name_rows(axes, names, zero)


def side_by_side(rows: int, index: int, count: int, apart: float) -> np.ndarray:
    """The heights of one of `count` series that share each row."""
    return np.arange(rows) + (index - (count - 1) / 2) * apart


def name_rows(axes: Axes, names: Sequence[str], zero: bool = True) -> None:
    """Label the heights 0, 1, … from the top down."""
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    for row in range(0, len(names), 2):
        axes.axhspan(row - 0.5, row + 0.5, color="#F4F5F7", linewidth=0, zorder=0)
    if zero:
        axes.axvline(0, color=MUTED, linewidth=0.6, zorder=1)


def paths(axes: Axes, series: Mapping[str, Trajectory], styles: Styles, banded: Sequence[str] = ()) -> None:
    """Each condition's mean by round. Those in `banded` get a band from the 10th to the 90th percentile."""
    for (name, path), dashes in zip(series.items(), _LINE_STYLES, strict=False):
        colour = styles[name]["color"]
        axes.plot(path.mean, color=colour, linestyle=dashes, label=name)
        if name in banded:
            axes.fill_between(
                range(len(path.mean)), path.p10, path.p90, color=colour, alpha=0.14, linewidth=0
            )
    round_axis(axes)


def band(axes: Axes, series: Mapping[int, Estimate], colour: str, name: str = "") -> None:
    """A difference by round, with its interval, over a line at zero."""
    rounds, (mean, low, high) = list(series), np.transpose(list(series.values()))
    axes.axhline(0, color=MUTED, linewidth=0.6, zorder=1)
    axes.plot(rounds, mean, color=colour, label=name)
    axes.fill_between(rounds, low, high, color=colour, alpha=0.16, linewidth=0)
    round_axis(axes)


def exposure_axis(axes: Axes) -> None:
    axes.set_xlabel("Rounds since exposure")
    axes.axvline(0, color=MUTED, linewidth=0.6, linestyle=":")


def round_axis(axes: Axes) -> None:
    axes.set_xlabel("Round")
    axes.margins(x=0)
    axes.xaxis.set_major_locator(MaxNLocator(4, integer=True, steps=[1, 2, 5, 10]))


def heat_map(
    axes: Axes, values: np.ndarray, texts: Sequence[Sequence[str]], limit: float, size: float
) -> QuadMesh:
    """Cells centred on whole numbers, with row 0 at the top."""
    rows, columns = values.shape
    mesh = axes.pcolormesh(
        np.arange(columns + 1) - 0.5,
        np.arange(rows + 1) - 0.5,
        values,
        cmap="RdBu_r",
        vmin=-limit,
        vmax=limit,
        edgecolors="white",
        linewidth=0.4,
    )
    for (row, column), value in np.ndenumerate(values):
        colour = "white" if abs(value) > _DARK_CELL * limit else INK
        text = MISSING if np.isnan(value) else texts[row][column]
        axes.text(
            column, row, text, ha="center", va="center_baseline", fontsize=size, color=colour, in_layout=False
        )
    axes.set_ylim(rows - 0.5, -0.5)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    return mesh
