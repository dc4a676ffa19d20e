"""`evaleco export`, and `evaleco dataset`."""

import json
import zipfile
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from evaleco_env.apps.cli import terminal
from evaleco_env.engine.config.files import users_path
from evaleco_env.errors import ConfigError
from evaleco_env.evaluation.exports import export_marl_eval, export_minari, export_rliable
from evaleco_env.evaluation.exports.episodes import DEFAULT_EPISODES
from evaleco_env.runs.llm import seating
from evaleco_env.storage.folders import FileKind, output_file

_MATRICES = FileKind("export for rliable", rb"(?s)\APK.*evaleco scores for rliable")
_MARL_EVAL = FileKind("export for marl-eval", rb'(?s)\A\{"\w+": \{.*"absolute_metrics": \{"score"')


class Reader(StrEnum):
    RLIABLE = "rliable"
    MARL_EVAL = "marl-eval"


def export(
    reader: Annotated[Reader, typer.Argument(help="The library that will read it.")],
    results: Annotated[list[Path], typer.Argument(help="Folders of `evaleco benchmark`, or their files.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="An .npz for rliable, a .json for marl-eval.")],
    track: Annotated[
        str | None, typer.Option(metavar="NAME", help="For rliable.  [default: provider]")
    ] = None,
    no_curves: Annotated[
        bool, typer.Option("--no-curves", help="For marl-eval: final scores alone.")
    ] = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace an earlier export.")] = False,
) -> None:
    """Write benchmark results as rliable's score matrices, or as marl-eval's JSON."""
    if no_curves if reader is Reader.RLIABLE else track:
        raise ConfigError("--track is for rliable, and --no-curves for marl-eval.")
    if reader is Reader.RLIABLE:
        matrices = export_rliable(results, track or "provider")
        with (
            output_file(users_path(out), _MATRICES, overwrite) as draft,
            zipfile.ZipFile(draft, "w") as archive,
        ):
            archive.comment = b"evaleco scores for rliable"
            for name, matrix in matrices.items():  # `savez` would refuse a contender called "file"
                with archive.open(f"{name}.npy", "w") as member:
                    np.save(member, matrix)
        terminal.say(f"Wrote {out}, with {', '.join(matrices)}")
    else:
        nested = export_marl_eval(results, curves=not no_curves)
        with output_file(users_path(out), _MARL_EVAL, overwrite) as draft:
            draft.write_text(json.dumps(nested) + "\n", "utf-8")
        terminal.say(f"Wrote {out}, with the environments {', '.join(nested)}")


def dataset(
    dataset_id: Annotated[str, typer.Argument(metavar="ID", help="Minari's, as in evaleco/feedback-v0.")],
    task: Annotated[str, typer.Option(metavar="NAME", help="A task or module:attribute, not held out.")],
    policy: Annotated[str, typer.Option(metavar="NAME", help="Who plays its seats.")],
    episodes: Annotated[int, typer.Option(metavar="N", help="How many to play.")] = DEFAULT_EPISODES,
    seed: Annotated[int, typer.Option(help="Each gives other episodes, and none that is held out.")] = 0,
    agent: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A further agent or role to record. Repeatable.")
    ] = None,
) -> None:
    """Play episodes into a Minari data set, under MINARI_DATASETS_PATH or ~/.minari/datasets."""
    if seating.makes_calls([policy]):
        raise ConfigError("For a language model, call export_minari in Python, with a budget and a record.")
    made = export_minari(dataset_id, task, policy, episodes=episodes, seed=seed, agents=agent or ())
    terminal.say(
        f"Wrote {made.total_episodes:,} episodes, {made.total_steps:,} steps, to {made.storage.data_path}"
    )
