"""The chapter on the grid of sequences and rungs."""

from collections import defaultdict

import numpy as np

from evaleco_env.figures.style import MUTED, new_figure
from evaleco_env.studies.figures.chapter import Chapter, Plot, Sheet
from evaleco_env.studies.figures.marks import (
    dots,
    heat_map,
    legend_below,
    name_rows,
    rung_style,
)
from evaleco_env.studies.figures.wording import NONE_PUBLISHED, directions, listed, number
from evaleco_env.studies.published import RUNGS
from evaleco_env.studies.sequences import Order

_COLUMNS = 3
_ENDS = ("public_only", "private_only")


def _overall(orders: dict[str, Order]) -> Plot:
    figure, (gaps, shifts) = new_figure(1, 2, height=3.6, sharey=True, width_ratios=(2, 1))
    rows = np.arange(len(orders))
    for rung, offset in zip(RUNGS, np.linspace(-0.3, 0.3, len(RUNGS)), strict=True):
        dots(
            gaps,
            rows + offset,
            [order.overall[rung] for order in orders.values()],
            markersize=3,
            **rung_style(rung),
        )
    dots(shifts, rows, [order.overall_shift for order in orders.values()])
    for axes in (gaps, shifts):
        name_rows(axes, list(orders))
    gaps.set(title="a  Mean gap", xlabel="g over all rounds, providers and benchmarks")
    shifts.set(title="b  Shift", xlabel="private_only − public_only")
    legend_below(figure, gaps)
    return Plot("Sequence robustness: the mean gap in each cell of the grid.", figure, "sequence_robustness")


def _heat_maps(orders: dict[str, Order]) -> Plot:
    figure, panels = new_figure(-(-len(orders) // _COLUMNS), _COLUMNS, height=7.0, sharex=True)
    grids = [
        np.array([[gaps[rung].mean for rung in RUNGS] for gaps in order.gaps.values()])
        for order in orders.values()
    ]
    limit = max(np.nanmax(np.abs(grid)) for grid in grids)
    for axes, (sequence, order), grid in zip(panels.flat, orders.items(), grids, strict=False):
        mesh = heat_map(axes, grid, [[number(1000 * gap, 0) for gap in row] for row in grid], limit, 5)
        axes.set_yticks(range(len(grid)), order.gaps, fontsize=6)
        axes.set_xticks(range(len(RUNGS)), RUNGS, rotation=45, ha="right", rotation_mode="anchor", fontsize=6)
        axes.set_title(sequence)
    figure.colorbar(mesh, ax=panels, location="bottom", shrink=0.4, aspect=30, pad=0.01, label="Gap g")
    caption = "Each benchmark's all-round gap by rung, in order of arrival. The cells give it in thousandths."
    return Plot(caption, figure, "sequence_heat_maps")


def _ends(orders: dict[str, Order]) -> Plot:
    figure, panels = new_figure(-(-len(orders) // _COLUMNS), _COLUMNS, height=6.4, sharex=True, squeeze=False)
    for axes, (sequence, order) in zip(panels.flat, orders.items(), strict=False):
        name_rows(axes, list(order.gaps))
        rows = range(len(order.gaps))
        public, private = ([gaps[rung].mean for gaps in order.gaps.values()] for rung in _ENDS)
        axes.hlines(rows, public, private, color=MUTED, linewidth=0.7)
        for rung, means in zip(_ENDS, (public, private), strict=True):
            axes.plot(means, rows, linestyle="none", markersize=3, **rung_style(rung))
        axes.tick_params(labelsize=6)
        axes.locator_params(axis="x", nbins=4, steps=[1, 2, 5, 10])
        axes.set_title(sequence)
    for axes in panels[-1]:
        axes.set_xlabel("Gap g")
    legend_below(figure, panels.flat[0])
    return Plot("Each benchmark's all-round gap at the two ends of the ladder.", figure, "sequence_ends")


def _consistency(orders: dict[str, Order]) -> str:
    signs = defaultdict(list)
    for order in orders.values():
        for name, shift in order.shifts.items():
            signs[name].append(shift.mean > 0)
    shared = [name for name, each in signs.items() if len(each) > 1]
    mixed = [name for name in shared if len(set(signs[name])) > 1]
    return (
        f"Of the {len(shared)} benchmarks that several sequences share, {len(shared) - len(mixed)} have a "
        "mean shift of the same sign in all of them"
        + (f"; the sign varies for {listed(mixed)}." if mixed else ".")
    )


def chapter(orders: dict[str, Order]) -> Chapter:
    shifts = directions((order.overall_shift for order in orders.values()), "sequences")
    return Chapter(
        "Sequences",
        f"From all public to all private, the mean gap {shifts}. {_consistency(orders)}",
        [
            "Gaps here are means over all the rounds in which a benchmark had a score, outliers included. "
            f"{NONE_PUBLISHED}",
            _overall(orders),
            Sheet(
                "sequence_grid",
                None,
                ["Sequence", *RUNGS, "Shift"],
                [[name, *order.overall.values(), order.overall_shift] for name, order in orders.items()],
            ),
            _heat_maps(orders),
            _ends(orders),
            Sheet(
                "sequence_benchmarks",
                None,
                ["Sequence", "Benchmark", *RUNGS, "Shift"],
                [
                    [sequence, name, *gaps.values(), order.shifts[name]]
                    for sequence, order in orders.items()
                    for name, gaps in order.gaps.items()
                ],
            ),
        ],
    )
