"""The dashboard's further panels, for what a run's game and mechanisms declare."""

import textwrap
from collections.abc import Callable
from functools import partial

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from evaleco_env.figures.style import short
from evaleco_env.runs import metrics
from evaleco_env.runs.assumptions import assumption_lines
from evaleco_env.runs.dashboard.style import (
    INK,
    LABEL_POINTS,
    MUTED,
    Roster,
    label_size,
    legend_above,
    line_key,
    make_room,
    over_rounds,
    remark,
)
from evaleco_env.runs.reader import Run

LONGEST_LINE = 78  # characters
LINE_SPACING = 1.3
OTHER_COLOURS = ("#332288", "#C2354F", "#11633A", "#B07A00", "#A23FB5", "#1B1F27", "#3C9FB1", "#8A8A8A")

Panel = tuple[str, Callable[[Axes, Run, Roster], None]]  # its title, and what draws it


def declared_panels(run: Run) -> list[Panel]:
    panels: list[Panel] = [(each.series.title, partial(_lines, each)) for each in metrics.summarised(run)]
    return panels + [("Our assumptions", _assumptions)] * bool(run.assumptions)


def _lines(charted: metrics.Charted, axes: Axes, run: Run, roster: Roster) -> None:
    measure, rounds = charted.series, over_rounds(axes, run)
    axes.set_prop_cycle(color={"P": roster.colours, "": [INK]}.get(measure.axes, OTHER_COLOURS))
    lines = axes.plot(rounds, charted.values, lw=1.8)
    if measure.axes not in ("", "P") and len(lines) <= len(OTHER_COLOURS):
        labels = [short(name, 16) for name in charted.names]
        make_room(axes, [f"{label}-----" for label in labels], LABEL_POINTS, right=True)
        axes.legend(lines, labels, loc="center left", bbox_to_anchor=(1, 0.5), handlelength=1.2)
    _mark_exposures(axes, run)
    if measure.reports_safety:
        axes.plot(rounds, metrics.by_provider(run, "strategies", entry="safety"), lw=1.2, ls=":")
        legend_above(axes, [line_key(measure.title.lower(), MUTED), line_key("chosen", MUTED, ls=":")])
    else:
        remark(axes, short(measure.meaning, LONGEST_LINE))
    if measure.unit == "signed":
        axes.axhline(0, color=MUTED, lw=0.8)
    elif measure.unit == "percent":
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
        axes.set_ylim(0, max(axes.get_ylim()[1], 0.1))
    elif measure.unit == "count":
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
