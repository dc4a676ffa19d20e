"""The dashboard's further panels, for what a run's game and mechanisms declare."""

import textwrap
from collections.abc import Callable
from functools import partial
from itertools import cycle

from evaleco_env.figures.style import short
from evaleco_env.runs import metrics
from evaleco_env.runs.assumptions import assumption_lines
from evaleco_env.runs.dashboard.plot import EDGE, LABEL_SIZE, Plot, Roster, key_entry, span
from evaleco_env.runs.dashboard.sheet import INK, MUTED, Look
from evaleco_env.runs.reader import Run

LONGEST_LINE = 72  # characters
REACHED: dict[str, list[float]] = {"signed": [0], "percent": [0, 0.1], "count": [0, 1]}  # by an axis
OTHER_COLOURS = ("#332288", "#C2354F", "#11633A", "#B07A00", "#A23FB5", "#1B1F27", "#3C9FB1", "#8A8A8A")

Panel = tuple[str, Callable[[Plot, Run, Roster], None]]  # its title, and what draws it


def declared_panels(run: Run) -> list[Panel]:
    panels: list[Panel] = [(each.series.title, partial(_lines, each)) for each in metrics.summarised(run)]
    return panels + [("Our assumptions", _assumptions)] * bool(run.assumptions)


def _lines(charted: metrics.Charted, plot: Plot, run: Run, roster: Roster) -> None:
    measure, values = charted.series, charted.values.reshape(len(run.rounds), -1)
    colours = {"P": roster.colours, "": [INK]}.get(measure.axes, OTHER_COLOURS)
    if measure.axes not in ("", "P") and len(charted.names) <= len(colours):
        labels = [short(name, 16) for name in charted.names]
        plot.leave_right(labels, LABEL_SIZE, 36)
        for row, label in enumerate(labels):
            key_entry(
                plot.sheet,
                plot.right + 10,
                plot.top - 20 * (row + 1),
                label,
                Look(colours[row], 1.8),
                LABEL_SIZE,
            )
    drawn = [(values, 1.8, "-")]
    if measure.reports_safety:
        drawn.append((metrics.by_provider(run, "strategies", entry="safety"), 1.2, ":"))
        plot.key({measure.title.lower(): Look(MUTED), "chosen": Look(MUTED, dashes=":")})
    else:
        plot.remark(short(measure.meaning, LONGEST_LINE))
    low, high = span(REACHED.get(measure.unit, []), *(lines for lines, _, _ in drawn))
    plot.y_axis((0 if measure.unit in ("percent", "count") else low, high), unit=measure.unit)
    rounds = plot.over_rounds(run)
    if measure.unit == "signed":
        plot.draw(rounds, 0, EDGE)
    for lines, width, dashes in drawn:
        for line, colour in zip(lines.T, cycle(colours)):
            plot.draw(rounds, line, Look(colour, width, dashes))
    for t, record in enumerate(run.rounds):
        if any(event["type"] == "exposure" for event in record.get("study_events", ())):
            plot.upright(t, Look(MUTED, 1.2, "--"))
            plot.sheet.text(plot.x(t) - 8, plot.bottom + 5, "exposed", LABEL_SIZE, MUTED, upright=True)


def _assumptions(plot: Plot, run: Run, roster: Roster) -> None:
    lines = [
        part
        for line in assumption_lines(run.assumptions)
        for part in textwrap.wrap(line, LONGEST_LINE, subsequent_indent="    ", max_lines=3, placeholder=" …")
    ]
    plot.remark("The study's design leaves these values open")
    size = 0.88 * plot.label_size(len(lines))
    for row, line in enumerate(lines, 1):
        plot.sheet.text(plot.left, plot.top - 1.3 * size * row, line, size)
