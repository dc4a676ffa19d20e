"""The picture of one run: nine panels, and more for what its game and mechanisms declare."""

import textwrap
from math import ceil
from pathlib import Path

from evaleco_env.engine.round_record import at
from evaleco_env.engine.usage import total
from evaleco_env.errors import ConfigError, require_name
from evaleco_env.figures.style import short, styled
from evaleco_env.palette import HUES
from evaleco_env.runs import metrics
from evaleco_env.runs.dashboard import panels
from evaleco_env.runs.dashboard.declared import Panel, declared_panels
from evaleco_env.runs.dashboard.plot import Plot, Roster, key_entry, patch
from evaleco_env.runs.dashboard.sheet import MUTED, Sheet
from evaleco_env.runs.files import MECHANISMS
from evaleco_env.runs.llm import accounts
from evaleco_env.runs.reader import Run, reporting_damage
from evaleco_env.storage.folders import FileKind
from evaleco_env.text_files import replacing

WIDTH, HEADER, MARGIN = 1728, 114, 35  # in points, as are all places
COLUMNS, COLUMN, ROW = 3, 575, 346
PLOT = (86, 48, 465, 240)  # in its cell: left, bottom, width and height
LEGEND_COLUMNS, LEGEND_ROW = 12, 16
FORMATS = ("png", "pdf", "svg")
PICTURE = FileKind(
    "dashboard",
    rb'(?s)\A\x89PNG.{12}\0\0\x0c\x30.{,64}Matplotlib|<svg [^>]*width="1728pt"|/MediaBox \[ 0 0 1728 ',
)
"""It is known by its width: 3,120 pixels or 1,728 points."""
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


def draw_dashboard(run: Run, path: Path) -> None:
    """Write the dashboard to `path`, whose suffix chooses the format. A failure leaves `path` as it was."""
    kind = path.suffix.lower().removeprefix(".")
    require_name("picture format", kind, FORMATS)
    path.parent.mkdir(parents=True, exist_ok=True)
    with styled(), replacing(path) as draft:
        dashboard(run).save(draft, kind)


def dashboard(run: Run) -> Sheet:
    if not run.rounds:
        raise ConfigError(f"{run.folder} has no finished round to draw.")
    with reporting_damage(run):
        drawn, roster = [*_core_panels(run), *declared_panels(run)], Roster.of(run)
        rows, legend_rows = ceil(len(drawn) / COLUMNS), ceil(len(roster.names) / LEGEND_COLUMNS)
        sheet = Sheet(WIDTH, HEADER + LEGEND_ROW * (legend_rows - 1) + ROW * rows)
        _header(sheet, run)
        _legend(sheet, roster, ceil(len(roster.names) / legend_rows))
        left, bottom, width, height = PLOT
        for place, (title, draw) in enumerate(drawn):
            row, column = divmod(place, COLUMNS)
            plot = Plot(sheet, left + COLUMN * column, bottom + ROW * (rows - 1 - row), width, height)
            sheet.text(plot.left - 55, plot.top + 35, chr(ord("a") + place), 21, bold=True)
            sheet.text(plot.left - 26, plot.top + 34, title, 18)
            draw(plot, run, roster)
            if not run.valid:  # on each, since a panel may be cut out for a slide
                plot.stamp("INVALID", 60, ALARM, 0.3)
    return sheet


def _core_panels(run: Run) -> list[Panel]:
    """A game with a schema of its own keeps all nine. Any other has those that its rounds can fill."""
    lacking = [draw for draw, path in _NEEDS.items() if not any(map(at(*path), run.rounds))]
    return [panel for panel in PANELS if run.record.write or panel[1] not in lacking]


def _legend(sheet: Sheet, roster: Roster, columns: int) -> None:
    size, longest = (15, 22) if len(roster.names) <= len(HUES) else (11, 16)
    for place, (name, colour) in enumerate(zip(*roster, strict=True)):
        row, column = divmod(place, columns)
        if not column:
            x: float = MARGIN
        y = sheet.height - 105 - LEGEND_ROW * row
        x = key_entry(sheet, x, y, short(name, longest), patch(colour, size=size), size) + 1.5 * size


def _header(sheet: Sheet, run: Run) -> None:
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
    first, second = sheet.height - 23, sheet.height - 48
    sheet.text(MARGIN, first, short(run.variant, 100), 25, bold=True)
    sheet.text(MARGIN, second, "   ·   ".join(facts), 16)
    for row, line in enumerate(textwrap.wrap(listed, HEADER_CHARACTERS, max_lines=2, placeholder=" …")):
        sheet.text(MARGIN, second - 21 - 14 * row, line, 11.5, MUTED)
    if not run.valid:
        sheet.text(WIDTH - MARGIN, first, "INVALID RUN: too many fallbacks", 22, ALARM, align=1, bold=True)
    if run.usage:
        used = total(run.usage.values())
        spent = f"{used.fallbacks:,} fallbacks in {used.asked:,} decisions   ·   {accounts.in_words(used)}"
        sheet.text(WIDTH - MARGIN, second, spent, 11.5, MUTED, align=1)
