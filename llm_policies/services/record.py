"""The record: every call as a line of JSON, followed by a line on what became of its reply.

Bad and failed replies are replayed like any other, since the later questions followed from them. A torn last
line is dropped, and any other damage is an error that names the line.
"""

import codecs
import hashlib
import json
import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from evaleco_env import ConfigError, Usage
from evaleco_env.format_versions import require_known_version
from evaleco_env.text_files import locked

from .messages import Asker, Ending, Reply, Request
from .model import Model
from .protocols import chat

RECORD_VERSION = 1
PROMPT_CUT = "prompt_cut"  # a flag in older records
_OUTAGE = "outage"  # a key of an outcome
_LINE_START = b'{"version": '
_reader: Callable[[type], TypeAdapter[Any]] = cache(TypeAdapter)


@dataclass(frozen=True)
class RecordedCall:
    key: str  # a hash of scope, asker, model, options, prompt and schema
    scope: tuple[str, ...]  # the labels of a sweep's cell or a comparison's task
    asker: Asker
    model: str
    options: dict[str, Any]  # those that can change a reply, as the user set them
    messages: list[dict[str, str]]  # role and content; the last is the reply
    schema: dict[str, Any]
    ending: Ending
    stop_reason: str  # in the vendor's words
    usage: Usage  # the line leaves out zeros
    served_by: str  # the model's name in the reply
    faults: tuple[str, ...]  # of the requests that were repeated
    flags: tuple[str, ...]  # "tokens_estimated", "no_schema", PROMPT_CUT
    time: str  # in UTC
    server: str = ""  # a digest of its address; empty for a failed call
    outcome: dict[str, Any] = field(default_factory=dict)  # as given to `Calls.judged`

    @property
    def text(self) -> str:
        return self.messages[-1]["content"]


@dataclass(frozen=True)
class _Outcome:
    key: str
    outcome: dict[str, Any]


def read_record(path: str | os.PathLike[str]) -> list[RecordedCall]:
    """The calls in the order of their replies, each with its outcome.

    A torn last line is left out, and so is a call that was asked again because it had failed or was cut.
    """
    return _standing(_entries(Path(path)))


def _standing(entries: Iterable[RecordedCall | _Outcome]) -> list[RecordedCall]:
    """The first reply to each question stands, unless it failed or was cut and another follows."""
    calls: dict[str, RecordedCall] = {}
    for entry in entries:
        first = calls.get(entry.key)
        if isinstance(entry, RecordedCall):
            if first and (first.ending == "failed" or PROMPT_CUT in first.flags):
                del calls[entry.key]
            calls.setdefault(entry.key, entry)
        elif first:
            calls[entry.key] = replace(first, outcome=entry.outcome)
    return list(calls.values())


class Question:
    """All that makes a call the same call. Addresses, prices and timeouts are no part of it."""

    def __init__(self, scope: tuple[str, ...], asker: Asker, model: Model, request: Request) -> None:
        self.fields: dict[str, Any] = {
            "scope": scope,
            "asker": asdict(asker),
            "model": str(model),
            "options": model.sampling,
            "schema": dict(request.in_full().schema),
            "messages": chat(request),
        }
        spelled = json.dumps(self.fields, sort_keys=True, default=_plain)
        self.key = hashlib.sha256(spelled.encode()).hexdigest()[:32]


