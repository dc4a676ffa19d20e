"""`evaleco replot`: draw a stored run's dashboard again."""

from pathlib import Path
from typing import Annotated

import typer

from evaleco_env.apps.cli import options, terminal
from evaleco_env.errors import ConfigError
from evaleco_env.runs.files import DASHBOARD
from evaleco_env.runs.reader import read_run
from evaleco_env.storage.folders import output_file


def replot(
    folder: Annotated[Path, typer.Argument(help="A run folder, or its config.json.")],
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A .png, .pdf or .svg file, in place of the run's dashboard.png."),
    ] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Let --out replace a dashboard.")] = False,
    game: options.GameName = None,
) -> None:
    """Draw a run's dashboard from its folder, without playing it again."""
    from evaleco_env.runs.dashboard.page import PICTURE, draw_dashboard

    if out is not None and out.is_dir():
        raise ConfigError(f"--out expects a file such as {out / 'dashboard.pdf'}, not a folder.")
    run = read_run(folder, detail=False, game=options.typed_game(game))
    path = out or run.folder / DASHBOARD
    with output_file(path, PICTURE, overwrite or out is None) as draft:
        draw_dashboard(run, draft)
    if not run.complete:
        terminal.warn(f"This run is incomplete: it has {len(run.rounds):,} of {run.planned_rounds:,} rounds.")
    if not run.valid:
        terminal.warn(f"INVALID RUN. {run.why_invalid}")
    terminal.say(f"Wrote {path}")
