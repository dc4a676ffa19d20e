"""The report that puts real leaderboards beside simulated ones."""

import textwrap

import numpy as np
from matplotlib.figure import Figure

from evaleco_env.figures.report import REPORT_VERSION, Block, Picture, Report, Section, Table
from evaleco_env.figures.style import MUTED, NEGATIVE, POSITIVE, new_panels, styled
from evaleco_env.storage.folders import FileKind
from evaleco_env.studies.validation import findings
from evaleco_env.studies.validation.measures import Splits
from evaleco_env.studies.validation.real import Real
from evaleco_env.studies.validation.results import Leaderboards
from evaleco_env.studies.validation.simulated import Simulated
from evaleco_env.studies.validation.verdicts import CRITERION, USUAL_RANGE, Comparison

TITLE = "Real leaderboards beside simulated ones"
_MARK = rf'(?s)\A<!doctype html>.*?"evaleco-report-version" content="(\d+)">.{{0,200}}<title>{TITLE}</title>'
REPORT = FileKind("validation report", _MARK.encode(), REPORT_VERSION)
REAL, SIMULATED = POSITIVE, NEGATIVE
COLUMNS = 3
MOST_PANELS = 48
PANEL_HEIGHT = 1.8  # inches
TITLE_WIDTH = 26  # characters


def validation_report(
    boards: Leaderboards, real: Real, simulated: Simulated, comparisons: list[Comparison], setting: str
) -> Report:
    pictures: list[Block] = []
    if real.histories and simulated.histories:
        caption = "Each real frontier's gain, over the median and 5–95% range of simulated benchmarks."
        if len(real.histories) > MOST_PANELS:
            caption += f" The first {MOST_PANELS} are drawn."
        pictures.append(Picture(caption, frontier_figure(real, simulated)))
    if real.splits:
        caption = "A dot is a model. The simulated benchmark shown has the median correlation."
        pictures.append(Picture(caption, splits_figure(real, simulated)))
    verdicts: list[Block] = [
        CRITERION,
        Table(*findings.verdict_listing(comparisons)),
        Picture(
            "A dot is a real benchmark. The bar spans 5–95% of simulated ones. Ticks mark the medians.",
            measures_figure(comparisons),
        ),
        findings.any_gain(real, simulated),
    ]
    benchmarks = [Table(*listing) for listing in findings.benchmark_listings(boards, real)]
    rows = [Table(*listing) for listing in findings.row_listings(boards)]
    return Report(
        TITLE,
        [findings.tally(comparisons), setting, *([findings.CREDIT] if boards.from_epoch else [])],
        [
            Section("Verdicts", verdicts),
            Section("Benchmark by benchmark", [*pictures, *benchmarks]),
            Section("What was read", [findings.row_totals(boards), *rows, *boards.remarks]),
            Section("Method", findings.METHOD),
            Section("Where the two sides differ in kind", findings.LIMITS),
        ],
    )


@styled()
def measures_figure(comparisons: list[Comparison]) -> Figure:
    figure, panels = _panels(len(comparisons), height=1.45)
    for axes, comparison in zip(panels, comparisons, strict=True):
        values = np.concatenate([comparison.real, comparison.simulated, [1.0]])
        edge = values[np.isfinite(values)].max() * (1 if comparison.is_correlation else 1.2)
        if np.isinf(values).any():
            axes.axvline(edge, color=MUTED, linewidth=0.6, linestyle=":")
            axes.text(edge, 0.5, "not yet ", ha="right", va="center", color=MUTED, fontsize=7)
        spread = np.linspace(-0.2, 0.2, len(comparison.real) + 2)[1:-1]
        axes.plot(np.minimum(comparison.real, edge), 1 + spread, "o", color=REAL, alpha=0.6)
        if len(comparison.simulated):
            axes.hlines(0, *np.minimum(comparison.usual_range, edge), color=SIMULATED, alpha=0.4, linewidth=6)
        for height, median, colour in zip((1, 0), comparison.medians, (REAL, SIMULATED), strict=True):
            axes.plot(np.minimum(median, edge), height, "|", color=colour, markersize=16, markeredgewidth=1.5)
        axes.set(
            xlim=(min(values.min(), 0), 1.03 * edge),
            ylim=(-0.6, 1.6),
            xlabel=comparison.verdict.replace(": ", ":\n"),
        )
        axes.set_yticks([0, 1], ["Simulated", "Real"])
        axes.set_title(comparison.measure, fontsize=7.5)
        axes.tick_params(axis="y", length=0, labelleft=axes.get_subplotspec().is_first_col())
    return figure


@styled()
def frontier_figure(real: Real, simulated: Simulated) -> Figure:
    gains = np.full((len(simulated.histories), max(len(h.frontier) for h in simulated.histories)), np.nan)
    for row, history in zip(gains, simulated.histories, strict=True):
        row[: len(history.frontier)] = 100 * (history.frontier - history.frontier[0])
    low, median, high = np.nanquantile(gains, (USUAL_RANGE[0], 0.5, USUAL_RANGE[1]), axis=0)
    shown = real.histories[:MOST_PANELS]
    figure, panels = _panels(len(shown), sharey=True)
    for axes, history in zip(panels, shown, strict=True):
        axes.fill_between(range(len(median)), low, high, color=SIMULATED, alpha=0.2, linewidth=0)
        axes.plot(median, color=SIMULATED, label="Simulated")
        gain = 100 * (history.frontier - history.frontier[0])
        axes.plot(gain, color=REAL, drawstyle="steps-post", label="Real")
        axes.set_title(_title(history.name))
        axes.grid(axis="y")
    panels[0].legend(loc="upper left")
    figure.supxlabel("Months since the frontier's start", fontsize=8)
    figure.supylabel("Points gained", fontsize=8)
    return figure


@styled()
def splits_figure(real: Real, simulated: Simulated) -> Figure:
    shown = [(splits, splits.name, REAL) for splits in real.splits[:MOST_PANELS]]
    ranked = sorted((s for s in simulated.splits if np.isfinite(s.correlation())), key=Splits.correlation)
    if ranked:
        middle = ranked[len(ranked) // 2]
        shown.append((middle, f"Simulated: {middle.name}", SIMULATED))
    figure, panels = _panels(len(shown), height=2.7)
    for axes, (splits, name, colour) in zip(panels, shown, strict=True):
        axes.plot(100 * splits.public, 100 * splits.private, "o", color=colour, alpha=0.5, markeredgewidth=0)
        axes.set(xlabel="Public score, %", ylabel="Private score, %")
        axes.set_title(_title(name))
        axes.text(0.04, 0.97, f"r = {splits.correlation():.2f}", transform=axes.transAxes, va="top")
    return figure


def _panels(count: int, height: float = PANEL_HEIGHT, sharey: bool = False) -> tuple[Figure, list]:
    return new_panels(count, min(count, COLUMNS), height, 0.2, sharey=sharey)


def _title(name: str) -> str:
    return textwrap.fill(name, TITLE_WIDTH, max_lines=4, placeholder="…")
