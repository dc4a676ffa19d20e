"""What `train` and `search` share: their options, and the table of a result beside the game's yardsticks."""

from collections.abc import Mapping
from typing import Annotated

import numpy as np
import typer

from evaleco_env.apps.cli import terminal
from evaleco_env.evaluation.objective import ALL_PROVIDERS, Objective
from evaleco_env.statistics import estimate, held_out_seeds

Reward = Annotated[
    str | None, typer.Option(help="The seat's reward: a name from `evaleco list`, or module:attribute.")
]
Opponents = Annotated[
    list[str] | None, typer.Option(metavar="AGENT=POLICY", help="A frozen policy for an agent or a role.")
]
TaskName = Annotated[
    str | None,
    typer.Option(help="A task, by name or as module:attribute. It gives seat, world, opponents and reward."),
]
EvalSeeds = Annotated[int, typer.Option(min=2, max=100_000, help="Held-out seeds to compare on.")]


def print_scores(objective: Objective, found: Mapping[str, str], seeds: int, pooled: str = "") -> None:
    """`found` has the names of policies, by their labels. Several also get one row, labelled `pooled`."""
    players = {**found, **{name: name for name in objective.yardsticks}}
    results = {label: objective.mean_rewards(name, held_out_seeds(seeds)) for label, name in players.items()}
    if len(found) > 1:  # [policy, episode], so that the interval covers the luck of training too
        results = {pooled: np.array([results[label] for label in found]), **results}
    bar = objective.yardsticks[0]
    gains = {label: estimate(means, results[bar]) for label, means in results.items() if label != bar}
    who = "Each provider in turn, against heuristics," if objective.name == ALL_PROVIDERS else objective.name
    terminal.table(
        f"{who} in {objective.game.id} under {objective.condition}, "
        f"on {seeds:,} held-out seeds (95% intervals)",
        ["Policy", f"Mean {objective.reward_name} per step", f"Paired difference from {bar}"],
        [
            [label, f"{estimate(means):.4f}", f"{gains[label]:+.4f}" if label in gains else ""]
            for label, means in results.items()
        ],
    )
    for label, name in found.items():
        sign = "beats" if gains[label].mean > 0 else "loses to"
        verdict = sign if gains[label].excludes_zero else "cannot be told from"
        terminal.say(f"{label} {verdict} {'the heuristic' if bar == 'heuristic' else bar}. Play it as {name}")
    if objective.task and objective.task.judge:
        terminal.say(
            f"That is the reward. `evaleco compare` has the task's measure: {objective.task.judged}."
        )
