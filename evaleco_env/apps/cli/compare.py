"""`evaleco compare`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from evaleco_env.apps.cli import llm_options, options, terminal
from evaleco_env.engine.config.files import users_path
from evaleco_env.engine.measure import load_measures
from evaleco_env.engine.registry import get_game
from evaleco_env.errors import ConfigError
from evaleco_env.evaluation.comparison import folder, runner, tables
from evaleco_env.evaluation.comparison.experiment import DEFAULT_SEEDS, Experiment, Objects, read_experiment
from evaleco_env.runs.llm.calling import DEFAULT_SEEDS as LLM_SEEDS
from evaleco_env.runs.llm.calling import RECORD, Calling


@llm_options.with_llm_options
def compare(
    file: Annotated[Path | None, typer.Argument(help="An experiment file: TOML, YAML or JSON.")] = None,
    task: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A task, module:attribute, or all. Repeatable.")
    ] = None,
    policy: Annotated[
        list[str] | None,
        typer.Option(metavar="[LABEL=]NAME", help="A contender; the first is the reference. Repeatable."),
    ] = None,
    condition: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="An ad hoc task in this condition. Repeatable.")
    ] = None,
    seat: Annotated[
        str | None, typer.Option(metavar="AGENT", help="The ad hoc tasks' seat.  [default: provider_0]")
    ] = None,
    reward: Annotated[
        str | None, typer.Option(metavar="NAME", help="The ad hoc tasks' reward, or else every task's.")
    ] = None,
    config: options.ConfigFile = None,
    setting: options.Settings = None,
    game: options.GameName = None,
    mechanism: options.Mechanisms = None,
    measure: options.Measures = None,
    seeds: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            help=f"Held-out seeds.  [default: {DEFAULT_SEEDS}, or {LLM_SEEDS} with a language model]",
        ),
    ] = None,
    population: Annotated[
        bool, typer.Option("--population", help="Put each contender in every seat of the role.")
    ] = False,
    cross_play: Annotated[
        bool, typer.Option("--cross-play", help="Also play each against a population of each.")
    ] = False,
    trajectories: Annotated[
        bool, typer.Option("--trajectories", help="Export the seat's steps as .npz arrays.")
    ] = False,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The results' folder.")] = Path("runs/compare"),
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace a comparison in DIR.")] = False,
    allow_import: Annotated[
        bool, typer.Option("--allow-import", help="Let names in the file import code.")
    ] = False,
    *,
    calling: Calling,
) -> None:
    """Play policies on the same tasks and held-out seeds, and compare them with intervals."""
    objects = Objects()  # what was typed may import code, whatever the file may
    is_ad_hoc = bool(condition) or not (task or file)
    flags = {
        "reward": None if is_ad_hoc else reward,
        "population": population,
        "cross_play": cross_play,
        "trajectories": trajectories,
        "game": game and get_game(game, allow_import=True).id,
        "mechanisms": [*map(objects.name, options.typed_mechanisms(mechanism))],
        "measures": [*map(objects.name, load_measures(measure or (), allow_import=True).values())],
    }
    changes: dict[str, Any] = {key: value for key, value in flags.items() if value} | (
        {} if seeds is None else {"seeds": seeds}
    )
    world = {"config": config and str(config), "settings": options.settings("--set", setting) or None}
    ad_hoc = dict(world, seat=seat, reward=reward if is_ad_hoc else None)
    shared = {key: value for key, value in ad_hoc.items() if value is not None}
    if file is None:
        experiment = Experiment(**_from_flags(task, policy, condition, shared), **changes)
    elif task or policy or condition or shared:
        raise ConfigError("Name tasks, worlds and policies in the experiment file or with flags, not both.")
    else:
        experiment = read_experiment(users_path(file), **changes)
    comparison = runner.plan(experiment, allow_import or file is None, objects)
    lineups, place = list(runner.calling_lineups(comparison)), users_path(out)
    llm_options.require_use(calling, bool(lineups))
    if calling.is_dry:
        with calling.dry(place / RECORD):
            runner.rehearse(comparison)
        llm_options.print_estimate(calling)
        return
    output = folder.output(comparison, place, overwrite)
    for arena, lineup in lineups:
        calling.require_ready(arena.scenario, lineup)
    with terminal.progress("Results", len(comparison.results)) as report:
        folder.play_into(output, comparison, report, calling if lineups else None)
    for part in tables.everything(comparison):
        terminal.say(f"\n{part}") if isinstance(part, str) else terminal.table(*part)
    terminal.say(f"\nThe report is {out / folder.REPORT}")
    comparison.require_whole(f"The other results are in {out}.")
    if comparison.invalid:
        raise typer.Exit(llm_options.INVALID)


def _from_flags(
    tasks: list[str] | None, policies: list[str] | None, conditions: list[str] | None, shared: dict[str, Any]
) -> dict[str, Any]:
    """`shared` holds what the flags say of every ad hoc task."""
    if not policies:
        raise ConfigError("Name an experiment file, or contenders as in --policy heuristic --policy random.")
    if tasks and shared and not conditions:
        raise ConfigError(
            "A task has its own seat and world; --seat, --config and --set go with --condition."
        )
    ad_hoc = [{**shared, "condition": each} for each in conditions or ()] if tasks or conditions else [shared]
    return {"tasks": tasks or (), "ad_hoc_tasks": ad_hoc, "policies": policies}
