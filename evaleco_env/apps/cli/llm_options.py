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
from evaleco_env.errors import ConfigError
from evaleco_env.runs.llm import accounts
from evaleco_env.runs.llm.calling import DEFAULT_CONCURRENCY, DEFAULT_MAX_CALLS, Calling, FatalCallError

INVALID = 3
"""The exit status when all was played and written, but a run is invalid."""


Vendor = Annotated[
    str | None,
    typer.Option(metavar="VENDOR", help="The model's: anthropic, openai, gemini, ollama or compatible."),
]
ModelName = Annotated[
    str | None, typer.Option(metavar="NAME", help="The language model, with any [option=value,...].")
]


def _option(name: str, kind: Any, meaning: str, metavar: str | None = None) -> inspect.Parameter:
    """For the keyword of `Calls` that has this name."""
    shown = typer.Option("--" + name.replace("_", "-"), metavar=metavar, help=meaning, show_default=False)
    kind, default = (kind, False) if kind is bool else (kind | None, None)
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, shown]
    )


_UNLESS_BUDGETED = f"[default: {DEFAULT_MAX_CALLS} if there is no other budget]"
_OPTIONS = (
    _option("dry_run", bool, "State the models' calls and tokens; send and write nothing."),
    _option("max_calls", int, f"Stop after this many new calls.  {_UNLESS_BUDGETED}", "N"),
    _option("max_tokens", int, "Stop after this many new tokens, in and out.", "N"),
    _option("max_cost", float, "Stop after spending this. It needs prices.", "DOLLARS"),
    _option("concurrency", int, f"Calls at once.  [default: {DEFAULT_CONCURRENCY}]", "N"),
    _option("base_url", str, "The models' server, in place of their vendor's.", "URL"),
    _option("replay", list[Path], "Use this record's replies too. Repeatable.", "FILE"),
    _option("offline", bool, "Use recorded replies only, and stop if one is missing."),
    _option("retry_failed", bool, "Ask again where a recorded call got no reply."),
    _option("same_model", bool, "Use recorded replies though their server has moved."),
)


def with_llm_options(command: Callable[..., None]) -> Callable[..., None]:
    """Shows the command's keyword `calling` as the options above, and reports what its calls came to."""

    @wraps(command)
    def with_options(**arguments: Any) -> None:
        values = {each.name: arguments.pop(each.name) for each in _OPTIONS}
        calling = Calling(**{k: v for k, v in values.items() if v is not None and v is not False and v != []})
        for path in calling.replays:
            if not path.is_file():
                raise ConfigError(f"--replay expects a record of calls, and there is no file at {path}.")
        with _billed(calling):
            command(**arguments, calling=calling)

    own = [each for each in inspect.signature(command).parameters.values() if each.name != "calling"]
    with_options.__signature__ = inspect.Signature([*own, *_OPTIONS])  # type: ignore[attr-defined]
    with_options.__annotations__ = {each.name: each.annotation for each in (*own, *_OPTIONS)}
    return with_options


@contextmanager
def _billed(calling: Calling) -> Iterator[None]:
    """However the command ends, say what was paid for and where it is kept."""
    has_stopped = False
    try:
        yield
    except FatalCallError as error:
        has_stopped = True
        if calling.record is None:
            raise
        advice = "" if calling.is_offline else " Repeat the command to resume."
        raise type(error)(f"{error}\nWhat was finished is kept.{advice}") from error
    except KeyboardInterrupt:
        if calling.record is not None:
            terminal.warn("Interrupted. Replies on their way are still recorded, and are not counted below.")
        raise
    finally:
        calls = calling.calls
        if calling.record is not None and (calls.spent.calls or calls.replayed.calls):
            new = accounts.in_words(calls.spent) if calls.spent.calls else "no calls"
            replayed = f" Replayed: {calls.replayed.calls:,} calls." if calls.replayed.calls else ""
            terminal.warn(f"Sent: {new}.{replayed} The record is {calling.record}")
            if calls.failed and not has_stopped:
                terminal.warn(f"Calls that got no reply: {calls.failed:,}. --retry-failed asks them again.")
            if calls.last_fault and not has_stopped:
                terminal.warn(f"The last call that went wrong: {calls.last_fault}")


def require_use(calling: Calling, makes_calls: bool) -> None:
    """An option that would do nothing is a slip: --dry-run above all must never play for real."""
    if calling.options and not makes_calls:
        flag = "--" + next(iter(calling.options)).replace("_", "-")
        raise ConfigError(f"{flag} is for language models, and none is seated.")


def print_estimate(calling: Calling) -> None:
    calls = calling.calls
    terminal.say(f"Dry run: about {accounts.in_words(calls.estimate)}. Nothing was sent or written.")
    if calls.dry.cache_write:
        terminal.say(
            f"Of the tokens in, {calls.dry.cache_write:,} are cache writes, at 1.25 times the input price, "
            f"and {calls.dry.cache_read:,} are cache reads, at cached_price."
        )
    else:
        terminal.say("No cache writes are paid for, and no cache reads are counted on.")
    if calls.replayed.calls:
        terminal.say(f"Another {calls.replayed.calls:,} calls are recorded already, and cost nothing.")
    if calls.estimate.calls > DEFAULT_MAX_CALLS:
        terminal.say(f"With no budget given, a job stops at {DEFAULT_MAX_CALLS:,} calls: see --max-calls.")
    terminal.say(
        "Retries and a model's thinking come on top, and a player's decisions change its later prompts."
    )


def print_usage(by_agent: Mapping[str, Usage]) -> None:
    terminal.table("Language models", ["Seat", *accounts.HEADER], accounts.rows_by_seat(by_agent))
