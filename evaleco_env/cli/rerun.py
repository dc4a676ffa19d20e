"""`evaleco rerun`."""

from pathlib import Path
from typing import Annotated

import typer

from evaleco_env.cli import options, terminal
from evaleco_env.cli.run import Bucket, Out, Overwrite, Root, play_and_report
from evaleco_env.errors import ConfigError
from evaleco_env.experiments.runs.repeat import read_repeat


def rerun(
    path: Annotated[Path, typer.Argument(help="A run folder, or its config.json.")],
    seed: Annotated[int | None, typer.Option(help="Another seed than the run's.")] = None,
    modify: Annotated[
        list[str] | None, typer.Option(metavar="KEY=VALUE", help="Change a setting. Repeatable.")
    ] = None,
    out: Out = None,
    overwrite: Overwrite = False,
    bucket: Bucket = "reruns",
    root: Root = None,
    allow_import: Annotated[
        bool, typer.Option("--allow-import", help="Let the run's policies import the code that they name.")
    ] = False,
) -> None:
    """Play a stored run again, as it was or with changes."""
    changes = options.settings("--modify", modify)
    if seed is not None:
        if "seed" in changes:
            raise ConfigError("--seed and --modify both set the seed; keep one.")
        changes["seed"] = seed
    repeat = read_repeat(path, changes, allow_import=allow_import)
    for remark in repeat.remarks:
        terminal.warn(remark)
    play_and_report(
        repeat.scenario, repeat.seed, repeat.policies, out=out, overwrite=overwrite, bucket=bucket, root=root
    )
