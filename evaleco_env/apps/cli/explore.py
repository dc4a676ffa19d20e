"""`evaleco explore`: look at a tree of runs in the browser."""

import os
import threading
import webbrowser
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from evaleco_env.apps.cli import options, terminal
from evaleco_env.apps.cli.index import OnlyGame
from evaleco_env.apps.explorer import examples, hosting, site
from evaleco_env.engine.game import Game
from evaleco_env.engine.registry import get_game
from evaleco_env.errors import ConfigError
from evaleco_env.runs.paths import DEFAULT_ROOT
from evaleco_env.runs.registry import find_runs
from evaleco_env.text_files import require_empty

SITE_IN_TREE = ".explorer"


def explore(
    runs: Annotated[
        Path | None,
        typer.Argument(help="A folder with runs anywhere below it, or an exported site.  [default: runs]"),
    ] = None,
    export: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write the site here for a static host, and stop.")
    ] = None,
    port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, help="0 takes any free one.  [default: 8050 if it is free]"),
    ] = None,
    no_open: Annotated[bool, typer.Option("--no-open", help="Serve, but do not open a browser.")] = False,
    add_examples: Annotated[
        bool, typer.Option("--examples", help="Add the example runs, even if there are others.")
    ] = False,
    game: OnlyGame = None,
) -> None:
    """Build a website of a tree of runs, and open it. With no runs, play some examples first."""
    tree, only = runs or DEFAULT_ROOT, options.typed_game(game)
    if export is not None:
        if port is not None:
            raise ConfigError("--export serves nothing, so --port would do nothing; keep one.")
        site.site_output(export)
    if add_examples or _lacks_runs(tree, is_named=runs is not None):
        for each in [only] if only else map(get_game, examples.GAMES):
            _add_examples(tree, each)
    if export is not None:
        _build(tree, export, only)
        terminal.say(f"Wrote {export}. Put it on any static host, or open it with `evaleco explore`.")
        return
    with ExitStack() as stack:
        is_exported = site.is_site(tree)
        if is_exported and only:
            raise ConfigError(f"{tree} is a site that is built already, so --game would do nothing.")
        folder = tree if is_exported else _site_folder(tree, stack)
        server = stack.enter_context(hosting.site_server(folder, port))
        if not is_exported:
            _build(tree, folder, only)
        terminal.say(f"The explorer is at {server.url} (Ctrl-C stops it)")
        if not no_open:  # a browser in the terminal would block, and wait for this server
            threading.Thread(target=webbrowser.open, args=(server.url,), daemon=True).start()
        with suppress(KeyboardInterrupt):
            server.serve_forever()


def _lacks_runs(tree: Path, is_named: bool) -> bool:
    """A folder that the user named gets examples only if it is empty: any other may be a slip."""
    if is_named:
        return tree.is_dir() and not any(tree.iterdir())
    return not tree.exists() or not (site.is_site(tree) or find_runs(tree))


def _add_examples(tree: Path, game: Game) -> None:
    folder = tree / examples.bucket(game)
    if folder.exists() and find_runs(folder):
        return
    require_empty(folder, "The example runs cannot go there.")
    terminal.say(f"Playing example runs of the heuristics and the trained policy into {folder}")
    with ExitStack() as stack:
        examples.write_examples(tree, terminal.late_progress(stack, "Playing"), game)


def _site_folder(tree: Path, stack: ExitStack) -> Path:
    """In the tree, so that the next start reads only what changed. A read-only tree gets a temporary one."""
    folder = tree / SITE_IN_TREE
    if os.access(folder if folder.exists() else tree, os.W_OK):
        return folder
    return Path(stack.enter_context(TemporaryDirectory(prefix="evaleco-explorer-")))


def _build(tree: Path, folder: Path, game: Game | None) -> None:
    with ExitStack() as stack:
        built = site.build_site(tree, folder, terminal.late_progress(stack, "Reading runs"), game)
    for skipped in built.skipped:
        terminal.warn(f"Warning: skipped {skipped.path}. {skipped.reason}")
    left_out = [run for run in built.runs if run.fault]
    for run in left_out:
        terminal.warn(f"Warning: {run.path} is marked {run.fault}, and left out of means. {run.why}")
    terminal.say(
        f"Runs: {len(built.runs):,}; unchanged: {built.reused:,}; "
        f"left out of means: {len(left_out):,}; skipped: {len(built.skipped):,}."
    )
