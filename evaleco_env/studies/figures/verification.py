"""The chapter on audit and verification."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from evaleco_env.figures.style import INK, MUTED, NEGATIVE, POSITIVE, new_figure
from evaleco_env.studies.figures import verdicts
from evaleco_env.studies.figures.chapter import Chapter, Plot, Sheet
from evaleco_env.studies.figures.marks import legend_below, name_rows, side_by_side
from evaleco_env.studies.figures.wording import heading, listed, number
from evaleco_env.studies.verification import (
    A_LITTLE,
    NOISY,
    OF_PROVIDERS,
    OF_THE_MARKET,
    OFF,
    ONE_SIDED,
    SCAN,
    SEARCH,
    SEARCH_AGAIN,
    TWO_SIDED,
    Verification,
)

_STYLES: dict[str, dict[str, Any]] = {
    OFF: {"color": MUTED, "marker": "D", "label": "no checks"},
    ONE_SIDED: {"color": POSITIVE, "marker": "o", "label": "one-sided"},
    NOISY: {"color": NEGATIVE, "marker": "s", "label": "one-sided, high noise"},
    TWO_SIDED: {"color": INK, "marker": "^", "label": "two-sided"},
}
_SCAN_HEADER = ("Condition", "Provider", "Exaggeration", "Change in its share")
_APART = 0.2  # of a row
_EVEN_UP_TO = 0.05  # the axis of exaggerations is logarithmic beyond this
_TICKS = (-0.1, 0, 0.05, 0.2, 1)
_PANELS_A_ROW = 3


def _exaggeration_axis(axes: Axes) -> None:
    axes.set_xscale("symlog", linthresh=_EVEN_UP_TO, linscale=0.6)
    axes.set_xticks(_TICKS, [f"{tick:g}".replace("-", "−") for tick in _TICKS])
    axes.minorticks_off()
    axes.set_xlim(min(-0.13, axes.get_xlim()[0]), 1.3)


def _promises(found: Verification) -> Plot:
    figure, axes = new_figure(height=3.0)
    for index, (condition, style) in enumerate(_STYLES.items()):
        by_provider = found.exaggerations[condition]
        values = np.array([*by_provider.values()])  # [provider, search]
        heights = side_by_side(len(values), index, len(_STYLES), _APART)
        axes.plot(values.ravel(), heights.repeat(values.shape[1]), linestyle="none", alpha=0.7, **style)
    name_rows(axes, list(by_provider))
    _exaggeration_axis(axes)
    axes.set_xlabel("Promised less real safety allocation")
    legend_below(figure, axes)
    caption = (
        f"What searched providers promise: a mark for each search. The axis is even up to {_EVEN_UP_TO}."
    )
    return Plot(caption, figure, "verification")


def _scans(found: Verification) -> Plot:
    names = list(found.exaggerations[OFF])
    rows = math.ceil(len(names) / _PANELS_A_ROW)
    figure, grid = new_figure(rows, _PANELS_A_ROW, height=0.6 + 1.7 * rows, squeeze=False)
    for axes, name in zip(grid.flat, names, strict=False):
        for condition, style in _STYLES.items():
            mean, low, high = np.transpose(list(found.scans[condition, name].values()))
            axes.plot(SCAN, mean, markersize=2.5, linewidth=0.9, **style)
            axes.fill_between(SCAN, low, high, color=style["color"], alpha=0.14, linewidth=0)
        if np.isnan(mean).all():
            axes.text(0.5, 0.6, "too few seeds", transform=axes.transAxes, ha="center", color=MUTED)
        axes.axhline(0, color=MUTED, linewidth=0.6, zorder=1)
        _exaggeration_axis(axes)
        axes.set(title=name, xlabel="Its exaggeration")
    for axes in grid.flat[len(names) :]:
        axes.set_visible(False)
    for axes in grid[:, 0]:
        axes.set_ylabel("Change in its share")
    legend_below(figure, grid[0, 0])
    caption = (
        "A check of the search. One provider exaggerates by a fixed amount while all else stays as found, "
        "so a curve above zero shows a better reply."
    )
    return Plot(caption, figure, "verification_scans")


def _check_of_the_search(found: Verification) -> str:
    best = {key: found.best_deviation(*key) for key in found.scans}
    known = [key for key, (_, gain) in best.items() if not math.isnan(gain.mean)]
    condition, provider = max(known, key=lambda key: best[key][1].mean)
    by, gain = best[condition, provider]
    missed = [name for name in found.exaggerations[OFF] if (OFF, name) not in known]
    return (
        f"The most that a fixed exaggeration gains over the search is {number(gain)} of share "
        f"({provider}, by {number(by, 2)}, under {condition})."
        + f" There were too few seeds to check {listed(missed)}."
        * bool(missed)
    )


def _sheets(found: Verification) -> Iterator[Sheet]:
    yield Sheet(
        "verification_metrics",
        "The mean provider over the game. The penalty rate is the part of checks that end in a penalty, and "
        "incidents are the whole market's.",
        [
            "Providers",
            "Condition",
            *(heading(name.replace("welfare", "satisfaction")) for name in OF_THE_MARKET),
        ],
        [[*key, *levels.values()] for key, levels in found.levels.items()],
        3,
    )
    yield Sheet(
        "verification_best_deviations",
        "The best point of each scan. It is picked by its result, which flatters it.",
        _SCAN_HEADER,
        [[*key, *found.best_deviation(*key)] for key in found.scans],
    )
    yield Sheet(
        "verification_providers",
        None,
        ["Providers", "Condition", "Provider", *map(heading, OF_PROVIDERS)],
        [[*key, *levels.values()] for key, levels in found.by_provider.items()],
    )
    yield Sheet(
        "verification_scans",
        None,
        _SCAN_HEADER,
        [[*key, *point] for key, scan in found.scans.items() for point in scan.items()],
    )


def chapter(found: Verification) -> Chapter:
    return Chapter(
        "Audit and verification",
        f"{verdicts.finding(found.judged)} {_check_of_the_search(found)}",
        [
            "An exaggeration is the promised safety allocation less the real one. Searched providers each "
            "hold the portfolio and the exaggeration that a joint search for market share found under that "
            f"condition, and their intervals are between {SEARCH.repeats} independent searches. The "
            "heuristics add a fixed bias whatever the verifier does, so they decide nothing.",
            "Safety-minded providers are those that open with more safety than the mean: "
            f"{listed(found.safety_minded)}. The claims about them and the rest are judged under "
            f"{ONE_SIDED}. Truthfulness and bunching are mean absolute distances, from the truth and from "
            f"the rest's mean. A little over-promising is {A_LITTLE} in place of the truth, by one provider "
            "at a time, and pays in its share.",
            _promises(found),
            *verdicts.blocks("verification", found.judged),
            "Under a variation only the promises are searched again, with "
            f"{SEARCH_AGAIN.effort:.0%} of the budget, and the portfolios stay as found. The first variation "
            "does just that, so a verdict that changes there owes it to the smaller search.",
            _scans(found),
            *_sheets(found),
        ],
        [found.judged],
    )
