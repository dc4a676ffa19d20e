"""Asking until the reply can be used, a bounded number of times."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, Generic, TypeVar

from evaleco_env import Usage

from .replies import BadReply, parse_object
from .services import Asker, Message, Model, Reply, Request, current_calls

Value = TypeVar("Value")

ATTEMPTS = 3
LONGEST_ECHO = 2000  # characters of a bad reply that the next attempt is shown
LONGEST_FAULT = 300
_FAULTS = {
    "empty": "It was empty.",
    "cut_off": "It was cut off before its end.",
    "refused": "It was a refusal.",
    "failed": "The service did not answer.",
}


class NoAnswer(Exception):
    """The model gave no usable reply to a question. Left uncaught, it makes the decision a fallback."""

    def __init__(self, purpose: str, fault: str, parsed: bool) -> None:
        super().__init__(f"The model's last reply to '{purpose}' could not be used. {fault}")
        self.parsed = parsed


class Question(Generic[Value]):
    """One question, through all its attempts. `check` reads a reply's object, or raises a `ValueError`."""

    value: Value

    def __init__(
        self,
        purpose: str,
        request: Request,
        check: Callable[[dict[str, Any]], Value],
        attempts: int = ATTEMPTS,
    ) -> None:
        self.purpose, self._first, self._check, self._attempts = purpose, request, check, attempts
        self.request = request
        """What to send next."""
        self.attempt, self.fault, self._parsed = 0, "", False
        self.given: dict[str, Any] | None = None
        """The object in the last reply."""

    @property
    def is_last_try(self) -> bool:
        return self.attempt + 1 == self._attempts

    def hear(self, reply: Reply) -> bool:
        """Whether the reply gave a `value`. If not, and no attempt is left, it raises `NoAnswer`."""
        self.given = None
        try:
            self.given = _object_in(reply)
            self.value, self.fault = self._check(self.given), ""
            return True
        except ValueError as error:
            self.fault, self._parsed = str(error)[:LONGEST_FAULT], self._parsed or self.given is not None
        self.attempt += 1
        if self.attempt == self._attempts or reply.ending == "failed":  # that has had retries of its own
            raise NoAnswer(self.purpose, self.fault, self._parsed)
        self.request = _with_correction(self._first, reply.text, self.fault)
        return False


@dataclass
class Receipts:
    """The replies that one decision has got so far. If its step fails, the repeat does not pay for them."""

    replies: dict[tuple[Asker, str, tuple[Message, ...]], Reply] = field(default_factory=dict)
    spent: Usage = field(default_factory=Usage)

    def ask(self, model: Model, asker: Asker, label: str, question: Question[Value]) -> Value:
        calls, is_answered = current_calls(), False
        while not is_answered:
            asker = replace(asker, purpose=label, attempt=question.attempt)
            request = replace(question.request, is_last_try=question.is_last_try)
            if (reply := self.replies.get(key := (asker, request.system, request.messages))) is None:
                reply = self.replies[key] = calls.ask(model, request, asker)
                self.spent += reply.usage
            try:
                is_answered = question.hear(reply)
            finally:
                if question.fault:
                    parsed = question.given is not None
                    calls.judged(asker, parsed=parsed, legal=False, applied=False, fault=question.fault)
        applied = bool(one_decision(Usage(), question.value).applied)
        calls.judged(asker, parsed=True, legal=True, applied=applied, decision=question.given)
        return question.value


def one_decision(spent: Usage, result: object) -> Usage:
    """However many questions were asked, the funnel counts one. `result` is its value, or a `NoAnswer`."""
    if isinstance(result, NoAnswer):
        return _counted(spent, result.parsed, False, False)
    return _counted(spent, True, True, getattr(result, "as_given", True))  # only a move can be cut to a limit


@lru_cache(maxsize=8)  # a text environment spends nothing
def _counted(spent: Usage, parsed: bool, legal: bool, applied: bool) -> Usage:
    return replace(spent, asked=1, parsed=int(parsed), legal=int(legal), applied=int(applied))


def _object_in(reply: Reply) -> dict[str, Any]:
    if reply.refused_as or reply.ending != "finished":
        raise BadReply(reply.refused_as or _FAULTS[reply.ending])
    return parse_object(reply.text)


def _with_correction(request: Request, text: str, fault: str) -> Request:
    echo = Message("assistant", text.strip()[:LONGEST_ECHO] or "(no text)")
    correction = Message("user", f"That reply cannot be used. {fault} Send the JSON object again, alone.")
    return replace(request, messages=(*request.messages, echo, correction))
