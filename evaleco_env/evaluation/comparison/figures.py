"""The report of a comparison: an overview, then a section for each task."""

from matplotlib.figure import Figure

from evaleco_env.evaluation.comparison import tables
from evaleco_env.evaluation.comparison.arenas import Arena
from evaleco_env.evaluation.comparison.measures import MEASURES
from evaleco_env.evaluation.comparison.results import PLAYED, Cell, Comparison
from evaleco_env.evaluation.metrics import LAST_ROUNDS
from evaleco_env.figures.report import Block, Picture, Report, Section, Table
from evaleco_env.figures.style import MUTED, NEGATIVE, new_figure, short, styled
from evaleco_env.runs.llm import accounts

_DRAWN = ("judged", "market_satisfaction", "gap")
_LONGEST_LABEL = 36
_METHOD = (
    "Brackets hold 95% intervals that count the variation between both training seeds "
    "and episode seeds. They are not adjusted for the number of comparisons. IQM is the mean of the middle "
    "half of the episodes. P(improvement) is the chance of a higher judged mean than the reference's on "
    "the same seed, a tie counting half.",
    "The judged mean is what a task's bar is set on, or else the mean reward per step. "
    f"Market satisfaction, the score-satisfaction gap, HHI and Gini are means over the last {LAST_ROUNDS} "
    "rounds. The per-benchmark gap is that of the last round. Incidents are all providers' in an episode.",
    "summary.csv lists the plays behind each number, and manifest.json their seeds, policies and digests.",
)


def comparison_report(comparison: Comparison) -> Report:
    sections = [
        Section("Overview", [Table(*tables.overview(comparison))]),
        *(_task_section(comparison, arena) for arena in comparison.arenas),
        Section("Method", _METHOD),
    ]
    intro = [tables.setting(comparison), *comparison.failures]
    if comparison.stopped is not None:
        intro.append(f"It was stopped before the end. {comparison.stopped}")
    if labels := dict.fromkeys(cell.label for cell in comparison.invalid):
        intro.append(f"Some results of {', '.join(labels)} are invalid, and are not shown. {accounts.RULE}")
    return Report("Comparison of policies", intro, sections)


def _task_section(comparison: Comparison, arena: Arena) -> Section:
    held_out = " It is held out from training." if arena.held_out else ""
    blocks: list[Block] = [f"{arena.description} The condition is {arena.scenario.condition}.{held_out}"]
    blocks += tables.notes(comparison, [arena])
    if played := [cell for cell in comparison.on(arena) if cell.status == PLAYED]:
        caption = f"{arena.name}: means with 95% intervals. Grey ticks are single training seeds."
        blocks.append(Picture(caption, _intervals(played)))
    texts = [
        tables.seat_table(comparison, arena),
        tables.market_table(comparison, arena),
        tables.market_table(comparison, arena, "difference"),
        *tables.cross_play_tables(comparison, arena),
        tables.usage_table(comparison, arena),
    ]
    return Section(arena.name, [*blocks, *(Table(*text) for text in texts if text.rows)])


@styled()
def _intervals(cells: list[Cell]) -> Figure:
    figure, panels = new_figure(1, len(_DRAWN), height=0.6 + 0.22 * len(cells), sharey=True)
    for axes, measure in zip(panels, _DRAWN, strict=True):
        axes.set_title(MEASURES[measure])
        axes.grid(axis="x")
        axes.locator_params(axis="x", nbins=4)
        for row, cell in enumerate(cells):
            if (estimate := cell.estimates.get((measure, "mean"))) is None:
                continue
            if len(cell.plays) > 1:
                axes.plot(cell.values(measure).mean(axis=1), [row] * len(cell.plays), "|", color=MUTED, ms=8)
            axes.plot([estimate.low, estimate.high], [row, row], color=NEGATIVE)
            axes.plot(estimate.mean, row, "o", color=NEGATIVE)
    labels = [short(cell.label, _LONGEST_LABEL) for cell in cells]
    panels[0].set_yticks(range(len(cells)), labels)
    panels[0].set_ylim(len(cells) - 0.5, -0.5)
    return figure
