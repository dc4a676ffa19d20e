"""The calls of one job: their limits, their record and what they have cost."""

import os
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from contextvars import ContextVar, Token, copy_context
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self, TypeVar
from weakref import WeakValueDictionary

from evaleco_env import ConfigError, Usage
from evaleco_env.runs.llm import DEFAULT_CONCURRENCY, FatalCallError

from . import program
from .diagnoses import what_went_wrong
from .estimates import DryRun
from .faults import OtherServerWarning
from .gate import Budget, Gate
from .messages import Asker, Reply, Request
from .model import FunctionModel, Model, checked_url
from .record import Question, Record
from .retries import Retries
from .sending import Sender

Item = TypeVar("Item")
Result = TypeVar("Result")
PathLike = str | os.PathLike[str]


@dataclass(frozen=True)
class _Scope:
    calls: "Calls"
    labels: tuple[str, ...] = ()
    samples: Counter[tuple[str, int]] = field(default_factory=Counter)  # by agent and seed
    keys: dict[Asker, str] = field(default_factory=dict)  # of each asker's last call


_SCOPE: ContextVar[_Scope | None] = ContextVar("evaleco_calls", default=None)
_open: list["Calls"] = []  # the blocks that any thread of this process is in


class Calls:
    """Inside `with Calls(...)`, every language-model policy calls through it.

    An existing `record` is replayed and then appended to. Replies found in `replay` are copied into it.
    The budgets count what this object sends: a replayed call is free. With none, a cap on calls holds.
    """

    def __init__(
        self,
        record: PathLike | None = None,
        replay: PathLike | Sequence[PathLike] | None = None,
        offline: bool = False,
        concurrency: int = DEFAULT_CONCURRENCY,
        max_calls: int | None = None,
        max_tokens: int | None = None,
        max_cost: float | None = None,
        base_url: str | None = None,
        dry_run: bool = False,
        retries: Retries | None = None,
        retry_failed: bool = False,
        same_model: bool = False,
    ) -> None:
        if offline and retry_failed:
            raise ConfigError("Failed calls cannot be asked again offline; choose one of the two.")
        self.offline, self.dry_run, self._same_model = offline, dry_run, same_model
        self._process = os.getpid()
        self.base_url = None if base_url is None else checked_url(base_url, "The base URL")
        self.replayed = Usage()
        """What the replies taken from a record cost when they were made."""
        self.dry = DryRun()
        self.failed = 0
        """How many calls, sent or replayed, got no reply from their service."""
        self.last_fault = ""
        """What the vendor said of the last reply that was not finished."""
        self._gate = Gate(concurrency, Budget(max_calls, max_tokens, max_cost))
        self._sender = Sender(self._gate, retries or Retries(), self.base_url)
        replays = [replay] if isinstance(replay, str | os.PathLike) else replay or ()
        path = None if record is None else Path(record).absolute()
        self._record = Record(path, [*map(Path, replays)], retry_failed, offline)
        self._root = _Scope(self)
        self._entered: list[Token[_Scope | None]] = []
        self._asking: WeakValueDictionary[str, threading.Lock] = WeakValueDictionary()
        self._busy = 0  # calls and maps under way
        self._lock = threading.Lock()

    @property
    def record(self) -> Path | None:
        return self._record.path

    @property
    def spent(self) -> Usage:
        """What was sent, with every retry."""
        return self._gate.spent

    @property
    def estimate(self) -> Usage:
        """In a dry run, what the calls that no record answers would use."""
        return self.dry.usage

    def __enter__(self) -> Self:
        self._entered.append(_SCOPE.set(self._scope))
        _open.append(self)
        program.mark_block(True)
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        _SCOPE.reset(self._entered.pop())
        _open.remove(self)
        program.mark_block(bool(_open))
        # An interrupt leaves threads behind. What they have already sent is still recorded.
        if kind and (self._busy or issubclass(kind, KeyboardInterrupt)):
            self._gate.stop(FatalCallError("The run was interrupted."))
        self.close()

    def close(self) -> None:
        """Ends its connections and exports its spans, as leaving the block does."""
        with self._lock:
            if not self._busy:
                self._sender.hang_up()
            if self._gate.is_stopped:
                with suppress(OSError):  # the reason for the stop matters more
                    self._record.mark_outage()
            self._record.release()
        self._sender.export_spans()

    def require_ready(self, model: Model) -> None:
        """Names a missing key, price, extra or exporter. It sends nothing."""
        if not (self.offline or self.dry_run):
            self._require_own_process()
            self._sender.require_ready(model)

    def ask(self, model: Model, request: Request, asker: Asker) -> Reply:
        """A recorded reply, or a new one. It blocks, and any number of threads may call it."""
        scope = self._scope
        question = Question(scope.labels, asker, model, request)
        with self._working(), self._alone_with(question):
            if reply := self._record.replies.get(question.key):
                self._require_same_server(model, reply)
                with self._lock:
                    self.replayed += reply.usage
            elif self.dry_run:
                return self.dry.placeholder(model, request)
            else:
                reply = self._send(model, request, asker, question.key)
            if self.record and not self.dry_run:
                with self._recording():
                    self._record.keep(question, reply)
                scope.keys[asker] = question.key
        with self._lock:
            self.failed += reply.ending == "failed"
            if reply.ending != "finished":
                self.last_fault = what_went_wrong(reply)
        return reply

    def judged(self, asker: Asker, **outcome: Any) -> None:
        """Records what became of this asker's last reply. A later outcome replaces an earlier one."""
        if key := self._scope.keys.get(asker):
            with self._recording():
                self._record.keep_outcome(key, outcome)

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        """Side by side. If one raises, no more start, and those under way finish: they are paid for."""
        failed = threading.Event()

        def run(item: Item) -> Any:
            if failed.is_set():
                return None
            try:
                with self._working():
                    return function(item)
            except BaseException:
                failed.set()
                raise

        with self._working():
            pool = ThreadPoolExecutor(self._gate.concurrency, "evaleco-call")
            try:
                futures = [pool.submit(copy_context().run, run, item) for item in items]
                wait(futures)
            finally:
                pool.shutdown(wait=False, cancel_futures=True)  # an interrupt need not wait for a server
        return [future.result() for future in futures]

    def next_sample(self, agent: str, seed: int) -> int:
        """0, 1, 2... for the episodes of one seat on one seed, within the present scope."""
        samples = self._scope.samples
        with self._lock:
            samples[agent, seed] += 1
            return samples[agent, seed] - 1

    @contextmanager
    def scope(self, label: str) -> Iterator[None]:
        """The calls inside are found by this label and counted afresh, whatever was asked before them."""
        token = _SCOPE.set(_Scope(self, (*self._scope.labels, str(label))))
        try:
            yield
        finally:
            _SCOPE.reset(token)

    @property
    def _scope(self) -> _Scope:
        scope = _SCOPE.get()
        return scope if scope and scope.calls is self else self._root

    def _require_own_process(self) -> None:
        if self._process != os.getpid() or (self is _default and program.is_worker_of_a_block()):
            raise ConfigError(
                "`with Calls(...)` cannot keep its budget or record in a worker process. Play in one "
                "process, as evaleco's own vector environments do, or open a block inside each worker."
            )

    def _require_same_server(self, model: Model, reply: Reply) -> None:
        """A local server answers to any name, so a name alone does not say whose a recorded reply is."""
        if self._same_model or ((self.offline or self.dry_run) and not self.base_url):
            return
        if isinstance(model, FunctionModel) and not model.is_named and reply.time:
            raise self._other_model(
                f"The record holds earlier replies of {model}, whose weights may have changed since: only a "
                "function with a name, as in Model.of(function, name=...), is taken to be the same."
            )
        if reply.server and reply.server != self._sender.server_of(model):
            other = "other code" if isinstance(model, FunctionModel) else "another address"
            raise self._other_model(f"The recorded replies of {model} came from {other}.")

    def _other_model(self, cause: str) -> FatalCallError:
        advice = (
            "If this is another model, give it another name. If it is the same one, say so with "
            "--same-model, or Calls(same_model=True)."
        )
        return self._gate.stop(OtherServerWarning(f"{cause} {advice}"))

    def _send(self, model: Model, request: Request, asker: Asker, key: str) -> Reply:
        if self.offline:
            cause = "The record ends early, or the prompts, options or world differ from the recorded ones."
            if key in self._record.cut:
                cause = "The one recorded cannot be used, since the server had cut its prompt short."
            elif asker.attempt:
                cause += " Or the reply before it, which cannot be used, has only a draft in its reasoning."
            raise FatalCallError(
                f"The record holds no reply of {model} for {asker.agent} in round {asker.round} of seed "
                f"{asker.seed} ({asker.purpose}), and this run is offline. {cause}"
            )
        self._require_own_process()
        with self._recording():
            self._record.claim()
        reply = self._sender.send(model, request, asker, self._scope.labels)
        before = self._record.served.get((str(model), reply.server))
        if before and reply.served_by and reply.served_by not in before and not self._same_model:
            raise self._other_model(
                f"The recorded replies of {model} came from {min(before)!r}, and its server now answers as "
                f"{reply.served_by!r}."
            )
        return reply

    @contextmanager
    def _alone_with(self, question: Question) -> Iterator[None]:
        """Of two threads with one question, the second gets the first's reply, as a replay would."""
        with self._lock:
            turn = threading.Lock()
            if self.record:
                turn = self._asking.setdefault(question.key, turn)
        with turn:
            yield

    @contextmanager
    def _recording(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            stop = FatalCallError(f"Cannot write the record {self.record}: {error.strerror}.")
            raise self._gate.stop(stop) from error

    @contextmanager
    def _working(self) -> Iterator[None]:
        with self._lock:
            self._busy += 1
        try:
            yield
        finally:
            with self._lock:
                self._busy -= 1
                if not self._busy and not self._entered:
                    self._record.release()
                if not self._busy and self is _default:  # it outlives the job that met a fatal fault
                    self._gate.reopen()


def current_calls() -> Calls:
    """The innermost `with Calls(...)`, or else the program's own, which has the cap and keeps no record.

    A thread that the user starts does not inherit a block, and must not escape its budget or dry run.
    """
    if scope := _SCOPE.get():
        return scope.calls
    if len(blocks := set(_open)) > 1:
        raise ConfigError(
            "Several `with Calls(...)` blocks are open, and this thread is in none of them. "
            "Run things side by side with `calls.map(function, items)`."
        )
    return blocks.pop() if blocks else _default


def is_in_a_block() -> bool:
    return _SCOPE.get() is not None


def _renew_default() -> None:
    """A forked process must not share its parent's connections."""
    global _default
    _default = Calls()
    _default._gate.is_shared = True


_default: Calls
_renew_default()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_renew_default)
