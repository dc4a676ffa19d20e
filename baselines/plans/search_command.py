"""`evaleco search`."""

from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from evaleco_env.apps.cli import options, scores, terminal
from evaleco_env.engine import DEFAULT_CONDITION
from evaleco_env.errors import require_count
from evaleco_env.evaluation import Objective
from evaleco_env.storage import output_file
from evaleco_env.text_files import unused

from .schedule import SCHEDULE_FILE, Schedule, phase_at
from .scorer import PlanScorer
from .search import DEFAULT_BUDGET, LARGEST_BUDGET, SMALLEST_BUDGET, best_plan
from .wording import describe

SCHEDULES = Path("runs/schedules")
BENCHMARKS_SHOWN = 4


def search(
    seat: Annotated[str | None, typer.Option(help="The agent to plan for.  [default: provider_0]")] = None,
    condition: options.Condition = DEFAULT_CONDITION,
    phases: Annotated[int, typer.Option(min=1, help="Equal parts of the game; 1 is a constant.")] = 1,
    reward: scores.Reward = None,
    opponent: scores.Opponents = None,
    task: scores.TaskName = None,
    game: options.GameName = None,
    mechanism: options.Mechanisms = None,
    budget: Annotated[
        int, typer.Option(min=SMALLEST_BUDGET, max=LARGEST_BUDGET, help="Episodes to play.")
    ] = DEFAULT_BUDGET,
    seed: Annotated[int, typer.Option(min=0, help="The search's seed.")] = 0,
    eval_seeds: scores.EvalSeeds = 1000,
    config: options.ConfigFile = None,
    settings: options.Settings = None,
    out: Annotated[Path | None, typer.Option(help="A new JSON file for the schedule.")] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace a schedule at --out.")] = False,
) -> None:
    """Search for a seat's best constant action or fixed schedule, and compare it on held-out seeds."""
    objective = Objective(
        seat,
        condition,
        reward=reward,
        opponents=options.assignments("--opponent", opponent, "provider=rl:pretrained"),
        world=config,
        settings=options.settings("--set", settings),
        game=game,
        task=task,
        mechanisms=mechanism or (),
    )
    objective.require_effect()
    played = 0

    def count(episodes: int) -> None:
        nonlocal played
        played += episodes
        report(min(played, budget - 1))

    scorer = PlanScorer(objective, seed, count)
    require_count("--phases", phases, 1, scorer.steps)
    path = out or unused(SCHEDULES / f"{objective.name}_{objective.condition}_{phases}_phases.json")
    with (
        output_file(path, SCHEDULE_FILE, overwrite) as draft,
        terminal.progress(f"Searching for {objective.name}", budget) as report,
    ):
        schedule = scorer.schedule(best_plan(scorer, phases, budget))
        report(budget)
        schedule._write(draft)
    _show_plan(schedule, scorer)
    scores.print_scores(objective, {"The schedule": f"schedule:{path}"}, eval_seeds)


def _show_plan(schedule: Schedule, scorer: PlanScorer) -> None:
    steps, seat = np.arange(scorer.steps), scorer.seat
    phase_of = phase_at(1 - steps / len(steps), len(schedule.phases))
    header, rows = ["Steps", "Decision"], []
    for phase, words in enumerate(describe(schedule, scorer.opening)):
        own = steps[phase_of == phase] + 1
        rows.append([f"{own[0]} to {own[-1]}", words])
    if seat.role == "provider":
        header.append("Highest focus (on benchmarks yet to arrive too)")
        for row, decision in zip(rows, schedule.phases, strict=True):
            focus = sorted(decision["focus"].items(), key=lambda item: -item[1])[:BENCHMARKS_SHOWN]
            row.append(", ".join(f"{name} {level:.1f}" for name, level in focus))
    terminal.table(f"The best plan found for {seat.agent} ({seat.name})", header, rows)
