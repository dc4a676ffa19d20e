"""A comparison as tables of text, for the terminal, Markdown and the report."""

from collections.abc import Iterator

import numpy as np

from evaleco_env.engine.usage import total
from evaleco_env.evaluation.comparison.arenas import Arena
from evaleco_env.evaluation.comparison.results import FAILED, INVALID, NOT_APPLICABLE, PLAYED, Comparison
from evaleco_env.evaluation.comparison.results import ContenderResult as Result
from evaleco_env.evaluation.measuring import OF_THE_SEAT
from evaleco_env.evaluation.text_table import TextTable
from evaleco_env.runs.llm import accounts
from evaleco_env.statistics import Estimate
from evaleco_env.storage.tables import Markdown, escaped, markdown_table

_DECIMALS = {"return": 2, "pass_rate": 2, "incidents": 1}
_SMALL = 0.02  # below this a figure gets a fourth decimal, as gaps and funders' payoffs need
_SEAT_COLUMNS = {
    "Judged mean": ("judged", "mean"),
    "IQM": ("judged", "iqm"),
    "Difference": ("judged", "difference"),
    "P(improvement)": ("judged", "probability_of_improvement"),
    "Pass rate": ("pass_rate", "mean"),
    "Return": ("return", "mean"),
}


def everything(comparison: Comparison) -> Iterator[TextTable | str]:
    """For a terminal."""
    yield f"{setting(comparison)} Brackets hold 95% intervals."
    for arena in comparison.arenas:
        yield from of_task(comparison, arena)
    if said := notes(comparison, comparison.arenas):
        yield "\n".join(said)


def overview(comparison: Comparison) -> TextTable:
    rows = [[each.name, each.task.judged, *map(_judged, comparison.on(each))] for each in comparison.arenas]
    return TextTable("Results, with 95% intervals", ["Task", "Judged by", *comparison.labels], rows)


def of_task(comparison: Comparison, arena: Arena, differences: bool = False) -> list[TextTable]:
    results, first, task = comparison.on(arena), comparison.labels[0], arena.task
    judged = task.judged + " (lower is better)" * (task.sign < 0)
    found = [
        _table(f"{', '.join(task.seats)}, judged by {judged}; reference {first}", results, _SEAT_COLUMNS)
    ]
    names = {each.title: name for name, each in arena.measures.items() if name not in OF_THE_SEAT}
    captions = {"mean": "measures", "difference": f"measures, less those with {first}"}
    for statistic in list(captions)[: 1 + differences]:
        found.append(_table(captions[statistic], results, {key: (names[key], statistic) for key in names}))
    crossed, labels = comparison.on(arena, cross_play=True), comparison.labels
    rows = [
        [label, *(_judged(each) for each in crossed if each.label == label)] for label in labels if crossed
    ]
    gains = [
        [own.label, _judged(own), best.label, _text(gain, "+z.3f")]
        for own, best, gain in comparison.best_responses(arena, "judged")
    ]
    usage = [
        [
            each.title,
            f"{each.valid.sum():,} of {len(each.valid):,}",
            *accounts.row(total(each.usage.values())),
        ]
        for each in (*results, *crossed)
        if each.usage
    ]
    found += [
        TextTable(
            f"cross-play, by {judged}. The row plays {', '.join(task.seats)}, "
            f"and the column every other {task.role} seat",
            ["Contender", *labels],
            rows,
        ),
        TextTable(
            "best-response gain. A lower bound, since only the listed policies were tried",
            ["Population", "Against itself", "Best response", "Gain"],
            gains,
        ),
        TextTable(
            "language models, over all their seats and episodes",
            ["Contender", "Valid episodes", *accounts.HEADER],
            usage,
        ),
    ]
    return [each._replace(caption=f"{task.name}: {each.caption}") for each in found if each.rows]


def notes(comparison: Comparison, arenas: list[Arena]) -> list[str]:
    """Everything that is missing or uncertain on these tasks, each said once."""
    tasks: dict[tuple[str, str], dict[str, None]] = {}
    for each in comparison.results:
        if each.arena in arenas and each.note and (not each.against or each.status in (FAILED, INVALID)):
            tasks.setdefault((each.title, each.note), {})[each.arena.name] = None
    said = [f"{label} on {', '.join(names)}: {note}" for (label, note), names in tasks.items()]
    for arena in arenas:
        if comparison.experiment.cross_play and not arena.rivals:
            said.append(f"{arena.name} has no cross-play: there is only one {arena.seat.role} seat.")
        first, *rest = comparison.on(arena)
        if rest and first.status != PLAYED:
            said.append(f"{arena.name} has no differences: the reference, {first.label}, has no result.")
    return said


def markdown(comparison: Comparison) -> str:
    caption, header, rows = overview(comparison)
    table = markdown_table(header, [[task, *map(Markdown, rest)] for task, *rest in rows])
    remarks = [f"- {escaped(note)}" for note in notes(comparison, comparison.arenas)]
    return "\n".join([f"{caption}. {setting(comparison)}", "", table, "", *remarks]).rstrip() + "\n"


def setting(comparison: Comparison) -> str:
    seeds = comparison.seeds
    where = "every seat of the task's role" if comparison.experiment.population else "the task's seat"
    return (
        f"Each contender plays {where} on the same {len(seeds):,} held-out seeds, {seeds[0]} to {seeds[-1]}."
    )


def _table(caption: str, results: list[Result], columns: dict[str, tuple[str, str]]) -> TextTable:
    """Without the rows and columns that would be empty, and turned the way in which it is narrower."""
    kept = {title: key for title, key in columns.items() if any(key in each.estimates for each in results)}
    rows = [
        [each.label, *(_entry(each, *key) for key in kept.values())]
        for each in results
        if any(key in each.estimates for key in kept.values())
    ]
    if 0 < len(rows) < len(kept):
        header, *rows = map(list, zip(["", *kept], *rows, strict=True))
        return TextTable(caption, header, rows)
    return TextTable(caption, ["Contender", *kept], rows)


def _judged(result: Result) -> str:
    if result.status == PLAYED:
        return _entry(result, "judged", "mean")
    return "n/a" if result.status == NOT_APPLICABLE else result.status


def _entry(result: Result, measure: str, statistic: str) -> str:
    estimate, sign = result.estimates.get((measure, statistic)), "+" if statistic == "difference" else ""
    if estimate is None:
        return "–"
    decimals = _DECIMALS.get(measure, 4 if abs(estimate.mean) < _SMALL else 3)
    return _text(estimate, f"{sign}z.{decimals}f")


def _text(estimate: Estimate, spec: str) -> str:
    """Without an interval it is the bare number; `notes` says why."""
    return format(estimate.mean if np.isnan(estimate.low) else estimate, spec)
