"""`evaleco compare`."""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Any

import typer

from evaleco_env.apps.cli import llm_options, options, terminal
from evaleco_env.engine.config.files import users_path
from evaleco_env.errors import ConfigError, PolicyError
from evaleco_env.evaluation.comparison import folder, runner, tables
from evaleco_env.evaluation.comparison.experiment import DEFAULT_SEEDS, Experiment, read_experiment
from evaleco_env.evaluation.comparison.results import Comparison
from evaleco_env.runs.llm.calling import DEFAULT_SEEDS as LLM_SEEDS
from evaleco_env.runs.llm.calling import RECORD, Calling
from evaleco_env.storage.folders import Output


@llm_options.with_llm_options
def compare(
    file: Annotated[Path | None, typer.Argument(help="An experiment file: TOML, YAML or JSON.")] = None,
    task: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A registered task, or all. Repeatable.")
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
    reward: Annotated[str | None, typer.Option(metavar="NAME", help="The ad hoc tasks' reward.")] = None,
    config: options.ConfigFile = None,
    setting: options.Settings = None,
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
        bool, typer.Option("--allow-import", help="Let policy names in the file import code.")
    ] = False,
    *,
    calling: Calling,
) -> None:
    """Play policies on the same tasks and held-out seeds, and compare them with intervals."""
    switches = {"population": population, "cross_play": cross_play, "trajectories": trajectories}
    changes: dict[str, Any] = {key: True for key, on in switches.items() if on}
    if seeds is not None:
        changes["seeds"] = seeds
    ad_hoc_flags = {
        "seat": seat,
        "reward": reward,
        "config": None if config is None else str(config),
        "settings": options.settings("--set", setting) or None,
    }
    shared = {key: value for key, value in ad_hoc_flags.items() if value is not None}
    if file is None:
        experiment = _from_flags(task, policy, condition, shared)
    elif task or policy or condition or shared:
        raise ConfigError("Name tasks, worlds and policies in the experiment file or with flags, not both.")
    else:
        experiment = read_experiment(users_path(file))
    default_seeds = seeds is None and "seeds" not in experiment.model_fields_set
    comparison = runner.plan(experiment.replace(**changes), allow_import or file is None)
    lineups, place = list(runner.calling_lineups(comparison)), users_path(out)
    llm_options.require_use(calling, bool(lineups))
    if lineups and default_seeds:
        comparison.experiment = comparison.experiment.replace(seeds=LLM_SEEDS)
    if calling.is_dry:
        with calling.dry(place / RECORD):
            runner.rehearse(comparison)
        llm_options.print_estimate(calling)
        return
    output = folder.output(comparison, place, overwrite, bool(lineups))
    for arena, lineup in lineups:
        calling.require_ready(arena.scenario, lineup)
    was_interrupted = _play_and_write(comparison, output, calling if lineups else None)
    _show(comparison)
    terminal.say(f"\nThe report is {out / folder.REPORT}")
    if was_interrupted:
        raise KeyboardInterrupt
    if comparison.stopped is not None:
        raise comparison.stopped
    if failures := comparison.failures:
        raise PolicyError("\n".join([*failures, f"The other results are in {out}."]))
    if comparison.invalid:
        raise typer.Exit(llm_options.INVALID)


def _from_flags(
    tasks: list[str] | None,
    policies: list[str] | None,
    conditions: list[str] | None,
    shared: dict[str, Any],
) -> Experiment:
    """`shared` holds what the flags say of every ad hoc task."""
    if not policies:
        raise ConfigError("Name an experiment file, or contenders as in --policy heuristic --policy random.")
    if tasks and shared and not conditions:
        raise ConfigError(
            "A registered task has its own seat, reward and world; "
            "--seat, --reward, --config and --set go with --condition."
        )
    ad_hoc = [{**shared, "condition": each} for each in conditions or ()] if tasks or conditions else [shared]
    stated: dict[str, Any] = {"tasks": tasks or (), "ad_hoc_tasks": ad_hoc, "policies": policies}
    return Experiment(**stated)


def _play_and_write(comparison: Comparison, output: Output, calling: Calling | None) -> bool:
    """Whether the user interrupted it. What was finished by then is written."""
    from evaleco_env.evaluation.comparison.figures import (
        comparison_report,  # Matplotlib takes a while to load
    )
    from evaleco_env.figures.report import write_report

    was_interrupted = False
    with output.draft() as draft:
        try:
            with (
                nullcontext() if calling is None else calling.recorded_in(output.path / RECORD),
                terminal.progress("Results", len(comparison.cells) + len(comparison.cross_play)) as report,
            ):
                runner.run(comparison, draft, report)
        except KeyboardInterrupt:
            if not comparison.plays:
                raise
            was_interrupted = True
        if comparison.stopped is not None and not comparison.plays:
            raise comparison.stopped
        folder.write_results(comparison, draft)
        write_report(comparison_report(comparison), draft / folder.REPORT)
    return was_interrupted


def _show(comparison: Comparison) -> None:
    terminal.say(f"{tables.setting(comparison)} Brackets hold 95% intervals.")
    for arena in comparison.arenas:
        own = tables.seat_table(comparison, arena), tables.market_table(comparison, arena)
        for table in (
            *own,
            *tables.cross_play_tables(comparison, arena),
            tables.usage_table(comparison, arena),
        ):
            if table.rows:
                terminal.table(*table)
    if notes := tables.notes(comparison, comparison.arenas):
        terminal.say("\n" + "\n".join(notes))
