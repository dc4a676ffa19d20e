"""How one job calls language models: its limits, its record, and what it has spent."""

import json
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from os import PathLike
from pathlib import Path
from typing import Any

from evaleco_env.engine.config.scenario import Scenario
from evaleco_env.engine.policy_names import DEFAULT_POLICY
from evaleco_env.engine.usage import Usage
from evaleco_env.envs.simulation import Simulation
from evaleco_env.envs.spec import SimulationSpec
from evaleco_env.errors import ConfigError, EvalEcoError, require_count
from evaleco_env.runs.llm.seating import makes_calls, player, services

RECORD = "llm_calls.jsonl"
DEFAULT_CONCURRENCY = 16
DEFAULT_MAX_CALLS = 5000
"""Where no budget is given. A run with a model in every seat makes about 290 calls."""
CAP_VARIABLE = "EVALECO_MAX_CALLS"
DEFAULT_SEEDS = 10
"""Where a model plays and no number is given: the paper's, and the fewest that get an interval."""


class FatalCallError(EvalEcoError, RuntimeError):
    """A fault that no retry mends, such as a bad key. It is never taken for a seat's move."""


class BudgetError(FatalCallError):
    """The budget of calls, tokens or dollars is used up."""


class Calling:
    """Holds keywords of `llm_policies.Calls` until the job has claimed the folder that its record goes in."""

    def __init__(self, **options: Any) -> None:
        replay = options.get("replay") or ()
        if replay:
            options["replay"] = [*map(Path, [replay] if isinstance(replay, str | PathLike) else replay)]
        self.options = options
        self._has_read_replays = False
        self.record: Path | None = None
        self.calls: Any = None  # the `Calls` that was opened last

    @property
    def replays(self) -> list[Path]:
        return list(self.options.get("replay") or ())

    def also_replay(self, record: Path) -> None:
        self.options["replay"] = [record, *self.replays]

    @property
    def is_dry(self) -> bool:
        return bool(self.options.get("dry_run"))

    @property
    def is_offline(self) -> bool:
        return bool(self.options.get("offline"))

    @property
    def retries_failed(self) -> bool:
        return bool(self.options.get("retry_failed"))

    @property
    def concurrency(self) -> int:
        return require_count("The concurrency", self.options.get("concurrency", DEFAULT_CONCURRENCY), 1)

    @property
    def spent(self) -> Usage:
        return Usage() if self.calls is None else self.calls.spent

    def require_ready(self, scenario: Scenario, policies: Mapping[str, str]) -> None:
        """Seat the policies and play nothing, which names a bad option, a missing key or a missing extra."""
        with services().Calls(**self.options | ({"replay": ()} if self._has_read_replays else {})):
            Simulation(SimulationSpec((scenario,), (), policies)).reset(0)
        self._has_read_replays = True

    def require_no_other(self) -> None:
        """The job opens its own `Calls`, so an enclosing one's budget would silently not hold."""
        if services().calls.is_in_a_block():
            raise ConfigError("This keeps its own record. Leave `with Calls(...)`, and pass `calls={...}`.")

    def recorded_in(self, record: Path) -> AbstractContextManager[Any]:
        """Replies that are in `record` already are used again."""
        self.calls, self.record = services().Calls(record=record, **self.options), record
        return self.calls

    def dry(self, record: Path | None) -> AbstractContextManager[Any]:
        """Count the calls that `record` lacks into `calls.estimate`. Nothing is sent or written."""
        replay = [*([record] if record and record.is_file() else []), *self.replays]
        self.calls = services().Calls(**self.options | {"replay": replay, "dry_run": True})
        return self.calls


def scope(label: str | None) -> AbstractContextManager[None]:
    """Keeps one part of a job's calls apart, so that it finds them again whatever was played before it."""
    return nullcontext() if label is None else services().current_calls().scope(label)


def scope_of(task: str, policies: Mapping[str, str]) -> str | None:
    """The label of one line-up's calls on a task or in a condition; None if it makes none."""
    if not makes_calls(policies.values()):
        return None
    seats: dict[str, list[str]] = {}
    for seat, name in sorted(policies.items()):
        if name != DEFAULT_POLICY:
            seats.setdefault(player(name), []).append(seat)
    return "; ".join([task, *(f"{'+'.join(held)}={name}" for name, held in seats.items())])


def replaying_episode(record: Path, label: str, seed: int, extract: Path) -> Calling:
    """For playing one of a job's episodes again at no cost, from its lines, which are copied to `extract`.

    They are picked by their text, since parsing a large record for every run would take too long.
    """
    marks = json.dumps(label).encode(), json.dumps({"seed": seed}).strip("{}").encode()
    with extract.open("wb") as own:
        if record.exists():  # a seat may never have had a choice to make
            with record.open("rb") as lines:
                keys = set()  # an outcome's line has its call's key, and no label
                for line in lines:
                    key = line.partition(b'"key": "')[2].partition(b'"')[0]
                    if key in keys or all(mark in line for mark in marks):
                        keys.add(key)
                        own.write(line)
    return Calling(replay=extract, offline=True)


def stops_the_job(error: EvalEcoError) -> bool:
    """Whether a vendor's fatal error or a spent budget lies behind it: no later call can succeed."""
    return isinstance(error, FatalCallError)
