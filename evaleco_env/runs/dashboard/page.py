"""The picture of one run: nine panels, and more for what its game and mechanisms declare."""

import textwrap
from math import ceil
from pathlib import Path
from typing import Any

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from evaleco_env.engine.round_record import at
from evaleco_env.engine.usage import total
from evaleco_env.errors import ConfigError, require_name
from evaleco_env.figures.style import short, styled
from evaleco_env.runs import metrics
from evaleco_env.runs.dashboard import panels
from evaleco_env.runs.dashboard.declared import Panel, declared_panels
from evaleco_env.runs.dashboard.style import MUTED, STYLE, Roster
from evaleco_env.runs.files import MECHANISMS
from evaleco_env.runs.llm import accounts
from evaleco_env.runs.reader import Run, reporting_damage
from evaleco_env.storage.folders import FileKind
from evaleco_env.text_files import replacing

INCHES = (24, 16)  # with the nine panels
COLUMNS = 3
ROW_INCHES = 4.8  # added for each further row
DPI = 130
FORMATS = ("png", "pdf", "svg")
PICTURE = FileKind(
    "dashboard",
    rb'(?s)\A\x89PNG.{12}\0\0\x0c\x30.{,64}Matplotlib|<svg [^>]*width="1728pt"|/MediaBox \[ 0 0 1728 ',
)
"""It is known by its width, as Matplotlib writes it: 3,120 pixels or 1,728 points."""
MARGIN = 0.02  # of the figure's width
HEADER_CHARACTERS = 260  # in each of the two lines that list the benchmarks
ALARM = "#B3261E"
PANELS = (
    ("Market share", panels.market_share),
    ("Incidents and interventions", panels.incidents),
    ("Top score on each benchmark", panels.top_scores),
    ("Allocation to R&D and safety", panels.allocations),
    ("Score against satisfaction", panels.score_and_satisfaction),
    ("Gap on each benchmark, last round", panels.benchmark_gaps),
    ("Cumulative funding", panels.funding),
    ("Interventions by target", panels.intervention_counts),
    ("Share of media attention", panels.media_attention),
)
_NEEDS = {
    panels.benchmark_gaps: ("benchmark_gaps",),
    panels.funding: ("funder_data",),
    panels.intervention_counts: ("regulator_data",),
    panels.media_attention: ("media_data", "provider_attention"),
}

_STAMP: dict[str, Any] = {
    "size": 60,
    "color": ALARM,
    "alpha": 0.3,
    "ha": "center",
    "va": "center",
    "zorder": 9,
}


def draw_dashboard(run: Run, path: Path) -> None:
    """Write the dashboard to `path`, whose suffix chooses the format. A failure leaves `path` as it was."""
    kind = path.suffix.lower().removeprefix(".")
    require_name("picture format", kind, FORMATS)
    path.parent.mkdir(parents=True, exist_ok=True)
    options: dict[str, Any] = {"pil_kwargs": {"compress_level": 2}} if kind == "png" else {}
    with styled(STYLE), replacing(path) as draft:
        dashboard(run).savefig(draft, format=kind, dpi=DPI, **options)


def dashboard(run: Run) -> Figure:
    if not run.rounds:
        raise ConfigError(f"{run.folder} has no finished round to draw.")
    with styled(STYLE), reporting_damage(run):
        drawn = [*_core_panels(run), *declared_panels(run)]
        rows = ceil(len(drawn) / COLUMNS)
        width, height = INCHES
        figure = Figure(figsize=(width, height + ROW_INCHES * (rows - len(PANELS) // COLUMNS)), dpi=DPI)
        FigureCanvasAgg(figure)
        roster = Roster.of(run)
        _header(figure, run)
        legend_rows = roster.draw_legend(figure, MARGIN, _from_top(figure, 0.084))
        # Fixed margins: a layout engine would double the time that drawing takes.
        grid = figure.add_gridspec(
            rows,
            COLUMNS,
            left=0.05,
            right=0.985,
            bottom=_scaled(figure, 0.04),
            top=_from_top(figure, 0.138 + 0.014 * legend_rows),
            wspace=0.24,
            hspace=0.44,
        )
        for place, (title, draw) in enumerate(drawn):
            axes = figure.add_subplot(grid[place])
            cell = axes.get_position()
            above = cell.y1 + _scaled(figure, 0.024)
            figure.text(cell.x0 - 0.032, above, chr(ord("a") + place), size=21, weight="bold")
            figure.text(cell.x0 - 0.015, above, title, size=18)
            draw(axes, run, roster)
            if not run.valid:  # on each, since a panel may be cut out for a slide
                axes.text(0.5, 0.5, "INVALID", transform=axes.transAxes, **_STAMP)
    return figure


def _core_panels(run: Run) -> list[Panel]:
    """A game with a schema of its own keeps all nine. Any other has those that its rounds can fill."""
    lacking = [draw for draw, path in _NEEDS.items() if not any(map(at(*path), run.rounds))]
    return [panel for panel in PANELS if run.record.write or panel[1] not in lacking]


def _scaled(figure: Figure, part: float) -> float:
    """A part of the nine panels' height, as a part of this figure's."""
    return part * INCHES[1] / figure.get_figheight()


def _from_top(figure: Figure, part: float) -> float:
    return 1 - _scaled(figure, part)


def _header(figure: Figure, run: Run) -> None:
    length = f"{len(run.rounds):,} rounds"
    if len(run.rounds) < run.planned_rounds:
        length = f"INCOMPLETE: {len(run.rounds):,} of {run.planned_rounds:,} rounds"
    facts = [f"seed {run.seed}", short(run.model, 60), length]
    if mode := run.config.get("evaluator_mode"):
        facts.append(f"evaluator: {mode}")
    types = metrics.benchmark_types(run)
    if (lag := run.config.get("evaluation_lag")) is not None and set(types.values()) != {"public"}:
        facts.append(f"evaluation lag {lag}")
    facts += [short(f"mechanism {name}", 60) for name in run.metadata.get(MECHANISMS, ())]
    if run.assumptions:
        facts.append("rests on our assumptions: see the last panel")
    by_type: dict[str, list[str]] = {}
    for name in metrics.top_scores(run):
        by_type.setdefault(types.get(name, "public"), []).append(short(name, 30))
    listed = "     ".join(
        f"{kind.upper()} ({len(names)}): {', '.join(names)}" for kind, names in by_type.items()
    )
    lines = textwrap.fill(listed, HEADER_CHARACTERS, max_lines=2, placeholder=" …")
    first, second, third = (_from_top(figure, part) for part in (0.028, 0.047, 0.055))
    figure.text(MARGIN, first, short(run.variant, 100), size=25, weight="bold")
    figure.text(MARGIN, second, "   ·   ".join(facts), size=16)
    figure.text(MARGIN, third, lines, size=11.5, color=MUTED, va="top")
    if not run.valid:
        warning = "INVALID RUN: too many fallbacks"
        figure.text(1 - MARGIN, first, warning, size=22, weight="bold", color=ALARM, ha="right")
    if run.usage:
        used = total(run.usage.values())
        spent = f"{used.fallbacks:,} fallbacks in {used.asked:,} decisions   ·   {accounts.in_words(used)}"
        figure.text(1 - MARGIN, second, spent, size=11.5, color=MUTED, ha="right")
