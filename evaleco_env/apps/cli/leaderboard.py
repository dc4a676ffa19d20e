"""`evaleco leaderboard`."""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from evaleco_env.apps.cli import terminal
from evaleco_env.engine.config.files import users_path
from evaleco_env.errors import ConfigError
from evaleco_env.evaluation.benchmark import leaderboard as board
from evaleco_env.evaluation.benchmark import read_results, replay
from evaleco_env.runs.llm.seating import services

_MOST_LISTED = 20


def leaderboard(
    results: Annotated[
        list[Path] | None, typer.Argument(help="Results files or their folders, to show among the rows.")
    ] = None,
    check: Annotated[
        bool, typer.Option("--check", help="Play them again, and fail if a claim is not met.")
    ] = False,
    add: Annotated[
        bool, typer.Option("--add", help="In the repository: store them as rows, and write the pages anew.")
    ] = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace a row of the same name.")] = False,
    allow_import: Annotated[
        bool, typer.Option("--allow-import", help="Let names in a file import code.")
    ] = False,
) -> None:
    """Show the benchmark's leaderboard, check a results file by playing it again, or add one."""
    paths = [*map(users_path, results or ())]
    given = [*map(read_results, paths)]
    if check and not paths:
        raise ConfigError("Name the results to check, as in evaleco leaderboard --check runs/benchmark.")
    if check and not all([_holds(path, allow_import) for path in paths]):  # noqa: C419 (each is reported)
        raise typer.Exit(1)
    if add:
        for each, path in zip(given, paths, strict=True):
            terminal.say(f"Stored {board.add(each, board.record_of(path), overwrite)}")
        board.write_pages()
    if add or not check:
        rows = board.entries() + ([] if add else given)
        terminal.table(*board.overview(rows))
        for remark in board.remarks(rows):
            terminal.say(remark)


def _holds(path: Path, allow_import: bool) -> bool:
    """A language model is never called: its replies come from the record beside the file."""
    claimed, record = read_results(path), board.record_of(path)
    job = replay.job_of(claimed, allow_import)
    is_model = any(job.calling_lineups())
    if is_model and not record.is_file():
        raise ConfigError(
            f"{claimed['name']} is checked from its recorded replies, and there is no {record}."
        )
    with (
        services().Calls(replay=[record], offline=True) if is_model else nullcontext(),
        terminal.progress("Scenarios", len(job.comparisons)) as report,
    ):
        played = job.play(progress=report)
    job.require_whole("")
    found = replay.discrepancies(claimed, played)[:_MOST_LISTED]
    terminal.say("\n  ".join([f"{path} {'does NOT hold:' if found else 'holds.'}", *found]))
    return not found