class Record:
    """Keeps replies in memory, without their prompts, and appends to its file as they come."""

    def __init__(self, path: Path | None, replays: Sequence[Path], retry_failed: bool, offline: bool) -> None:
        self.path = path
        self._retry_failed, self._offline = retry_failed, offline
        self._unanswered: dict[str, list[str]] = {}  # by model: the keys of the failures since its last reply
        self._ends_whole = False
        self._claim: ExitStack | None = None
        self._lock = threading.Lock()
        self.replies: dict[str, Reply] = {}
        """By their questions' keys."""
        self.cut: set[str] = set()
        """The keys of replies to prompts that the server had cut, which are never used."""
        self.served: dict[tuple[str, str], set[str]] = {}
        """By model and server: the names that its recorded replies give."""
        own = self._read(path) if path and path.exists() else []
        self._written = {call.key: call.outcome for call in own}  # the calls in the file
        for replay in replays:
            self._read(replay)

    def claim(self) -> None:
        """Before anything is paid for. Two jobs would each get a reply, and only one could be repeated."""
        if self.path is None:
            return
        with self._lock:
            if not self._claim:
                self.path.parent.mkdir(parents=True, exist_ok=True)
                held = ExitStack()
                held.enter_context(locked(self.path.parent, f"writing {self.path.name}", self.path.name))
                self._claim = held
        self._write("")

    def release(self) -> None:
        with self._lock:
            held, self._claim = self._claim, None
            if held:
                held.close()

    def keep(self, question: Question, reply: Reply) -> None:
        if question.key in self._written:
            return
        self.replies[question.key] = reply
        line = question.fields | {
            "messages": [*question.fields["messages"], {"role": "assistant", "content": reply.text}],
            "ending": reply.ending,
            "stop_reason": reply.stop_reason,
            "usage": {name: value for name, value in asdict(reply.usage).items() if value},
            "served_by": reply.served_by,
            "server": reply.server,
            "faults": reply.faults,
            "flags": reply.flags,
            "time": reply.time or datetime.now(UTC).isoformat(timespec="seconds"),
        }
        self._append("call", question.key, line)
        self._written[question.key] = {}
        failures = self._unanswered.setdefault(question.fields["model"], [])
        if reply.ending == "failed":
            failures.append(question.key)
        else:
            failures.clear()

    def mark_outage(self) -> None:
        """The failures that led up to a stop are asked again on resuming: no reply followed from them."""
        for keys in self._unanswered.values():
            while keys:
                key = keys.pop()
                self.keep_outcome(key, self._written[key] | {_OUTAGE: True})

    def keep_outcome(self, key: str, outcome: Mapping[str, Any]) -> None:
        plain = json.loads(json.dumps(outcome, default=_plain), parse_constant=str)  # NaN is not JSON
        if self._written[key] != plain:
            self._append("outcome", key, {"outcome": plain})
            self._written[key] = plain

    def _append(self, kind: str, key: str, fields: Mapping[str, Any]) -> None:
        entry = {"version": RECORD_VERSION, "kind": kind, "key": key, **fields}
        self._write(json.dumps(entry, default=_plain) + "\n")

    def _write(self, text: str) -> None:
        """The first write makes the file or mends its end, and so does one that follows a failure."""
        assert self.path is not None
        with self._lock:
            if not self._ends_whole:
                self.path.parent.mkdir(parents=True, exist_ok=True)
                _end_with_a_whole_line(self.path)
            self._ends_whole = False
            with self.path.open("ab") as file:
                file.write(text.encode())
            self._ends_whole = True

    def _read(self, path: Path) -> list[RecordedCall]:
        """Learns its replies to the questions that have none yet."""
        calls = _standing(self._usable(_entries(path)))
        calls = [call for call in calls if not self._is_asked_again(call)]
        for call in calls:
            # The later questions followed from a refusal, so it stands even if the reply could now be read.
            refusal = str(call.outcome.get("fault") or "") if call.outcome.get("parsed") is False else ""
            origin = call.served_by, call.server, call.faults, call.flags, call.time
            reply = Reply(call.text, call.ending, call.stop_reason, call.usage, refusal, *origin)
            self.replies.setdefault(call.key, reply)
            if call.served_by:
                self.served.setdefault((call.model, call.server), set()).add(call.served_by)
        return calls

    def _is_asked_again(self, call: RecordedCall) -> bool:
        return call.ending == "failed" and (
            self._retry_failed or (_OUTAGE in call.outcome and not self._offline)
        )

    def _usable(self, entries: Iterable[RecordedCall | _Outcome]) -> Iterator[RecordedCall | _Outcome]:
        for entry in entries:
            if isinstance(entry, _Outcome):
                yield entry
            elif PROMPT_CUT in entry.flags:
                self.cut.add(entry.key)
            else:
                yield replace(entry, messages=entry.messages[-1:], schema={})


def _plain(value: object) -> Any:
    if isinstance(value, Mapping):
        return dict(value)
    return value.tolist() if hasattr(value, "tolist") else str(value)


def _is_torn(line: bytes) -> bool:
    """Whether a kill cut it short as it was written."""
    if line.endswith(b"\n") or not _LINE_START.startswith(line[: len(_LINE_START)]):
        return False
    try:
        json.JSONDecoder().raw_decode(line.decode())  # what holds a whole entry is never thrown away
    except (ValueError, RecursionError):
        return True
    return False


def _end_with_a_whole_line(path: Path) -> None:
    with path.open("a+b") as file:
        file.seek(0)
        last = b"".join(deque(file, maxlen=1)) or b"\n"
        if _is_torn(last):
            file.truncate(file.tell() - len(last))
        elif not last.endswith(b"\n"):
            file.write(b"\n")


def _entries(path: Path) -> Iterator[RecordedCall | _Outcome]:
    try:
        with path.open("rb") as file:
            for number, line in enumerate(file, 1):
                if line.removeprefix(codecs.BOM_UTF8).strip() and not _is_torn(line):
                    yield _entry(line, path, number)
    except (FileNotFoundError, IsADirectoryError):
        raise ConfigError(f"There is no record of calls at {path}.") from None
    except OSError as error:
        raise ConfigError(f"Cannot read {path}: {error.strerror}.") from error


def _entry(line: bytes, path: Path, number: int) -> RecordedCall | _Outcome:
    damaged = f"{path}, line {number:,}, is damaged, or this is no record of calls in UTF-8"
    try:
        fields = json.loads(line.decode("utf-8-sig"))
        version, kind = fields["version"], fields["kind"]
    except (ValueError, LookupError, TypeError, RecursionError):
        raise ConfigError(f"{damaged}.") from None
    require_known_version(path, version, RECORD_VERSION, "Upgrade evaleco.")
    try:
        entry = _reader(_Outcome if kind == "outcome" else RecordedCall).validate_python(fields)
    except ValidationError as error:
        where = error.errors()[0]["loc"]
        raise ConfigError(f"{damaged}: see its {where[0]!r}." if where else f"{damaged}.") from None
    if isinstance(entry, RecordedCall):
        last = entry.messages[-1] if entry.messages else {}
        if last.get("role") != "assistant" or "content" not in last:
            raise ConfigError(f"{damaged}: its messages do not end with the reply.")
        if not all(0 <= amount <= sys.maxsize for amount in vars(entry.usage).values()):
            raise ConfigError(f"{damaged}: see its 'usage'.")
    return entry
