"""`evaleco levers`."""

import math
from pathlib import Path
from typing import Annotated

import typer

from baselines.plans import lever_files
from baselines.plans.destinations import claim_folder
from baselines.plans.lever_table import (
    SYMMETRIC,
    Row,
    chosen_seats,
    corrected,
    seat_rows,
    symmetry_row,
    verdicts,
)
from baselines.plans.levers import ADJUSTABLE_ORIENTATION, PHASES
from evaleco_env import ConfigError
from evaleco_env.cli import options, terminal
from evaleco_env.config.conditions import DEFAULT_CONDITION
from evaleco_env.config.scenario import Scenario
from evaleco_env.text_files import unused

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
    out: Annotated[Path | None, typer.Option(help="A new folder for the table's files.")] = None,
) -> None:
    """Measure how much each lever gains over leaving it at its minimum, under each set of rules."""
    if math.isnan(effort):
        raise ConfigError("--effort must be a number.")
    changes = options.settings("--set", settings)
    named = (Scenario.of(condition, None, **changes) for condition in rules or DEFAULT_RULES)
    scenarios = list({scenario.condition: scenario for scenario in named}.values())
    jobs = [(scenario, each) for scenario in scenarios for each in chosen_seats(scenario, seat)]
    if not jobs:
        raise ConfigError("None of these seats takes part under these rules.")
    for scenario, each in jobs:  # a clash of settings is found before any search
        if each.role == "provider":
            scenario.plus(ADJUSTABLE_ORIENTATION)
    symmetric = scenarios if symmetric_seeds else []
    for scenario in symmetric:
        scenario.plus(SYMMETRIC)
    folder = claim_folder(out or unused(DEFAULT_FOLDER))

    rows: list[Row] = []
    with terminal.progress("Measuring seats", len(jobs) + len(symmetric)) as report:
        for done, (scenario, each) in enumerate(jobs):
            report(done, f"{each.agent} under {scenario.condition}")
            rows += seat_rows(scenario, each, effort, seed, eval_seeds)
        for done, scenario in enumerate(symmetric, len(jobs)):
            report(done, scenario.plus(SYMMETRIC).condition)
            rows.append(symmetry_row(scenario, symmetric_seeds))
        report(len(jobs) + len(symmetric))
    rows = corrected(rows)

    method = f"Plans of {PHASES} phases, effort {effort:g}, search seed {seed}, {eval_seeds:,} held-out seeds"
    method += f" ({symmetric_seeds:,} for {SYMMETRIC})" if symmetric else ""
    method += f", with {', '.join(settings)}." if settings else "."
    terminal.table(lever_files.TITLE, *lever_files.cells(rows))
    lever_files.write_files(folder, rows, method)
    terminal.say(f"{lever_files.LEGEND}\n{method}")
    terminal.say(
        f"Saved {lever_files.MARKDOWN_FILE}, and {lever_files.CSV_FILE} with the plans, in {folder}\n"
    )
    for verdict in verdicts(rows):
        terminal.say(verdict)
