"""`evaleco levers`."""

import math
from pathlib import Path
from typing import Annotated, Any

import typer

from evaleco_env import ConfigError
from evaleco_env.apps.cli import options, scores, terminal
from evaleco_env.engine import DEFAULT_CONDITION, require_effective
from evaleco_env.evaluation import Objective
from evaleco_env.storage import Output
from evaleco_env.text_files import unused

from . import lever_files
from .lever_table import (
    SYMMETRIC,
    LeverRow,
    chosen_seats,
    corrected,
    seat_rows,
    symmetry_row,
    verdicts,
    with_conditions,
)
from .levers import ADJUSTABLE_ORIENTATION, PHASES

REPAIRED = "repaired"
DEFAULT_FOLDER = Path("runs/levers")


def levers(
    rules: Annotated[
        list[str] | None,
        typer.Option(
            help="A condition, for one column. Repeatable. [default: baseline; in v0 also repaired]"
        ),
    ] = None,
    seat: Annotated[
        list[str] | None, typer.Option(help="An agent or a role. Repeatable. [default: the task's, or all]")
    ] = None,
    reward: Annotated[
        list[str] | None, typer.Option(metavar="ROLE=REWARD", help="A name, or module:attribute. Repeatable.")
    ] = None,
    task: scores.TaskName = None,
    game: options.GameName = None,
    mechanism: options.Mechanisms = None,
    effort: Annotated[float, typer.Option(min=0.01, max=1000, help="Scales every search's budget.")] = 1.0,
    seed: Annotated[int, typer.Option(min=0, help="The searches' seed.")] = 0,
    eval_seeds: scores.EvalSeeds = 1000,
    symmetric_seeds: Annotated[
        int, typer.Option(min=0, max=200_000, help="Held-out seeds for the symmetric row; 0 leaves it out.")
    ] = 20_000,
    settings: options.Settings = None,
    out: Annotated[Path | None, typer.Option(help="A folder for the table's files.")] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace a lever table in --out.")] = False,
) -> None:
    """Measure how much each lever gains over leaving it at its minimum, under each set of rules."""
    if math.isnan(effort):
        raise ConfigError("--effort must be a number.")
    if symmetric_seeds == 1:
        raise ConfigError("--symmetric-seeds must be 0, or at least 2 for an interval.")
    rewards = options.assignments("--reward", reward, "provider=score")
    world: dict[str, Any] = {"game": game, "task": task, "mechanisms": mechanism or ()}
    world["settings"] = options.settings("--set", settings)
    first = Objective(None, rules or DEFAULT_CONDITION, **world)
    named = [*first.spec.scenarios]
    named += [] if rules or task else [with_conditions(named[0], REPAIRED)]
    scenarios = {scenario.condition: scenario for scenario in named}
    jobs = []
    for condition, scenario in scenarios.items():
        for agent in chosen_seats(scenario, seat or (first.agents if task else None)):
            jobs.append(Objective(agent, condition, reward=rewards.get(agent.partition("_")[0]), **world))
    for name in (*(seat or ()), *rewards):
        if not any(name == each.role or (name == each.name and name not in rewards) for each in jobs):
            raise ConfigError(f"No {name} takes part under these rules, as a seat or a role of the table.")
    symmetric = list(scenarios.values()) if symmetric_seeds else []
    oriented = [
        with_conditions(each.spec.scenarios[0], ADJUSTABLE_ORIENTATION)
        for each in jobs
        if each.role == "provider"
    ]
    require_effective(
        [*named, *oriented, *(with_conditions(each, SYMMETRIC) for each in symmetric)], prompts=False
    )
    folder = out or unused(DEFAULT_FOLDER)
    output = Output(folder, lever_files.LEVER_FOLDER, [lever_files.MARKDOWN_FILE], overwrite=overwrite)

    method = f"Plans of {PHASES} phases, effort {effort:g}, search seed {seed}, {eval_seeds:,} held-out seeds"
    method += f" ({symmetric_seeds:,} for {SYMMETRIC})" if symmetric else ""
    stated = [*filter(None, [game, task]), *(mechanism or ()), *(reward or ()), *(settings or ())]
    method += f", with {', '.join(stated)}." if stated else "."
    rows: list[LeverRow] = []
    with output.draft() as draft:
        with terminal.progress("Measuring seats", len(jobs) + len(symmetric)) as report:
            for done, each in enumerate(jobs):
                report(done, f"{each.name} under {each.condition}")
                rows += seat_rows(each, effort, seed, eval_seeds)
            for done, scenario in enumerate(symmetric, len(jobs)):
                report(done, f"equal seats under {scenario.condition}")
                rows.append(symmetry_row(scenario, symmetric_seeds))
            report(len(jobs) + len(symmetric))
        rows = corrected(rows)
        terminal.table(lever_files.TITLE, *lever_files.cells(rows))
        lever_files.write_files(draft, rows, method)
    terminal.say(f"{lever_files.LEGEND}\n{method}")
    terminal.say(
        f"Saved {lever_files.MARKDOWN_FILE}, and {lever_files.CSV_FILE} with the plans, in {folder}\n"
    )
    for verdict in verdicts(rows):
        terminal.say(verdict)
