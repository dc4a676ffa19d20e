"""`evaleco benchmark`."""

from pathlib import Path
from typing import Annotated

import typer

from evaleco_env.apps.cli import llm_options, terminal
from evaleco_env.engine.config.files import users_path
from evaleco_env.errors import ConfigError
from evaleco_env.evaluation.benchmark.job import Job
from evaleco_env.evaluation.benchmark.results import RESULTS
from evaleco_env.evaluation.comparison import runner
from evaleco_env.evaluation.comparison.experiment import Contender
from evaleco_env.evaluation.comparison.results import INVALID
from evaleco_env.games.suite import SUITE
from evaleco_env.runs.llm.calling import DEFAULT_SEEDS as LLM_EPISODES
from evaleco_env.runs.llm.calling import RECORD, Calling


@llm_options.with_llm_options
def benchmark(
    policy: Annotated[
        list[str],
        typer.Option(
            metavar="[TRACK=]NAME",
            help="The contender, or one for each track. NAME may hold {track} or {role}.",
        ),
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The results' folder.")] = Path("runs/benchmark"),
    name: Annotated[str | None, typer.Option(metavar="TEXT", help="What to call it in tables.")] = None,
    track: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help=f"Only {' or '.join(SUITE.tracks)}. Repeatable.")
    ] = None,
    seeds: Annotated[str, typer.Option(metavar="NAME", help="validation for tuning, or test.")] = "test",
    episodes: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            help=f"Of each scenario.  [default: {SUITE.episodes}, or {LLM_EPISODES} with a language model]",
        ),
    ] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace a benchmark in DIR.")] = False,
    *,
    calling: Calling,
) -> None:
    """Score a policy on the frozen suite: 0 is random, and 1 a searched blind plan."""
    job = Job(_by_track(policy), name=name, tracks=track or None, seeds=seeds, episodes=episodes)
    lineups, place = list(job.calling_lineups()), users_path(out)
    llm_options.require_use(calling, bool(lineups))
    if calling.is_dry:
        with calling.dry(place / RECORD):
            for comparison in job.comparisons.values():
                runner.rehearse(comparison)
        llm_options.print_estimate(calling)
        return
    output = job.output(place, overwrite)
    for arena, lineup in lineups:
        calling.require_ready(arena.scenario, lineup)
    with terminal.progress("Scenarios", len(job.comparisons)) as report:
        results = job.play(output, report, calling if lineups else None)
    for part in results.tables():
        terminal.say(f"\n{part}") if isinstance(part, str) else terminal.table(*part)
    terminal.say(f"\nThe results are in {out / RESULTS}")
    job.require_whole("The finished scenarios are kept, and the same command plays only the others.")
    if any(each["status"] == INVALID for each in results["tracks"].values()):
        raise typer.Exit(llm_options.INVALID)


def _by_track(typed: list[str]) -> dict[str, str]:
    """A name without a track is for all that have none of their own."""
    given: dict[str, str] = {}
    for each in map(Contender.model_validate, typed):
        (name,) = each.policy
        if given.setdefault("" if each.label == name else each.label, name) != name:
            raise ConfigError(
                "A benchmark scores one contender. Give TRACK=NAME for each track, "
                "or rl:FOLDER for the training seeds in it."
            )
    return (dict.fromkeys(SUITE.tracks, given.pop("")) if "" in given else {}) | given
