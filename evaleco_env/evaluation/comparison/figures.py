"""The report of a comparison: an overview, then a section for each task."""

from pathlib import Path

from matplotlib.figure import Figure

from evaleco_env.evaluation.comparison import tables
from evaleco_env.evaluation.comparison.arenas import MARKET, Arena
from evaleco_env.evaluation.comparison.results import PLAYED, Comparison, ContenderResult
from evaleco_env.evaluation.measuring import OF_THE_SEAT
from evaleco_env.figures.report import Block, Picture, Report, Section, Table, write_report
from evaleco_env.figures.style import MUTED, NEGATIVE, new_figure, short, styled
from evaleco_env.runs.llm import accounts

_MOST_DRAWN = 3
_LONGEST_LABEL = 36
_METHOD = (
    "Brackets hold 95% intervals that count the variation between both training seeds "
    "and episode seeds. They are not adjusted for the number of comparisons. IQM is the mean of the middle "
    "half of the episodes. P(improvement) is the chance of a better judged mean than the reference's on "
    "the same seed, a tie counting half.",
    "The judged mean is that of a task's measure, or else of the reward per step.",
    "summary.csv lists the plays behind each number, and manifest.json their seeds, policies and digests.",
)


def write_comparison_report(comparison: Comparison, path: Path) -> None:
    sections = [
        Section("Overview", [Table(*tables.overview(comparison))]),
        *(_task_section(comparison, arena) for arena in comparison.arenas),
        Section("Method", [*_METHOD, _windows(comparison)]),
    ]
    intro = [tables.setting(comparison), *comparison.failures]
    if comparison.stopped is not None:
        intro.append(f"It was stopped before the end. {comparison.stopped}")
    if labels := dict.fromkeys(result.label for result in comparison.invalid):
        intro.append(f"Some results of {', '.join(labels)} are invalid, and are not shown. {accounts.RULE}")
    write_report(Report("Comparison of policies", intro, sections), path)


def _windows(comparison: Comparison) -> str:
    titles: dict[str, dict[str, None]] = {}
    for measure in (
        each for arena in comparison.arenas for each in arena.measures.values() if each.description
    ):
        titles.setdefault(measure.description.rstrip("."), {})[measure.title] = None
    return " ".join(f"{', '.join(those)}: {description}." for description, those in titles.items())


def _task_section(comparison: Comparison, arena: Arena) -> Section:
    held_out = " It is held out from training." if arena.held_out else ""
    scenario = arena.scenario
    world = ", with ".join(
        [f"{scenario.condition} in {scenario.game.id}", *(m.name for m in scenario.mechanisms)]
    )
    blocks: list[Block] = [f"{arena.description} The world is {world}.{held_out}"]
    blocks += tables.notes(comparison, [arena])
    if played := [result for result in comparison.on(arena) if result.status == PLAYED]:
        caption = f"{arena.name}: means with 95% intervals. Grey ticks are single training seeds."
        blocks.append(Picture(caption, _intervals(arena, played)))
    return Section(arena.name, [*blocks, *(Table(*each) for each in tables.of_task(comparison, arena, True))])


@styled()
def _intervals(arena: Arena, results: list[ContenderResult]) -> Figure:
    further = [name for name in arena.measures if name not in (*OF_THE_SEAT, *MARKET)]  # a game's or a user's
    wanted = ("judged", *further[:1], *MARKET)
    known = [name for name in wanted if any((name, "mean") in result.estimates for result in results)]
    drawn = known[:_MOST_DRAWN] or ["return"]
    figure, (panels,) = new_figure(
        1, len(drawn), height=0.6 + 0.22 * len(results), sharey=True, squeeze=False
    )
    for axes, measure in zip(panels, drawn, strict=True):
        axes.set_title(short(arena.measures[measure].title, _LONGEST_LABEL))
        axes.grid(axis="x")
        axes.locator_params(axis="x", nbins=4)
        for row, result in enumerate(results):
            if (estimate := result.estimates.get((measure, "mean"))) is None:
                continue
            if len(result.plays) > 1:
                axes.plot(
                    result.values(measure).mean(axis=1), [row] * len(result.plays), "|", color=MUTED, ms=8
                )
            axes.plot([estimate.low, estimate.high], [row, row], color=NEGATIVE)
            axes.plot(estimate.mean, row, "o", color=NEGATIVE)
    labels = [short(result.label, _LONGEST_LABEL) for result in results]
    panels[0].set_yticks(range(len(results)), labels)
    panels[0].set_ylim(len(results) - 0.5, -0.5)
    return figure
