"""`evaleco sweep`."""

import re
from collections.abc import Iterable
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import Annotated, Any

import typer

import evaleco_env
from evaleco_env.apps.cli import llm_options, options, terminal
from evaleco_env.engine.config.base import DEFAULT_CONDITION
from evaleco_env.engine.lineup import policy_label
from evaleco_env.engine.task import get_task
from evaleco_env.errors import ConfigError
from evaleco_env.evaluation.sweep.table import invalid_runs
from evaleco_env.runs.llm import accounts, seating
from evaleco_env.runs.llm.calling import DEFAULT_SEEDS as LLM_SEEDS
from evaleco_env.runs.llm.calling import Calling

DEFAULT_SEEDS = 50
_SEED_SPAN = re.compile(r"(\d{1,30})(?:\s*-\s*(\d{1,30}))?")
_TOKEN = re.compile(r'"(?:\\.|[^"\\])*"|.', re.DOTALL)  # a JSON string, or one character


@llm_options.with_llm_options
def sweep(
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="The sweep's folder. The same command resumes it.")
    ] = Path("runs/sweep"),
    condition: Annotated[
        list[str] | None,
        typer.Option("--condition", metavar="A,B", help="Conditions. Repeatable.  [default: baseline]"),
    ] = None,
    seeds: Annotated[
        str | None,
        typer.Option(
            metavar="N|LIST",
            help="N for seeds 1 to N, or a list such as 0-99 or 3,7,20-29.  "
            f"[default: {DEFAULT_SEEDS}, or {LLM_SEEDS} with a language model]",
        ),
    ] = None,
    vary: Annotated[
        list[str] | None, typer.Option(metavar="KEY=A,B", help="Values of a setting to try. Repeatable.")
    ] = None,
    seat: Annotated[
        list[str] | None,
        typer.Option(metavar="AGENT=A,B", help="Policies to try for an agent or a whole role. Repeatable."),
    ] = None,
    config: options.ConfigFile = None,
    setting: options.Settings = None,
    game: options.GameName = None,
    task: Annotated[
        str | None, typer.Option(metavar="NAME", help="Start from this task's world, and judge its seat.")
    ] = None,
    mechanism: options.Mechanisms = None,
    reward: Annotated[
        list[str] | None, typer.Option(metavar="[ROLE=]NAME", help="Add its agents' returns. Repeatable.")
    ] = None,
    measure: options.Measures = None,
    run_folders: Annotated[bool, typer.Option("--run-folders", help="Also write each run's folder.")] = False,
    workers: Annotated[int | None, typer.Option(help="Local processes.  [default: one per core]")] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on the Dask cluster of this scheduler.")
    ] = None,
    *,
    calling: Calling,
) -> None:
    """Play conditions × parameter values × policies × seeds into one table."""
    varied = _lists("--vary", vary, "evaluation_lag=0,3,6")
    policies = _lists("--seat", seat, "provider_0=heuristic,random")
    by_role = [text if "=" in text else f"provider={text}" for text in reward or ()]
    others = get_task(task, game=options.typed_game(game), allow_import=True).others if task else {}
    makes_calls = seating.makes_calls(map(policy_label, chain(*policies.values(), others.values())))
    llm_options.require_use(calling, makes_calls)
    with ExitStack() as stack:
        table = evaleco_env.sweep(
            out,
            [name for text in condition or [DEFAULT_CONDITION] for name in _split("--condition", text)],
            seeds=_seeds(str(LLM_SEEDS if makes_calls else DEFAULT_SEEDS) if seeds is None else seeds),
            vary={key: [_value(key, text) for text in texts] for key, texts in varied.items()},
            policies=policies,
            config=config,
            settings=options.settings("--set", setting),
            game=game,
            task=task,
            mechanisms=mechanism or (),
            reward=options.assignments("--reward", by_role, "regulator=welfare") or None,
            measures=measure or (),
            run_folders=run_folders,
            draw=evaleco_env.draw_dashboard if run_folders else None,
            workers=workers,
            scheduler=scheduler,
            progress=terminal.late_progress(stack, "Runs"),
            calls=calling,
        )
    if calling.is_dry:
        llm_options.print_estimate(calling)
        return
    terminal.say(f"The table is {table}")
    if makes_calls and (invalid := invalid_runs(table)):
        terminal.say(f"INVALID runs: {invalid:,}. Their figures are left empty. {accounts.RULE}")
        raise typer.Exit(llm_options.INVALID)


def _seeds(text: str) -> Iterable[int]:
    spans = []
    for entry in _split("--seeds", text):
        match = _SEED_SPAN.fullmatch(entry)
        # In 10,000 the comma separates thousands, and must not be read as the seeds 10 and 0.
        if match is None or re.search(r"\b0\d", entry):
            raise ConfigError(
                f"--seeds expects a count such as 1000, or seeds such as 0-99 or 3,7,20-29, not {text!r}."
            )
        spans.append(range(int(match[1]), int(match[2] or match[1]) + 1))
        if not spans[-1]:
            raise ConfigError(f"--seeds has {entry!r}, which runs backwards.")
    if text.strip().isdecimal():
        return range(1, int(text) + 1)
    return spans[0] if len(spans) == 1 else chain(*spans)


def _value(key: str, text: str) -> Any:
    if re.fullmatch(r"0\d+|\d+;.*", text):
        raise ConfigError(
            f"--vary {key} has {text!r}. Commas separate values, so write 0.05,0.1 with points."
        )
    return options.setting_value(text)


def _lists(option: str, texts: list[str] | None, example: str) -> dict[str, list[str]]:
    """Repeated `key=a,b` options. A key that comes again adds to its list."""
    lists: dict[str, list[str]] = {}
    for text in texts or ():
        ((key, entries),) = options.assignments(option, [text], example).items()
        lists.setdefault(key, []).extend(_split(option, entries))
    return lists


def _split(option: str, text: str) -> list[str]:
    """At the commas outside brackets and quotes, so that a policy's options and JSON stay whole."""
    entries, depth = [""], 0
    for token in _TOKEN.findall(text):
        depth += (token in ("[", "{")) - (token in ("]", "}"))
        if token == "," and not depth:
            entries.append("")
        else:
            entries[-1] += token
    if depth:
        raise ConfigError(f"{option} has an unmatched bracket in {text!r}.")
    if not all(entry.strip() for entry in entries):
        raise ConfigError(f"{option} has an empty entry in {text!r}.")
    return [entry.strip() for entry in entries]
