"""`evaleco run`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from evaleco_env.cli import options, terminal
from evaleco_env.cli.summary import print_summary
from evaleco_env.config.conditions import CONDITIONS, DEFAULT_CONDITION
from evaleco_env.config.edits import setting_of
from evaleco_env.config.presets import PRESETS
from evaleco_env.config.scenario import Scenario
from evaleco_env.errors import ConfigError, require_name
from evaleco_env.experiments.runs import paths
from evaleco_env.experiments.runs.reader import Run, read_run
from evaleco_env.experiments.runs.writer import write_run
from evaleco_env.seats.lineup import assign_policies, policy_label
from evaleco_env.seats.seat import seats_of

MODES = ("heuristic",)

Out = Annotated[
    Path | None, typer.Option(metavar="DIR", help="The folder for the seven files, in place of the tree.")
]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace the files of a run that is there.")]
Bucket = Annotated[str, typer.Option(help="The group of runs that this one belongs to.")]
Root = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="The top of the tree BUCKET/MODE/CONDITION/seed_N.  [default: runs]"),
]


def run(
    condition: options.Condition = DEFAULT_CONDITION,
    structural: Annotated[str, typer.Option(help="An ablation to add to the condition.")] = "none",
    policy: Annotated[str | None, typer.Option(help="The regulator's preset: us, balanced or eu.")] = None,
    mode: Annotated[str, typer.Option(help="Who plays the seats that --seat leaves out.")] = "heuristic",
    seat: options.Seats = None,
    rounds: Annotated[int | None, typer.Option(help="Length of the game.  [default: 40]")] = None,
    seed: Annotated[int, typer.Option(help="The episode's seed.")] = 1,
    config: options.ConfigFile = None,
    setting: options.Settings = None,
    out: Out = None,
    overwrite: Overwrite = False,
    bucket: Bucket = paths.DEFAULT_BUCKET,
    root: Root = None,
) -> None:
    """Play one episode into a run folder, and summarise it."""
    require_name("mode", mode, MODES)
    parts = [condition] if structural == "none" else [condition, structural]
    if policy is not None:
        require_name("preset", policy, PRESETS)
        if policy in CONDITIONS:
            parts.append(policy)
    settings = options.settings("--set", setting)
    flags: dict[str, tuple[str, Any]] = {
        "rounds": ("--rounds", rounds),
        "regulator_preset": ("--policy", policy),
    }
    for key, (flag, value) in flags.items():
        if value is not None:
            if key in map(setting_of, settings):
                raise ConfigError(f"{flag} and --set both set {key}; keep one.")
            settings[key] = value
    scenario = Scenario.of("+".join(parts), config, **settings)
    policies = options.assignments("--seat", seat, "provider_0=random")
    play_and_report(scenario, seed, policies, out=out, overwrite=overwrite, bucket=bucket, root=root)


def play_and_report(
    scenario: Scenario,
    seed: int,
    policies: Mapping[str, str],
    *,
    out: Path | None,
    overwrite: bool,
    bucket: str,
    root: Path | None,
) -> None:
    if out is not None and root is not None:
        raise ConfigError("--out names the run's own folder, so --root would do nothing; keep one.")
    if out is None:
        seats = seats_of(scenario.config)
        seated = {
            agent: policy_label(each) for agent, each in assign_policies(policies, seats, seats).items()
        }
        name = paths.run_name(scenario, seated)
        out = paths.run_folder(root or paths.DEFAULT_ROOT, bucket, paths.mode_of(seated), name, seed)
    write_run(out, scenario, seed, policies, overwrite=overwrite, draw=_draw, bucket=bucket)
    print_summary(read_run(out, detail=False))
    terminal.say(f"\nWrote {out}")


def _draw(run: Run, path: Path) -> None:
    from evaleco_env.figures.dashboard import draw_dashboard  # bad input need not wait for matplotlib

    draw_dashboard(run, path)
