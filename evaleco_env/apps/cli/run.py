"""`evaleco run`."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Any

import typer

from evaleco_env.apps.cli import llm_options, options, terminal
from evaleco_env.apps.cli.summary import print_summary
from evaleco_env.engine.config.base import DEFAULT_CONDITION
from evaleco_env.engine.config.edits import setting_of
from evaleco_env.engine.config.scenario import Scenario
from evaleco_env.engine.lineup import assign_policies, policy_label
from evaleco_env.engine.registry import get_game
from evaleco_env.engine.round_record import Json
from evaleco_env.engine.seat import seats_of
from evaleco_env.envs.rollouts import play
from evaleco_env.errors import ConfigError, require_name
from evaleco_env.runs import files, paths
from evaleco_env.runs.llm import seating
from evaleco_env.runs.llm.calling import RECORD, Calling, scope
from evaleco_env.runs.reader import Run, read_run
from evaleco_env.runs.unused import require_used
from evaleco_env.runs.writer import write_run
from evaleco_env.storage.folders import SPARE
from evaleco_env.storage.identity import Digests

MODES = ("heuristic", "llm")
PRESETS = ("us", "balanced", "eu")  # as the reference model's --policy has them

Out = Annotated[
    Path | None, typer.Option(metavar="DIR", help="The folder for the seven files, in place of the tree.")
]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace the files of a run that is there.")]
Bucket = Annotated[str, typer.Option(help="The group of runs that this one belongs to.")]
Root = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="The top of the tree BUCKET/MODE/CONDITION/seed_N.  [default: runs]"),
]


@llm_options.with_llm_options
def run(
    condition: options.Condition = DEFAULT_CONDITION,
    game: options.GameName = None,
    mechanism: options.Mechanisms = None,
    structural: Annotated[str, typer.Option(help="An ablation to add to the condition.")] = "none",
    policy: Annotated[str | None, typer.Option(help="The regulator's preset: us, balanced or eu.")] = None,
    mode: Annotated[
        str, typer.Option(help="Who plays the seats that --seat leaves out: heuristic or llm.")
    ] = "heuristic",
    provider: llm_options.Vendor = None,
    model: llm_options.ModelName = None,
    seat: options.Seats = None,
    rounds: Annotated[int | None, typer.Option(help="Length of the game.  [default: 40]")] = None,
    seed: Annotated[int, typer.Option(help="The episode's seed.")] = 1,
    config: options.ConfigFile = None,
    setting: options.Settings = None,
    out: Out = None,
    overwrite: Overwrite = False,
    bucket: Bucket = paths.DEFAULT_BUCKET,
    root: Root = None,
    *,
    calling: Calling,
) -> None:
    """Play one episode into a run folder, and summarise it."""
    require_name("mode", mode, MODES)
    parts = [condition] if structural == "none" else [condition, structural]
    if policy is not None:
        require_name("preset", policy, PRESETS)
        if policy in get_game().conditions:
            parts.append(policy)
    settings = options.settings("--set", setting)
    flags: dict[str, tuple[str, Any]] = {
        "rounds": ("--rounds", rounds),
        "regulator_preset": ("--policy", policy),
    }
    for key, (flag, value) in flags.items():
        if value is not None:
            if key in (setting_of(each, get_game().config) for each in settings):
                raise ConfigError(f"{flag} and --set both set {key}; keep one.")
            settings[key] = value
    scenario = Scenario.of(
        "+".join(parts),
        config,
        game=options.typed_game(game),
        mechanisms=options.typed_mechanisms(mechanism),
        **settings,
    )
    named = options.assignments("--seat", seat, "provider_0=random")
    policies = _seated(named, mode, provider, model)
    require_used([scenario], named, policies.values())
    play_and_report(
        scenario,
        seed,
        policies,
        calling,
        out=out,
        overwrite=overwrite,
        bucket=bucket,
        root=root,
        world_file=config,
    )


def _seated(policies: dict[str, str], mode: str, vendor: str | None, model: str | None) -> dict[str, str]:
    """--provider and --model say which model a plain `llm` is."""
    if mode == "llm":
        policies = seating.in_every_seat(seating.FAMILY) | policies
    if vendor is not None or model is not None:
        if not any(map(seating.names_no_model, policies.values())):
            raise ConfigError(
                "--provider and --model need --mode llm, or a seat as in --seat provider_0=llm."
            )
        policies = {seat: seating.with_model(name, vendor, model) for seat, name in policies.items()}
    return seating.all_pinned(policies)


def play_and_report(
    scenario: Scenario,
    seed: int,
    policies: Mapping[str, str],
    calling: Calling,
    *,
    out: Path | None,
    overwrite: bool,
    bucket: str,
    root: Path | None,
    call_scope: str | None = None,
    taken: Digests | None = None,
    check: Callable[[Json], None] = lambda record: None,
    world_file: Path | None = None,
) -> None:
    if out is not None and root is not None:
        raise ConfigError("--out names the run's own folder, so --root would do nothing; keep one.")
    seats = seats_of(scenario.config)
    seated = {agent: policy_label(each) for agent, each in assign_policies(policies, seats, seats).items()}
    makes_calls = seating.makes_calls(seated.values())
    llm_options.require_use(calling, makes_calls)
    if out is None:
        name = paths.run_name(scenario, seated)
        out = paths.run_folder(root or paths.DEFAULT_ROOT, bucket, paths.mode_of(seated), name, seed)
    if calling.is_dry:
        goes_on = files.holds_unfinished(out) or calling.retries_failed
        with calling.dry(out / RECORD if goes_on else None), scope(call_scope):
            play(scenario, seed, policies, record=())
        llm_options.print_estimate(calling)
        return
    with ExitStack() as stack:
        stack.callback(_mention_spare, out)
        bar = terminal.late_progress(stack, "Rounds")

        def watch(record: Json) -> None:
            check(record)
            if makes_calls:
                bar(record["round"] + 1, scenario.config.rounds, f"{calling.spent.calls:,} calls sent")

        write_run(
            out,
            scenario,
            seed,
            policies,
            overwrite=overwrite,
            draw=_draw,
            bucket=bucket,
            calling=calling,
            call_scope=call_scope,
            taken=taken,
            watch=watch,
            world_file=world_file,
        )
    written = read_run(out, detail=False)
    print_summary(written)
    terminal.say(f"\nWrote {out}")
    if not written.valid:
        raise typer.Exit(llm_options.INVALID)


def _mention_spare(folder: Path) -> None:
    if (spare := folder / SPARE).exists():
        terminal.warn(f"The finished run that was being replaced is kept in {spare}")


def _draw(run: Run, path: Path) -> None:
    from evaleco_env.runs.dashboard.page import draw_dashboard  # bad input need not wait for matplotlib

    draw_dashboard(run, path)
