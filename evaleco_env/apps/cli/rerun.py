"""`evaleco rerun`."""

from pathlib import Path
from typing import Annotated

import typer

from evaleco_env.apps.cli import llm_options, options, terminal
from evaleco_env.apps.cli.run import Bucket, Out, Overwrite, Root, play_and_report
from evaleco_env.errors import ConfigError
from evaleco_env.runs.llm import seating
from evaleco_env.runs.llm.calling import RECORD, Calling
from evaleco_env.runs.reader import read_run
from evaleco_env.runs.repeat import read_repeat


@llm_options.with_llm_options
def rerun(
    path: Annotated[Path, typer.Argument(help="A run folder, or its config.json.")],
    seed: Annotated[int | None, typer.Option(help="Another seed than the run's.")] = None,
    modify: Annotated[
        list[str] | None, typer.Option(metavar="KEY=VALUE", help="Change a setting. Repeatable.")
    ] = None,
    game: options.GameName = None,
    mechanism: options.Mechanisms = None,
    out: Out = None,
    overwrite: Overwrite = False,
    bucket: Bucket = "reruns",
    root: Root = None,
    allow_import: Annotated[
        bool,
        typer.Option("--allow-import", help="Let the run use the code, files and servers that it names."),
    ] = False,
    allow_edited: Annotated[
        bool,
        typer.Option("--allow-edited", help="Play a policy or mechanism that has changed since the run."),
    ] = False,
    ask_again: Annotated[
        bool, typer.Option("--ask-again", help="Ask the language models anew, and not their record.")
    ] = False,
    *,
    calling: Calling,
) -> None:
    """Play a stored run again, as it was or with changes."""
    changes = options.settings("--modify", modify)
    if seed is not None:
        if "seed" in changes:
            raise ConfigError("--seed and --modify both set the seed; keep one.")
        changes["seed"] = seed
    repeat = read_repeat(
        path,
        changes,
        game=options.typed_game(game),
        mechanisms=options.typed_mechanisms(mechanism),
        allow_import=allow_import,
        allow_edited=allow_edited,
    )
    for remark in repeat.remarks:
        terminal.warn(remark)
    call_scope = None
    if seating.makes_calls(repeat.policies.values()):
        if not ask_again:
            call_scope = _use_record(path, calling, bool(changes) or calling.retries_failed, out)
    elif ask_again:
        raise ConfigError("--ask-again is for language models, and none is seated.")
    play_and_report(
        repeat.scenario,
        repeat.seed,
        repeat.policies,
        calling,
        out=out,
        overwrite=overwrite,
        bucket=bucket,
        root=root,
        call_scope=call_scope,
        taken=repeat.taken,
        check=repeat.require_same,
    )


def _use_record(path: Path, calling: Calling, is_changed: bool, out: Path | None) -> str | None:
    """Let `calling` replay the run's record, and give the scope that its calls were made in.

    An unchanged run never sends a request. A changed one asks for the replies that the record lacks.
    """
    folder = path if path.is_dir() else path.parent
    record = folder / RECORD
    if not record.is_file():
        if is_changed or calling.replays:
            return None
        raise ConfigError(f"{folder} has no {RECORD} to repeat it from. --ask-again pays for a new sample.")
    if out is not None and out.resolve() == folder.resolve():
        raise ConfigError(f"{folder} holds the record that is to be replayed. Choose another --out.")
    run = read_run(folder, detail=False)
    if not (run.complete or is_changed):
        raise ConfigError(f"{folder} is unfinished. Repeat the command that began it, to resume it.")
    calling.also_replay(record)
    if not is_changed:
        calling.options["offline"] = True
    elif not (calling.is_dry or calling.is_offline):
        terminal.warn("The run is changed, so its models are asked wherever its record has no reply.")
    return None if (label := run.metadata.get("llm_scope")) is None else str(label)
