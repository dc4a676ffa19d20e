"""`evaleco reproduce`."""

from pathlib import Path
from typing import Annotated

import typer

from evaleco_env.cli import options, terminal
from evaleco_env.experiments.studies import STUDIES, chosen_studies
from evaleco_env.experiments.studies.cells import DEFAULT_SEEDS, MAX_SEEDS, Results, Setup

_STUDY_HELP = " ".join(f"{name}: {study.description}" for name, study in STUDIES.items())


def reproduce(
    studies: Annotated[
        list[str] | None,
        typer.Argument(metavar="[STUDY]...", help=f"Those to run; all if none is named. {_STUDY_HELP}"),
    ] = None,
    seeds: Annotated[
        int, typer.Option(help=f"Seeds for each condition, up to {MAX_SEEDS:,}.")
    ] = DEFAULT_SEEDS,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the report goes.")] = Path("reproduction"),
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace a reproduction that is in DIR.")
    ] = False,
    setting: options.Settings = None,
    seat: options.Seats = None,
    config: options.ConfigFile = None,
) -> None:
    """Repeat the paper's studies, and write a report."""
    # Imported here, so that `evaleco --help` does not load matplotlib.
    from evaleco_env.figures.studies import CHAPTERS, folder
    from evaleco_env.figures.style import styled

    chosen = chosen_studies(studies or ())
    setup = Setup(
        seeds,
        options.settings("--set", setting),
        options.assignments("--seat", seat, "provider_0=random"),
        config,
    )
    results = Results(setup, chosen)
    folder.require_free(out, overwrite)
    for caution in folder.cautions(setup):
        terminal.warn(caution)
    if results.episode_count:
        with terminal.progress("Playing episodes", results.episode_count) as report:
            results.play(report)
    with terminal.progress("Drawing studies", len(chosen)) as report, styled():
        chapters = {name: CHAPTERS[name](study.analyse(results)) for name, study in chosen.items()}
        folder.require_free(out, overwrite)  # it may have filled while we played
        folder.write_folder(out, results, chapters, report)
    for chapter in chapters.values():
        terminal.say(f"\n{chapter.title}\n  {chapter.finding}")
    terminal.say(f"\nOpen {out / folder.REPORT}. Its figures (PDF, SVG) and tables (CSV) are beside it.")
