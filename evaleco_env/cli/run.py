"""`evaleco run`."""

from typing import Annotated, Any

import typer

from evaleco_env.cli import options
from evaleco_env.cli.summary import print_summary
from evaleco_env.config.conditions import DEFAULT_CONDITION
from evaleco_env.config.presets import PRESETS
from evaleco_env.envs.rollouts import rollout
from evaleco_env.errors import require_name

MODES = ("heuristic",)


def run(
    condition: options.Condition = DEFAULT_CONDITION,
    structural: Annotated[str, typer.Option(help="An ablation to add to the condition.")] = "none",
    policy: Annotated[str | None, typer.Option(help="The regulator's preset: us, balanced or eu.")] = None,
    mode: Annotated[str, typer.Option(help="Who plays the seats that --seat leaves out.")] = "heuristic",
    seat: options.Seats = None,
    rounds: Annotated[int | None, typer.Option(help="Length of the game.  [default: 40]")] = None,
    seed: Annotated[int, typer.Option(help="The episode's seed.")] = 1,
) -> None:
    """Play one episode and summarise it."""
    require_name("mode", mode, MODES)
    if policy is not None:
        require_name("preset", policy, PRESETS)
    given: dict[str, Any] = {"rounds": rounds, "regulator_preset": policy}
    trace = rollout(
        condition if structural == "none" else f"{condition}+{structural}",
        seed,
        options.assignments("--seat", seat, "provider_0=random"),
        **{key: value for key, value in given.items() if value is not None},
    )
    print_summary(trace)
