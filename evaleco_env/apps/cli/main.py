"""The `evaleco` command: finds each subcommand by name, and turns errors into messages."""

import errno
import io
import os
import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from evaleco_env import plugins
from evaleco_env.apps.cli import terminal
from evaleco_env.engine.registry import games
from evaleco_env.errors import EvalEcoError, unknown_name
from evaleco_env.version import __version__

DEBUG_VARIABLE = "EVALECO_DEBUG"
FAILED, MISUSED, INTERRUPTED = 1, 2, 130
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)

COMMANDS = {
    "run": "evaleco_env.apps.cli.run:run",
    "rerun": "evaleco_env.apps.cli.rerun:rerun",
    "replot": "evaleco_env.apps.cli.replot:replot",
    "sweep": "evaleco_env.apps.cli.sweep:sweep",
    "reproduce": "evaleco_env.apps.cli.reproduce:reproduce",
    "index": "evaleco_env.apps.cli.index:index",
    "validate": "evaleco_env.apps.cli.validate:validate",
    "properties": "evaleco_env.apps.cli.properties:properties",
    "train": "training.cli:train",
    "compare": "evaleco_env.apps.cli.compare:compare",
    "benchmark": "evaleco_env.apps.cli.benchmark:benchmark",
    "leaderboard": "evaleco_env.apps.cli.leaderboard:leaderboard",
    "export": "evaleco_env.apps.cli.export:export",
    "dataset": "evaleco_env.apps.cli.export:dataset",
    "grade": "evaleco_env.apps.cli.grade:grade",
    "judge": "llm_policies.cli:judge",
    "explore": "evaleco_env.apps.cli.explore:explore",
    "search": "baselines.plans.search_command:search",
    "levers": "baselines.plans.levers_command:levers",
    "serve": "evaleco_env.apps.cli.serve:serve",
    "list": "evaleco_env.apps.cli.listing:list_names",
}


class _Commands(TyperGroup):
    """Imports a command only when it is used, so that none pays for another's dependencies."""

    def list_commands(self, ctx: Any) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in COMMANDS:
            ctx.fail(unknown_name("command", cmd_name, COMMANDS))
        single = typer.Typer(add_completion=False, rich_markup_mode=None)
        single.command(cmd_name)(plugins.load(COMMANDS[cmd_name]))
        return typer.main.get_command(single)


def _show_version(asked: bool) -> None:
    if asked:
        terminal.say(f"evaleco {__version__} ({', '.join(game.id for game in games())})")
        raise typer.Exit


app = typer.Typer(
    cls=_Commands,
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


@app.callback()
def _evaleco(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """The AI evaluation ecosystem, as a multi-agent RL environment."""


def _message(error: Exception) -> str:
    if isinstance(error, OSError) and error.errno in _NO_ROOM:
        return (
            f"There is no room to write {error.filename or 'a file'}: {error.strerror}. "
            "Free some space, and repeat the command."
        )
    if isinstance(error, EvalEcoError | OSError):
        return str(error)
    return f"{type(error).__name__}: {error} (set {DEBUG_VARIABLE}=1 for the traceback)"


def main(arguments: list[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a redirected stream on Windows is not UTF-8
    try:
        sys.path.append(str(Path.cwd()))  # for `module:attribute`; last, so that it hides no library
        app(arguments, prog_name="evaleco")
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except Exception as error:
        if os.environ.get(DEBUG_VARIABLE):
            raise
        terminal.warn(f"Error: {_message(error)}")
        sys.exit(MISUSED if isinstance(error, EvalEcoError) and isinstance(error, ValueError) else FAILED)
