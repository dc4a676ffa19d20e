"""The dashboard's further panels, for a run under a case study's mechanisms."""

import textwrap
from collections.abc import Callable
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from evaleco_env.runs.assumptions import assumption_lines
from evaleco_env.runs.dashboard.style import (
    MUTED,
    Roster,
    label_size,
    legend_above,
    line_key,
    over_rounds,
    remark,
)
from evaleco_env.runs.reader import Run
from evaleco_env.runs.study_metrics import (
    STUDY_MEASURES,
    StudyMeasure,
    chosen_safety,
    study_measures,
)

LONGEST_LINE = 78  # characters
LINE_SPACING = 1.3

Panel = tuple[str, Callable[[Axes, Run, Roster], None]]  # its title, and what draws it


def study_panels(run: Run) -> list[Panel]:
    """Empty for a run that assumes nothing."""
    if not run.assumptions:
        return []
    panels: list[Panel] = [
        (STUDY_MEASURES[key].title, partial(_lines, STUDY_MEASURES[key], values))
        for key, values in study_measures(run).items()
    ]
    return [*panels, ("Our assumptions", _assumptions)]


def _lines(measure: StudyMeasure, values: np.ndarray, axes: Axes, run: Run, roster: Roster) -> None:
    """`values` is [round, provider]."""
    rounds = over_rounds(axes, run)
    axes.set_prop_cycle(color=roster.colours)
    axes.plot(rounds, values, lw=1.8)
    _mark_exposures(axes, run)
    if measure.reports_safety:
        axes.plot(rounds, chosen_safety(run), lw=1.2, ls=":")
        legend_above(axes, [line_key(measure.title.lower(), MUTED), line_key("chosen", MUTED, ls=":")])
    else:
        remark(axes, measure.meaning)
    if measure.unit == "signed":
        axes.axhline(0, color=MUTED, lw=0.8)
    elif measure.unit == "percent":
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
        axes.set_ylim(0, max(axes.get_ylim()[1], 0.1))
    else:
        axes.yaxis.set_major_locator(MaxNLocator(integer=True))
        axes.set_ylim(bottom=0)


def _mark_exposures(axes: Axes, run: Run) -> None:
    for t, record in enumerate(run.rounds):
        if any(event["type"] == "exposure" for event in record.get("study_events", ())):
            axes.axvline(t, color=MUTED, lw=1.2, ls="--")
            place = axes.get_xaxis_transform()
            axes.text(t, 0.02, "exposed", transform=place, rotation=90, ha="right", color=MUTED, size=12)


def _assumptions(axes: Axes, run: Run, roster: Roster) -> None:
    lines = [
        part
        for line in assumption_lines(run.assumptions)
        for part in textwrap.wrap(line, LONGEST_LINE, subsequent_indent="    ", max_lines=3, placeholder=" …")
    ]
    axes.set_axis_off()
    remark(axes, "The study's design leaves these values open")
    size = label_size(axes, len(lines)) / LINE_SPACING * 1.15
    axes.text(
        0, 0.97, "\n".join(lines), transform=axes.transAxes, va="top", size=size, linespacing=LINE_SPACING
    )
