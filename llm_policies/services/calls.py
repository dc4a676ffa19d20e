"""The calls of one job: their limits, their record and what they have cost."""

import os
import threading
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from contextvars import ContextVar, Token, copy_context
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Self, TypeVar
from weakref import WeakValueDictionary

from evaleco_env import Usage
from evaleco_env.errors import ConfigError
from evaleco_env.experiments.llm.calling import DEFAULT_CONCURRENCY
from llm_policies.services import estimates
from llm_policies.services.clients import Client, Clients
from llm_policies.services.endpoints import endpoint_of
from llm_policies.services.faults import FatalCallError, OtherServerWarning
from llm_policies.services.gate import Budget, Gate
from llm_policies.services.messages import Asker, Reply, Request
from llm_policies.services.model import Model, checked_url
from llm_policies.services.record import Question, Record
from llm_policies.services.retries import Answered, Retries, call, warn_if_cut
from llm_policies.services.spans import Spans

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


class Calls:
    """Inside `with Calls(...)`, every language-model policy calls through it.

    An existing `record` is replayed and then appended to. Replies found in `replay` are copied into it.
    The budgets count what this object sends: a replayed call is free.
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
    ) -> None:
        if offline and retry_failed:
            raise ConfigError("Failed calls cannot be asked again offline; choose one of the two.")
        self.offline, self.dry_run = offline, dry_run
        self.base_url = None if base_url is None else checked_url(base_url, "The base URL")
        self.replayed = Usage()
        """What the replies taken from a record cost when they were made."""
        self.estimate = Usage()
        """In a dry run, what the calls that no record answers would use."""
        self.failed = 0
        """How many calls, sent or replayed, got no reply from their service."""
        self._gate = Gate(concurrency, Budget(max_calls, max_tokens, max_cost))
        self._retries = retries or Retries()
        replays = [replay] if isinstance(replay, str | os.PathLike) else replay or ()
        path = None if record is None else Path(record).absolute()
        self._record = Record(path, [*map(Path, replays)], retry_failed)
        self._clients, self._spans = Clients(), Spans()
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

    def __enter__(self) -> Self:
        self._entered.append(_SCOPE.set(self._scope))
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        _SCOPE.reset(self._entered.pop())
        with self._lock:
            # An interrupt leaves threads behind. What they have already sent is still recorded.
            if kind and (self._busy or issubclass(kind, KeyboardInterrupt)):
                self._gate.stop(FatalCallError("The run was interrupted."))
            if not self._busy:
                self._clients.close()
        self._spans.close()

    def require_ready(self, model: Model) -> None:
        """Names a missing key, price, extra or exporter. It sends nothing."""
        if not (self.offline or self.dry_run):
            self._client(model)
            self._spans.tracer()

    def ask(self, model: Model, request: Request, asker: Asker) -> Reply:
        """A recorded reply, or a new one. It blocks, and any number of threads may call it."""
        scope = self._scope
        question = Question(scope.labels, asker, model, request)
        with self._working(), self._alone_with(question):
            if answered := self._record.find(question):
                with self._lock:
                    self.replayed += answered.reply.usage
                self._warn_if_moved(model, answered)
            elif self.dry_run:
                reply = estimates.placeholder(model, request)
                with self._lock:
                    self.estimate += reply.usage
                return reply
            else:
                answered = self._send(model, request, asker, scope)
            if self.record and not self.dry_run:
                with self._recording():
                    self._record.keep(question, answered)
                scope.keys[asker] = question.key
        with self._lock:
            self.failed += answered.reply.ending == "failed"
        warn_if_cut(model, answered)
        return answered.reply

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

    def _client(self, model: Model) -> Client:
        endpoint = endpoint_of(model, self.base_url)
        if self._gate.budget.cost is not None and not model.priced:
            raise ConfigError(
                f"A budget in dollars needs the prices of {model}, in dollars for a million tokens: "
                f"llm:{model}[input_price=...,output_price=...]."
            )
        return self._clients.at(endpoint)

    def _warn_if_moved(self, model: Model, answered: Answered) -> None:
        """A server may change its port, but a local one also serves any model under any name."""
        if self.offline or not answered.server:
            return
        with suppress(ConfigError):  # a replay needs no key
            if answered.server != endpoint_of(model, self.base_url).digest:
                warnings.warn(
                    f"Recorded replies of {model} are used, though they came from another address. "
                    "If this server holds another model, give it another name.",
                    OtherServerWarning,
                    stacklevel=1,  # one place, so that it shows once for a model
                )

    def _send(self, model: Model, request: Request, asker: Asker, scope: _Scope) -> Answered:
        if self.offline:
            raise FatalCallError(
                f"The record holds no reply of {model} for {asker.agent} in round {asker.round} of seed "
                f"{asker.seed} ({asker.purpose}), and this run is offline. The record ends early, or the "
                "prompts, options or world differ from the recorded ones."
            )
        client = self._client(model)
        with self._recording():
            self._record.prepare()
        send = partial(call, client, model, request, self._gate, self._retries)
        return self._spans.around(send, model, client.endpoint.url, asker, scope.labels)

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
                if not self._busy and self is _default:  # it outlives the job that met a fatal fault
                    self._gate.reopen()


def current_calls() -> Calls:
    """The innermost `with Calls(...)`, or else the process's own, which keeps no record and has no budget."""
    scope = _SCOPE.get()
    return scope.calls if scope else _default


def _renew_default() -> None:
    """A forked process must not share its parent's connections."""
    global _default
    _default = Calls()


_default = Calls()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_renew_default)
