"""`evaleco search`."""

from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from evaleco_env import Seat
from evaleco_env.apps.cli import options, terminal
from evaleco_env.engine.config.base import DEFAULT_CONDITION
from evaleco_env.engine.config.effects import require_effective
from evaleco_env.engine.config.scenario import Scenario
from evaleco_env.engine.policy import PolicyLike
from evaleco_env.envs.rollouts import play
from evaleco_env.errors import require_count, require_name
from evaleco_env.games.v0.rewards import REWARDS
from evaleco_env.statistics import estimate, held_out_seeds
from evaleco_env.storage.folders import output_file
from evaleco_env.text_files import unused

from .arena import Arena
from .schedule import SCHEDULE_FILE, Schedule, phase_at
from .search import DEFAULT_BUDGET, LARGEST_BUDGET, SMALLEST_BUDGET, best_plan
from .wording import describe

SCHEDULES = Path("runs/schedules")
BENCHMARKS_SHOWN = 4


def search(
    seat: Annotated[
        str, typer.Option(help="The agent to plan for; heuristics play the others.")
    ] = "provider_0",
    condition: options.Condition = DEFAULT_CONDITION,
    phases: Annotated[int, typer.Option(min=1, help="Equal parts of the game; 1 is a constant.")] = 1,
    reward: Annotated[str | None, typer.Option(help="The seat's reward; see `evaleco list`.")] = None,
    budget: Annotated[
        int, typer.Option(min=SMALLEST_BUDGET, max=LARGEST_BUDGET, help="Episodes to play.")
    ] = DEFAULT_BUDGET,
    seed: Annotated[int, typer.Option(min=0, help="The search's seed.")] = 0,
    eval_seeds: Annotated[int, typer.Option(min=2, max=100_000, help="Held-out seeds to compare on.")] = 1000,
    config: options.ConfigFile = None,
    settings: options.Settings = None,
    out: Annotated[Path | None, typer.Option(help="A new JSON file for the schedule.")] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace a schedule at --out.")] = False,
) -> None:
    """Search for a seat's best constant action or fixed schedule, and compare it with the heuristic."""
    scenario = Scenario.of(condition, config, **options.settings("--set", settings))
    require_effective([scenario], prompts=False)
    steps = scenario.config.rounds - 1
    require_count("--phases", phases, 1, steps)
    player = Arena(seat, scenario).seat
    reward = next(iter(REWARDS[player.role])) if reward is None else reward
    require_name(f"{player.role} reward", reward, REWARDS[player.role])
    path = out or unused(SCHEDULES / f"{seat}_{scenario.condition}_{phases}_phases.json")

    with (
        output_file(path, SCHEDULE_FILE, overwrite) as draft,
        terminal.progress(f"Searching for {seat}", budget) as report,
    ):
        played = 0

        def count(episodes: int) -> None:
            nonlocal played
            played += episodes
            report(min(played, budget - 1))

        arena = Arena(seat, scenario, seed, reward=reward, progress=count)
        schedule = arena.schedule(best_plan(arena, phases, budget))
        report(budget)
        schedule._write(draft)
    _show_plan(schedule, player, scenario)

    def mean_rewards(policy: PolicyLike) -> np.ndarray:
        trace = play(scenario, held_out_seeds(eval_seeds), {seat: policy}, {player.role: reward}, record=())
        return trace.rewards[seat].mean(axis=1)

    found, heuristic = mean_rewards(schedule), mean_rewards("heuristic")
    gain = estimate(found, heuristic)
    terminal.table(
        f"{seat} under {scenario.condition}, on {eval_seeds:,} held-out seeds (95% intervals)",
        ["Policy", f"Mean {reward} per step", "Paired difference from heuristic"],
        [
            ["schedule", f"{estimate(found):.4f}", f"{gain:+.4f}"],
            ["heuristic", f"{estimate(heuristic):.4f}", ""],
        ],
    )
    verdict = "cannot be told from" if not gain.excludes_zero else "beats" if gain.mean > 0 else "loses to"
    terminal.say(f"The schedule {verdict} the heuristic. Play it as schedule:{path}")


def _show_plan(schedule: Schedule, seat: Seat, scenario: Scenario) -> None:
    steps = np.arange(scenario.config.rounds - 1)
    phase_of = phase_at(1 - steps / len(steps), len(schedule.phases))
    header, rows = ["Steps", "Decision"], []
    for phase, words in enumerate(describe(schedule, seat, scenario.config)):
        own = steps[phase_of == phase] + 1
        rows.append([f"{own[0]} to {own[-1]}", words])
    if seat.role == "provider":
        header.append("Highest focus (it counts once the benchmark has arrived)")
        for row, decision in zip(rows, schedule.phases, strict=True):
            focus = sorted(decision["focus"].items(), key=lambda item: -item[1])[:BENCHMARKS_SHOWN]
            row.append(", ".join(f"{name} {level:.1f}" for name, level in focus))
    terminal.table(f"The best plan found for {seat.agent} ({seat.name})", header, rows)
