"""The options of every command in which a language model can play, and what it says about their calls."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from evaleco_env.apps.cli import terminal
from evaleco_env.engine.usage import Usage
from evaleco_env.errors import ConfigError, EvalEcoError
from evaleco_env.runs.llm import accounts
from evaleco_env.runs.llm.calling import DEFAULT_CONCURRENCY, DEFAULT_MAX_CALLS, Calling, stops_the_job

INVALID = 3
"""The exit status when all was played and written, but a run is invalid."""


def _option(kind: Any, flag: str, metavar: str | None, meaning: str) -> Any:
    return Annotated[kind, typer.Option(flag, metavar=metavar, help=meaning, show_default=False)]


Vendor = Annotated[
    str | None,
    typer.Option(metavar="VENDOR", help="The model's: anthropic, openai, gemini, ollama or compatible."),
]
ModelName = Annotated[
    str | None, typer.Option(metavar="NAME", help="The language model, with any [option=value,...].")
]

_OPTIONS = {
    "dry_run": _option(
        bool, "--dry-run", None, "State the models' calls and tokens; send and write nothing."
    ),
    "max_calls": _option(
        int | None,
        "--max-calls",
        "N",
        f"Stop after this many new calls.  [default: {DEFAULT_MAX_CALLS} if there is no other budget]",
    ),
    "max_tokens": _option(int | None, "--max-tokens", "N", "Stop after this many new tokens, in and out."),
    "max_cost": _option(float | None, "--max-cost", "DOLLARS", "Stop after spending this. It needs prices."),
    "concurrency": _option(
        int | None, "--concurrency", "N", f"Calls at once.  [default: {DEFAULT_CONCURRENCY}]"
    ),
    "base_url": _option(str | None, "--base-url", "URL", "The models' server, in place of their vendor's."),
    "replay": _option(list[Path] | None, "--replay", "FILE", "Use this record's replies too. Repeatable."),
    "offline": _option(bool, "--offline", None, "Use recorded replies only, and stop if one is missing."),
    "retry_failed": _option(bool, "--retry-failed", None, "Ask again where a recorded call got no reply."),
    "same_model": _option(bool, "--same-model", None, "Use recorded replies though their server has moved."),
}
_SWITCHES = ("dry_run", "offline", "retry_failed", "same_model")


def with_llm_options(command: Callable[..., None]) -> Callable[..., None]:
    """Shows the command's keyword `calling` as the options above, and reports what its calls came to."""

    @wraps(command)
    def with_options(**arguments: Any) -> None:
        given = {name: arguments.pop(name) for name in _OPTIONS}
        calling = Calling(**{name: value for name, value in given.items() if _is_given(value)})
        for path in given["replay"] or ():
            if not path.is_file():
                raise ConfigError(f"--replay expects a record of calls, and there is no file at {path}.")
        with _billed(calling):
            command(**arguments, calling=calling)

    own = [each for each in inspect.signature(command).parameters.values() if each.name != "calling"]
    added = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=False if name in _SWITCHES else None,
            annotation=kind,
        )
        for name, kind in _OPTIONS.items()
    ]
    with_options.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
    with_options.__annotations__ = {each.name: each.annotation for each in (*own, *added)}
    return with_options


def _is_given(value: Any) -> bool:
    return value is not None and value is not False and value != []


@contextmanager
def _billed(calling: Calling) -> Iterator[None]:
    """However the command ends, say what was paid for and where it is kept."""
    try:
        yield
    except EvalEcoError as error:
        if calling.record is None or not stops_the_job(error):
            raise
        advice = "" if calling.is_offline else " Repeat the command to resume."
        raise type(error)(f"{error}\nWhat was finished is kept.{advice}") from error
    except KeyboardInterrupt:
        if calling.record is not None:
            terminal.warn("Interrupted. Replies on their way are still recorded, and are not counted below.")
        raise
    finally:
        if calling.record is not None and (calling.spent.calls or calling.replayed.calls):
            new = accounts.in_words(calling.spent) if calling.spent.calls else "no calls"
            replayed = f" Replayed: {calling.replayed.calls:,} calls." if calling.replayed.calls else ""
            terminal.warn(f"Sent: {new}.{replayed} The record is {calling.record}")
            if calling.failed:
                terminal.warn(f"Calls that got no reply: {calling.failed:,}. --retry-failed asks them again.")


def require_use(calling: Calling, makes_calls: bool) -> None:
    """An option that would do nothing is a slip: --dry-run above all must never play for real."""
    if calling.options and not makes_calls:
        flag = "--" + next(iter(calling.options)).replace("_", "-")
        raise ConfigError(f"{flag} is for language models, and none is seated.")


def print_estimate(calling: Calling) -> None:
    terminal.say(f"Dry run: about {accounts.in_words(calling.estimate)}. Nothing was sent or written.")
    if calling.replayed.calls:
        terminal.say(f"Another {calling.replayed.calls:,} calls are recorded already, and cost nothing.")
    if calling.estimate.calls > DEFAULT_MAX_CALLS:
        terminal.say(f"With no budget given, a job stops at {DEFAULT_MAX_CALLS:,} calls: see --max-calls.")
    terminal.say(
        "Retries and a model's thinking come on top, and a player's decisions change its later prompts."
    )


def print_usage(by_agent: Mapping[str, Usage]) -> None:
    terminal.table("Language models", ["Seat", *accounts.HEADER], accounts.rows_by_seat(by_agent))
