"""`evaleco levers`."""

import math
from pathlib import Path
from typing import Annotated

import typer

from evaleco_env import ConfigError
from evaleco_env.apps.cli import options, terminal
from evaleco_env.engine.config.base import DEFAULT_CONDITION
from evaleco_env.engine.config.effects import require_effective
from evaleco_env.engine.config.scenario import Scenario
from evaleco_env.storage.folders import Output
from evaleco_env.text_files import unused

from . import lever_files
from .lever_table import (
    SYMMETRIC,
    Row,
    chosen_seats,
    corrected,
    seat_rows,
    symmetry_row,
    verdicts,
)
from .levers import ADJUSTABLE_ORIENTATION, PHASES

DEFAULT_RULES = (DEFAULT_CONDITION, "repaired")
DEFAULT_FOLDER = Path("runs/levers")


def levers(
    rules: Annotated[
        list[str] | None,
        typer.Option(help="A condition, for one column. Repeatable. [default: baseline and repaired]"),
    ] = None,
    seat: Annotated[
        list[str] | None, typer.Option(help="An agent or a role. Repeatable. [default: all]")
    ] = None,
    effort: Annotated[float, typer.Option(min=0.01, max=1000, help="Scales every search's budget.")] = 1.0,
    seed: Annotated[int, typer.Option(min=0, help="The searches' seed.")] = 0,
    eval_seeds: Annotated[int, typer.Option(min=2, max=100_000, help="Held-out seeds for a lever.")] = 1000,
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
    changes = options.settings("--set", settings)
    named = (Scenario.of(condition, None, **changes) for condition in rules or DEFAULT_RULES)
    scenarios = list({scenario.condition: scenario for scenario in named}.values())
    jobs = [(scenario, each) for scenario in scenarios for each in chosen_seats(scenario, seat)]
    for name in seat or ():
        if not any(name in (each.agent, each.role) for _, each in jobs):
            raise ConfigError(f"No {name} takes part under these rules.")
    symmetric = scenarios if symmetric_seeds else []
    oriented = [scenario.plus(ADJUSTABLE_ORIENTATION) for scenario, each in jobs if each.role == "provider"]
    require_effective([*scenarios, *oriented, *(each.plus(SYMMETRIC) for each in symmetric)], prompts=False)
    folder = out or unused(DEFAULT_FOLDER)
    output = Output(folder, lever_files.LEVER_FOLDER, [lever_files.MARKDOWN_FILE], overwrite=overwrite)

    method = f"Plans of {PHASES} phases, effort {effort:g}, search seed {seed}, {eval_seeds:,} held-out seeds"
    method += f" ({symmetric_seeds:,} for {SYMMETRIC})" if symmetric else ""
    method += f", with {', '.join(settings)}." if settings else "."
    rows: list[Row] = []
    with output.draft() as draft:
        with terminal.progress("Measuring seats", len(jobs) + len(symmetric)) as report:
            for done, (scenario, each) in enumerate(jobs):
                report(done, f"{each.agent} under {scenario.condition}")
                rows += seat_rows(scenario, each, effort, seed, eval_seeds)
            for done, scenario in enumerate(symmetric, len(jobs)):
                report(done, scenario.plus(SYMMETRIC).condition)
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
