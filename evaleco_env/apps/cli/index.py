"""`evaleco index`: describe a tree of runs as a dataset."""

from pathlib import Path
from typing import Annotated

import typer

from evaleco_env.apps.cli import options, terminal
from evaleco_env.errors import ConfigError, EvalEcoError
from evaleco_env.runs.registry import Registry, build_registry, require_runs

OnlyGame = Annotated[str | None, typer.Option("--game", help="Take only the runs of this game.")]


def index(
    tree: Annotated[Path, typer.Argument(help="A folder with runs anywhere below it.")] = Path("runs"),
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Write here, not into the tree.")] = None,
    name: Annotated[str | None, typer.Option(help="The dataset's name; by default the folder's.")] = None,
    licence: Annotated[
        str | None, typer.Option("--license", help="The licence that you give the data, such as CC-BY-4.0.")
    ] = None,
    huggingface_repo: Annotated[str | None, typer.Option(help="Where you host it. Nothing is sent.")] = None,
    strict: Annotated[
        bool,
        typer.Option("--strict", help="Fail if a run is damaged, incomplete, invalid or inconsistent."),
    ] = False,
    game: OnlyGame = None,
) -> None:
    """Write the registry, manifest, README and datasheet of a tree of runs."""
    from evaleco_env.runs import registry_files

    folders, target = require_runs(tree, options.typed_game(game)), out or tree
    output = registry_files.index_output(target)
    earlier = output.earlier.identity if output.earlier else {}
    with terminal.progress("Reading runs", len(folders)) as report:
        registry = build_registry(tree, folders, report)
    faults = _faults(registry)
    for fault in faults:
        terminal.warn(f"Warning: {fault}")
    if not registry.entries:
        raise ConfigError(f"None of the runs under {tree} could be read, so nothing was written.")
    manifest = registry_files.make_manifest(
        registry,
        name or earlier.get("name") or tree.resolve().name,
        earlier.get("license") if licence is None else licence or None,
        earlier.get("huggingface_repo") if huggingface_repo is None else huggingface_repo or None,
    )
    for page in registry_files.write_index(output, registry, manifest):
        terminal.warn(f"Kept {target / page}, which you wrote or edited. Move it to get a new one.")
    terminal.say(
        f"Wrote {target / registry_files.REGISTRY}. Runs: {len(registry.entries):,}; "
        f"incomplete: {len(manifest['incomplete_runs']):,}; "
        f"invalid: {len(manifest['invalid_runs']):,}; "
        f"summary disagrees: {len(manifest['runs_with_disagreeing_summary']):,}; "
        f"skipped: {len(registry.skipped):,}."
    )
    if strict and faults:
        raise EvalEcoError("--strict was given, and there are faults: see the warnings above.")


def _faults(registry: Registry) -> list[str]:
    faults = [f"skipped {skipped.path}. {skipped.reason}" for skipped in registry.skipped]
    for entry in registry.entries:
        if not entry["complete"]:
            faults.append(f"{entry['path']} is incomplete; finished rounds: {entry['n_rounds']:,}.")
        if not entry["valid"]:
            faults.append(f"{entry['path']} is invalid: a language model fell back too often.")
        if conflicts := entry["summary_disagreements"]:
            more = f", and {len(conflicts) - 1} more" if conflicts[1:] else ""
            faults.append(f"{entry['path']} disagrees with its summary: {conflicts[0]}{more}.")
    return faults
