"""`evaleco reproduce`."""

from pathlib import Path
from typing import Annotated

import typer

from evaleco_env import plugins
from evaleco_env.apps.cli import llm_options, options, terminal
from evaleco_env.engine.config.files import users_path
from evaleco_env.errors import ConfigError
from evaleco_env.runs.llm import seating
from evaleco_env.runs.llm.calling import DEFAULT_SEEDS as LLM_SEEDS
from evaleco_env.runs.llm.calling import RECORD, Calling
from evaleco_env.storage.folders import Output
from evaleco_env.storage.identity import STATE, digests_of
from evaleco_env.studies import STUDIES, chosen_studies
from evaleco_env.studies.common.arms import DEFAULT_SEARCH_BUDGET, DEFAULT_SEEDS, MAX_SEEDS, Results, Setup

_STUDY_HELP = (
    "Studies, or a group: paper (those that it ran; the default), cases (the seven case studies) or all. "
    + " ".join(f"{name}: {description}" for name, description in STUDIES.items())
)
_THE_REST = (
    "`evaleco reproduce cases --out runs/cases` runs all seven case studies, "
    "with the four that the paper only designed."
)


@llm_options.with_llm_options
def reproduce(
    studies: Annotated[
        list[str] | None,
        typer.Argument(metavar="[STUDY]...", help=_STUDY_HELP),
    ] = None,
    seeds: Annotated[
        int, typer.Option(help=f"Seeds for each condition, up to {MAX_SEEDS:,}.")
    ] = DEFAULT_SEEDS,
    search_budget: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            help=f"Episodes for each search, where providers adapt.  [default: {DEFAULT_SEARCH_BUDGET}]",
        ),
    ] = None,
    sensitivity: Annotated[
        bool, typer.Option(help="Judge each case study's claims again with our assumptions varied.")
    ] = True,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the report goes.")] = Path("reproduction"),
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace a reproduction that is in DIR.")
    ] = False,
    setting: options.Settings = None,
    seat: options.Seats = None,
    config: options.ConfigFile = None,
    model: Annotated[
        list[str] | None,
        typer.Option(
            metavar="VENDOR/MODEL", help="Also play the ladder with this language model. Repeatable."
        ),
    ] = None,
    model_seeds: Annotated[
        int | None, typer.Option(metavar="N", help=f"Seeds for each model and level.  [default: {LLM_SEEDS}]")
    ] = None,
    *,
    calling: Calling,
) -> None:
    """Repeat the paper's studies or run its case studies, and write a report."""
    # Imported here, so that `evaleco --help` does not load matplotlib.
    from evaleco_env.figures.style import styled
    from evaleco_env.studies.ladder import models_chapter
    from evaleco_env.studies.ladder.models import Models
    from evaleco_env.studies.report import folder, page

    chosen, out = chosen_studies(studies or ()), users_path(out)
    setup = Setup(
        seeds,
        options.settings("--set", setting),
        options.assignments("--seat", seat, "provider_0=random"),
        config,
        DEFAULT_SEARCH_BUDGET if search_budget is None else search_budget,
        sensitivity,
        plugins.load("baselines.plans.together:evolve"),
    )
    if seating.makes_calls(setup.policies.values()):
        raise ConfigError("Language models play the ladder through --model; --seat takes seats from them.")
    llm_options.require_use(calling, bool(model))
    if model_seeds is not None and not model:
        raise ConfigError("--model-seeds needs a --model.")
    if model and "ladder" not in chosen:
        raise ConfigError("--model is for the study 'ladder'; name that one too.")
    results = Results(setup, chosen)
    results.require_effective(
        prompts=bool(model) or any(STATE in parts for parts in results.digests.values())
    )
    if search_budget is not None and not results.has_searches:
        raise ConfigError("--search-budget would have no effect: none of these studies searches.")
    models = Models(setup, model, LLM_SEEDS if model_seeds is None else model_seeds) if model else None
    if models is not None and calling.is_dry:
        with calling.dry(out / RECORD):
            models.play()
        llm_options.print_estimate(calling)
        return
    output = Output(out, folder.KIND, [folder.REPORT], overwrite=overwrite)
    for caution in page.cautions(results):
        terminal.warn(caution)
    if models is not None:
        for name in models.names:
            calling.require_ready(*next(models.rungs(name))[1:])
        results.digests |= digests_of(models.names)
    with output.draft() as draft:
        players = []
        if models is not None:
            playing = terminal.progress("Language models' episodes", models.episode_count)
            with calling.recorded_in(out / RECORD), playing as report:
                players = models.play(report)
        if results.episode_count:
            with terminal.progress("Playing episodes", results.episode_count) as report:
                results.play(report)
        with terminal.progress("Drawing studies", len(chosen) + bool(models)) as report, styled():
            chapters = {name: study.chapter(results) for name, study in chosen.items()}
            if models is not None:
                chapters["models"] = models_chapter.chapter(players, models.seeds)
            folder.write_folder(draft, results, chapters, report, models)
    for chapter in chapters.values():
        terminal.say(f"\n{chapter.title}\n  {chapter.finding}")
        if chapter.caveat:
            terminal.say(f"  {chapter.caveat}")
    if not studies:
        terminal.say(f"\n{_THE_REST}")
    terminal.say(f"\nOpen {out / folder.REPORT}. Its figures (PDF, SVG) and tables (CSV) are beside it.")
    if any(each.invalid_runs for each in players):
        raise typer.Exit(llm_options.INVALID)
